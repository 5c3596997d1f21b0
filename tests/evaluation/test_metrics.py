import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from kgsparql.evaluation.bootstrap import Bootstrap, interval
from kgsparql.evaluation.metrics import (
    auroc,
    calibration,
    disease_metrics,
    pair_metrics,
    pool_ranks,
)

NAN = np.nan
SCORES = st.sampled_from([NAN, 0.0, 0.1, 0.5, 1.0])


def held_out(diseases, seed=0):
    random = np.random.default_rng(seed)
    approved = random.random(diseases * 6) < 0.6
    return pd.DataFrame(
        {
            "disease": np.repeat([f"d{n}" for n in range(diseases)], 6),
            "approved": approved,
            "score": (approved + random.normal(size=len(approved))).round(1),
        }
    )


def test_ties_share_the_mean_rank_and_the_unscored_come_last():
    assert pool_ranks([[0.2, NAN, 0.9, 0.2, 0.0, NAN]]).tolist() == [[2.5, 5.5, 1, 2.5, 4, 5.5]]
    assert auroc([True, False], [0.0, NAN]) == 1


def test_a_fold_by_hand():
    scores = [0.9, 0.6, 0.4, NAN]
    fold = pd.DataFrame({"approved": [True, False, True, False], "score": scores})
    assert pair_metrics(fold.assign(probability=scores)) == pytest.approx(
        {"auroc": 0.75, "auprc": 5 / 6, "f1": 0.5, "accuracy": 0.5, "kappa": 0, "brier": 0.73 / 3}
    )
    assert set(pair_metrics(fold.assign(probability=NAN))) == {"auroc", "auprc"}
    assert pair_metrics(fold.assign(probability=scores, approved=True)) == {}


def test_diseases_by_hand():
    rows = [("a", True, 0.9, 2), ("a", True, 0.1, 60), ("a", False, 0.5, 9)]
    rows += [("b", True, NAN, 50), ("c", False, 0.3, 1)]
    found = disease_metrics(pd.DataFrame(rows, columns=["disease", "approved", "score", "rank"]))
    assert list(found) == ["within_auroc", "recall@50", "mrr"]
    np.testing.assert_allclose(found, [[0.5, 0.5, 0.5], [NAN, 1, 0.02], [NAN, NAN, NAN]])


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans(), SCORES), min_size=1))
def test_within_is_each_diseases_own_auroc(rows):
    frame = pd.DataFrame(rows, columns=["disease", "approved", "score"])
    expected = [
        roc_auc_score(own["approved"], own["score"].fillna(-1))
        if own["approved"].nunique() > 1
        else NAN
        for _, own in frame.groupby("disease")
    ]
    np.testing.assert_allclose(disease_metrics(frame)["within_auroc"], expected)


def test_calibration_goes_by_tenths():
    frame = pd.DataFrame({"probability": [0, 0.9, 1, NAN], "approved": [False, True, False, True]})
    np.testing.assert_allclose(calibration(frame), [[0, 0, 1], [0.95, 0.5, 2]])


def test_the_bootstrap_agrees_with_resampling_whole_diseases_one_by_one():
    frame = held_out(40)
    random = np.random.default_rng(1)
    blocks = np.arange(len(frame)).reshape(40, 6)
    samples = [frame.iloc[random.choice(blocks, 40).ravel()] for _ in range(300)]
    slow = [auroc(sample["approved"], sample["score"]) for sample in samples]
    fast = Bootstrap(frame["disease"], seed=0).auroc([frame])
    assert interval(fast) == pytest.approx(interval(slow), abs=0.015)


def test_the_interval_of_a_mean_is_about_two_standard_errors_each_way():
    values = pd.Series(np.random.default_rng(0).random(200), [f"d{n}" for n in range(200)])
    low, high = interval(Bootstrap(values.index, seed=0).mean(values))
    assert (low + high) / 2 == pytest.approx(values.mean(), abs=0.005)
    assert high - low == pytest.approx(3.92 * values.sem(), rel=0.1)


def test_a_few_diseases_get_no_interval():
    frame = held_out(6)
    bootstrap = Bootstrap(frame["disease"], seed=0)
    assert np.isnan(interval(bootstrap.auroc([frame]))).all()
    assert np.isnan(interval(bootstrap.mean(frame.groupby("disease")["score"].mean()))).all()
