from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

import kgsparql
from kgsparql import Design, Settings, evaluate, evaluate_features
from kgsparql.errors import InputError, UsageError
from kgsparql.evaluation.results import BASELINES
from kgsparql.evaluation.verdict import verdict
from kgsparql.methods import classifiers
from kgsparql.methods.recipes import from_recipe, to_recipe

LOGISTIC = "logistic-regression"
QUICK = Design(classifiers=[LOGISTIC], folds=2, shuffled=False, jobs=1)
GIVEN = replace(QUICK, fold_column="fold", shuffled=True)


def means(evaluation, split="disease"):
    return evaluation.table.set_index(["split", "model", "metric"])["mean"][split]


@pytest.fixture(scope="module")
def evaluation(graph, reference):
    return evaluate(graph, reference, GIVEN)


@pytest.fixture(scope="module", params=["paper", pytest.param("precedent", marks=pytest.mark.slow)])
def tried(request, graph, reference, evaluation):
    """Each method's design, and its evaluation."""
    if request.param == "paper":
        return GIVEN, evaluation
    design = replace(GIVEN, classifiers=(), method=request.param)
    return design, evaluate(graph, reference, design)


def test_a_planted_signal_is_found_and_beats_every_baseline(evaluation):
    table = evaluation.table
    assert list(table)[:5] == ["split", "model", "metric", "mean", "sd"]
    assert list(table["model"].unique()) == [
        LOGISTIC,
        "approval-rate",
        "approval-count",
        "degree",
        "degree-fitted",
        "shuffled-labels",
    ]
    own = table[table["model"] == LOGISTIC].set_index("metric")
    assert own["mean"][["auroc", "within_auroc", "recall@10", "mrr"]].min() > 0.85
    assert own["n"][["auroc", "within_auroc"]].tolist() == [4, 40]
    assert own["low"]["auroc"] < own["mean"]["auroc"] < own["high"]["auroc"]
    assert f"On unseen diseases, {LOGISTIC} beats every baseline" in evaluation.verdicts["disease"]


def test_the_summary_counts_as_table_1_does(evaluation):
    summary = evaluation.summary
    assert summary.loc["pairs"].tolist() == [200, 120, 320]
    assert summary["all"][["diseases", "cancers", "direct paths"]].tolist() == [40, 20, 0]


def test_shuffled_labels_give_chance(tried):
    found = means(tried[1])["shuffled-labels"]
    assert found["auroc"] == pytest.approx(0.5, abs=0.12)
    assert found["within_auroc"] == pytest.approx(0.5, abs=0.12)
    assert found["recall@50"] < 0.7


def test_a_held_out_label_moves_no_score(graph, reference, tried):
    design, evaluation = tried
    other = reference["status"].map({"Approved": "Terminated", "Terminated": "Approved"})
    flipped = reference.assign(status=other.where(reference["fold"] == 0, reference["status"]))
    before, after = evaluation.predictions, evaluate(graph, flipped, design).predictions
    held_out, scores = before["fold"] == 0, ["score", "probability", "rank"]
    assert (before["approved"] != after["approved"]).equals(held_out)
    pd.testing.assert_frame_equal(before.loc[held_out, scores], after.loc[held_out, scores])
    assert not before.loc[~held_out, "score"].equals(after.loc[~held_out, "score"])


def test_a_folds_scores_and_ranks_are_those_of_train_and_rank(graph, reference, tried):
    design, evaluation = tried
    settings = Settings(design.method, LOGISTIC if design.classifiers else None)
    known = reference[reference["fold"] != 0].sort_values(["drug", "disease"])
    model = kgsparql.train(graph, known, settings)
    options = kgsparql.Options(candidates=reference["drug"].unique(), evidence=0)
    table = kgsparql.rank(graph, "C0000000", model, options).table.set_index("drug")

    found = evaluation.predictions
    found = found[~found["model"].isin(BASELINES) & (found["disease"] == "UMLS:C0000000")]
    np.testing.assert_allclose(found["score"], table["score"][found["drug"]], atol=1e-3)
    ranks = table["score"].rank(ascending=False, na_option="bottom")
    np.testing.assert_allclose(found["rank"], ranks[found["drug"]])


@pytest.mark.parametrize(
    ("statement", "status", "note"),
    [
        ("drug:{} <https://w3id.org/biolink/vocab/treats> disease:{}", "Approved", "of 200 pairs"),
        ("drug:{} :p42 disease:{}", "Approved", "'p42' links 200 of the pairs"),
        ("disease:{1} :zugelassen drug:{0}", "Terminated", "'zugelassen' links 120"),
        ("drug:{0} :listed :r{0}{1} . :r{0}{1} :about disease:{1}", "Approved", "'listed' leads"),
    ],
)
def test_edges_cannot_give_the_answers_away(
    graph_file, reference, evaluation, tmp_path, statement, status, note
):
    stated = reference[reference["status"] == status]
    leaky = tmp_path / "leaky.ttl"
    edges = "".join(map(f"{statement} .\n".format, stated["drug"], stated["disease"]))
    leaky.write_text(graph_file.read_text() + edges)
    found = evaluate(kgsparql.open_graph(leaky), reference, GIVEN)
    pd.testing.assert_frame_equal(found.table, evaluation.table)
    assert any(note in line for line in found.protocol)


def test_a_predicate_that_meets_the_pairs_by_chance_stays(graph_file, reference, tmp_path):
    links = (f"drug:DB{n % 120:05} :p42 disease:C{n * 7 % 37:07} .\n" for n in range(600))
    (tmp_path / "noisy.ttl").write_text(graph_file.read_text() + "".join(links))
    found = evaluate(kgsparql.open_graph(tmp_path / "noisy.ttl"), reference, QUICK)
    assert found.summary["all"]["direct paths"] > 10
    assert not any("hidden" in line for line in found.protocol)


@pytest.mark.slow
def test_figures_depend_on_the_seed_but_not_on_processes_or_the_order_of_rows(graph, reference):
    design = replace(QUICK, shuffled=True, seed=1)
    table = evaluate(graph, reference, design).table
    assert table.equals(evaluate(graph, reference[::-1], replace(design, jobs=2)).table)
    assert not table.equals(evaluate(graph, reference, replace(design, seed=2)).table)


def test_within_is_given_only_where_one_model_scored_a_whole_disease(graph, reference):
    splits = ["pair", "drug", "disease", "both", "family"]
    found = evaluate(graph, reference, replace(QUICK, splits=splits))
    assert list(found.verdicts) == splits
    for metric in ("within_auroc", "recall@50", "mrr"):
        assert set(found.table["split"][found.table["metric"] == metric]) == {"disease", "family"}
    tested = found.predictions.query("split == 'family'")
    twins = tested["disease"].str[-7:].astype(int) // 2
    assert tested["fold"].groupby(twins).nunique().eq(1).all()


def test_a_feature_table_gives_the_graphs_scores(features_file, evaluation):
    table = pd.read_csv(features_file)
    table["fold"] = table["disease"].str[-7:].astype(int) // 2 % 4
    found = evaluate_features(table, GIVEN)
    from_table, from_graph = (
        one.predictions.query("model == @LOGISTIC").dropna(subset="score")["score"]
        for one in (found, evaluation)
    )
    np.testing.assert_allclose(from_table, from_graph, rtol=1e-6)
    assert "mrr" not in set(found.table["metric"])


def test_cancers_apart_and_at_the_others_balance(graph, reference):
    design = replace(QUICK, splits=["pair"])
    typed = evaluate(graph, reference, replace(design, by_cancer=True))
    tested = typed.predictions.query("model == @LOGISTIC").groupby("split")["approved"]
    assert tested.mean().drop("pair").to_dict() == pytest.approx(
        {
            "pair:cancers": 0.5,
            "pair:cancers-rebalanced": 0.75,
            "pair:non-cancers": 0.75,
            "pair:non-cancers-rebalanced": 0.5,
        },
        abs=0.005,
    )
    others = [f"Disease {number}" for number in range(20, 40)]
    assert evaluate(graph, reference, replace(design, non_cancers=others)).table.equals(typed.table)


@pytest.mark.slow
def test_a_subset_too_small_to_measure_is_named_and_left_out(graph, reference):
    found = evaluate(graph, reference, replace(QUICK, cancers=["C0000000"]))
    assert "disease:cancers" not in found.verdicts
    assert any("no figures for unseen diseases (cancers)" in line for line in found.protocol)


def test_a_test_set_loses_its_training_pairs(graph, reference, evaluation):
    test = pd.concat([reference[reference["fold"] == 0], reference.tail(3)])
    found = evaluate(
        graph, reference[reference["fold"] != 0], replace(QUICK, test=test, hold_out="pairs")
    )
    assert list(found.verdicts) == ["test"]
    assert any("3 also a training pair" in line for line in found.protocol)
    as_a_fold = evaluation.predictions.query("fold == 0 and model == @LOGISTIC")
    as_a_test = found.predictions.query("model == @LOGISTIC")
    np.testing.assert_allclose(as_a_test[["score", "rank"]], as_a_fold[["score", "rank"]])


@pytest.mark.slow
def test_a_test_set_of_approvals_is_ranked_without_the_known_ones(graph, reference):
    new = reference.groupby("disease").tail(1)
    found = evaluate(graph, reference.drop(new.index), replace(QUICK, test=new, hold_out="pairs"))
    assert set(found.table["metric"]) - {"coverage"} == {"recall@10", "recall@50", "mrr"}
    assert means(found, "test")[LOGISTIC, "mrr"] > 0.9


@pytest.mark.slow
def test_approvals_alone_give_recall_but_no_auroc(graph, reference):
    approvals = reference[reference["status"] == "Approved"]
    found = evaluate(graph, approvals, Design(method="precedent", folds=2, jobs=1))
    assert set(found.table["metric"]) - {"coverage"} == {"recall@10", "mrr"}
    assert means(found)["precedent", "recall@10"] > means(found)["shuffled-labels", "recall@10"]


def test_a_fold_with_one_outcome_is_left_out_of_the_mean(graph, reference):
    known = reference[(reference["fold"] != 0) | (reference["status"] == "Approved")]
    found = evaluate(graph, known, GIVEN)
    assert set(found.table["n"][found.table["metric"].isin(["auroc", "kappa"])]) == {3}
    assert any("1 of 4 folds hold one outcome" in line for line in found.protocol)


def test_a_few_diseases_get_figures_but_no_verdict(graph, reference):
    found = evaluate(graph, reference.head(48), QUICK)
    assert found.table["low"].isna().all()
    assert "recall@50" not in set(found.table["metric"])
    assert "too few diseases to tell" in found.verdicts["disease"]


@pytest.mark.parametrize(
    ("rows", "changes", "message"),
    [
        ("fold >= 0", {"folds": 41}, "41 folds from 40 diseases"),
        ("fold >= 0", {"folds": 320, "splits": ["pair"]}, "no fold holds both"),
        ("fold >= 0", {"fold_column": "fold", "splits": ["drug"]}, "leak"),
        ("fold >= 0", {"cancers": ["C9999999"]}, "names no disease"),
        ("status == 'Approved'", {}, "needs both Approved and Terminated"),
        ("status == 'Approved'", {"splits": ["pair"]}, "Approvals alone need"),
        ("status == 'Terminated'", {}, "no approved pair"),
        ("disease.str[-1] == '0'", {"splits": ["family"]}, "joins none"),
        ("disease < 'C0000002'", {"classifiers": ["k-nn"]}, "k-nn can't learn"),
    ],
)
def test_data_that_cannot_answer_is_explained(graph, reference, rows, changes, message):
    with pytest.raises(InputError, match=message):
        evaluate(graph, reference.query(rows), replace(QUICK, **changes))


@pytest.mark.slow
def test_the_fold_column_may_have_any_name(graph, reference, evaluation):
    known = reference.rename(columns={"fold": "Family"}).assign(cancer="unknown")
    found = evaluate(graph, known, replace(GIVEN, fold_column="family"))
    assert found.table.equals(evaluation.table)


def test_testing_on_the_training_set_is_refused(graph, reference):
    with pytest.raises(InputError, match="also a training pair"):
        evaluate(graph, reference, replace(QUICK, test=reference, hold_out="pairs"))
    with pytest.raises(InputError, match="Every training pair"):
        evaluate(graph, reference, replace(QUICK, test=reference))


@pytest.mark.parametrize(
    ("standings", "claim"),
    [
        (["ahead", "ahead"], "beats every baseline"),
        (["ahead", "behind"], "beats the baselines only in part"),
        (["level", "behind"], "does not beat the baselines"),
        (["ahead", ""], "too few diseases have both outcomes"),
    ],
)
def test_the_verdict_follows_the_standings(evaluation, standings, claim):
    table = evaluation.table.query("metric in ['auroc', 'within_auroc']").copy()
    table.loc[table["model"] == LOGISTIC, "standing"] = standings
    assert claim in verdict(table, "disease")


@pytest.mark.slow
def test_a_lookup_that_knows_better_puts_the_model_behind(graph, reference):
    status = np.where(reference["drug"] < "DB00060", "Approved", "Terminated")
    sentence = evaluate(graph, reference.assign(status=status), QUICK).verdicts["disease"]
    assert "behind on AUROC" in sentence
    assert "for approval-rate" in sentence


def test_each_classifier_learns_from_its_recipe():
    random = np.random.default_rng(0)
    approved = random.random(120) < 0.6
    values = random.poisson(1 + 4 * approved[:, None], (120, 3))
    for name in classifiers.NAMES:
        estimator = from_recipe(to_recipe(classifiers.make(name, 0)))
        called = estimator.fit(values[:80], approved[:80]).predict_proba(values[80:])[:, 1] > 0.5
        assert (called == approved[80:]).mean() > 0.8, name


@pytest.mark.slow
def test_a_users_own_classifier(features_file):
    tree = DecisionTreeClassifier(max_depth=2)
    found = evaluate_features(features_file, replace(QUICK, classifiers=[tree]))
    assert means(found)["DecisionTreeClassifier(max_depth=2)", "auroc"] > 0.8
    for wrong, message in ((RidgeClassifier(), "predict_proba"), ("forest", "random-forest")):
        with pytest.raises(UsageError, match=message):
            evaluate_features(features_file, replace(QUICK, classifiers=[wrong]))


def test_a_model_gets_its_evaluation_once_for_the_same_pairs(graph, reference, caplog):
    settings = Settings(classifier=LOGISTIC, seed=7)
    model = kgsparql.train(graph, reference, settings)
    table = kgsparql.with_evaluation(model, graph, model.outcomes).evaluation
    assert f"{LOGISTIC} beats every baseline" in verdict(table, "disease")
    caplog.clear()
    with caplog.at_level("INFO", "kgsparql"):
        again = kgsparql.with_evaluation(model, graph, reference, settings).evaluation
    assert "Evaluating" not in caplog.text
    pd.testing.assert_frame_equal(again, table, check_dtype=False)
    assert kgsparql.with_evaluation(model, graph).evaluation.equals(again)
    other = kgsparql.with_evaluation(model, graph, reference.head(48)).evaluation
    assert other["n"].max() == 6


def test_a_model_too_small_to_evaluate_stays_as_it_is(graph, reference, caplog):
    settings = Settings(classifier=LOGISTIC)
    model = kgsparql.train(graph, reference.head(16), settings)
    assert kgsparql.with_evaluation(model, graph, reference.head(16), settings) is model
    assert "3 folds from 2 diseases" in caplog.text


def test_kendalls_tau_of_a_ranking(graph, reference):
    model = kgsparql.train(graph, reference, Settings(classifier=LOGISTIC))
    ranking = kgsparql.rank(graph, "C0000000", model, kgsparql.Options(evidence=0))
    table = ranking.table.dropna(subset="score")
    degrees = [ranking.concepts[ranking.iris[drug]].degree for drug in table["drug"]]
    for scores, against, tau in ((-table["intermediates"], 0, -1), (degrees, 1, 1)):
        found = kgsparql.kendall_tau(replace(ranking, table=table.assign(score=scores)))
        assert found["against"].tolist() == ["intermediates", "degree"]
        assert found["tau"][against] == pytest.approx(tau)
    assert kgsparql.kendall_tau(replace(ranking, table=table.head(2)))["tau"].isna().all()
