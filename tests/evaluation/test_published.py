"""The paper's figures and the open graph's, on the real data."""

import pandas as pd
import pytest

import kgsparql
from tests.support import AUTHORS_TABLE, cli, shared

pytestmark = pytest.mark.slow

TABLE_2 = {
    "logistic-regression": 0.816,
    "neural-network": 0.891,
    "svm": 0.884,
    "cart": 0.815,
    "k-nn": 0.882,
    "naive-bayes": 0.682,
    "random-forest": 0.922,
}
ADPKD, POLYCYSTIC_KIDNEYS = "C0085413", "C0022680"


def evaluated(tmp_path, *options):
    result = cli("evaluate", *options, "-o", tmp_path / "figures.csv")
    table = pd.read_csv(tmp_path / "figures.csv")
    return result.stdout, table.set_index(["split", "model", "metric"])["mean"].sort_index()


@pytest.fixture
def fetched(monkeypatch, tmp_path):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("KGSPARQL_MIRROR", str(shared("mirror")))
    cli("fetch", "paper")


def test_one_command_reruns_the_paper(fetched, tmp_path):
    text, found = evaluated(tmp_path, "--paper", "--repeats", 1, "--folds", 4)
    areas = found.xs("auroc", level="metric")
    assert areas["pair"][list(TABLE_2)].to_dict() == pytest.approx(TABLE_2, abs=0.03)
    assert areas["pair", "random-forest"] == pytest.approx(0.922, abs=0.01)
    assert areas["pair:cancers", "random-forest"] > 0.916 - 0.02
    assert areas["pair:non-cancers", "random-forest"] > 0.842 - 0.02
    assert areas["pair:cancers-rebalanced", "random-forest"] == pytest.approx(0.877, abs=0.03)
    assert areas["pair", "approval-rate"] == pytest.approx(0.970, abs=0.01)
    assert areas["pair", "shuffled-labels"] == pytest.approx(0.5, abs=0.03)
    assert "On random pairs, random-forest does not beat the baselines" in text
    rows = [line.split() for line in text.splitlines()]
    for row in ("drugs 1407 374 1453", "pairs 6044 2021 8065", "direct paths 3010 906 3916"):
        assert row.split() in rows


def test_unseen_diseases_on_the_open_graph(open_store, tmp_path):
    reference = shared("graphs/benchmark-pairs.csv")
    options = ("--reference", reference, "--method", "paper", "--fold-column", "fold")
    _, found = evaluated(tmp_path, "--store", open_store, *options)
    expected = {
        "random-forest": [0.599, 0.519, 0.046, 0.028],
        "approval-rate": [0.915, 0.742, 0.121, 0.145],
        "approval-count": [0.675, 0.558, 0.233, 0.125],
        "shuffled-labels": [0.5, 0.5, 0.034, 0.015],
    }
    for model, figures in expected.items():
        ours = found["disease", model][["pooled_auroc", "within_auroc", "recall@50", "mrr"]]
        learnt = model in ("random-forest", "shuffled-labels")
        limits = [0.02, 0.04 if learnt else 0.02, 0.02, 0.02]
        assert ((ours - figures).abs() <= limits).all(), (model, ours)


def test_the_adpkd_ranking_does_not_rest_on_its_own_precedents(authors_model, tmp_path):
    graph = kgsparql.open_graph(shared("graphs/adpkd.nq.gz"))
    options = kgsparql.Options(candidates=shared("paper/adpkd-scores.csv"), evidence=0)

    def ranked(model_file):
        return kgsparql.rank(graph, ADPKD, kgsparql.load_model(model_file), options)

    def order_without(*pairs):
        words = [word for pair in pairs for word in ("--without", *pair)]
        result = cli("train", "--features", shared(AUTHORS_TABLE), *words, "-o", tmp_path / "m")
        assert f"{len(pairs)} left out on request" in result.stderr
        return ranked(tmp_path / "m").table["drug_name"].str.lower().tolist()

    assert kgsparql.kendall_tau(ranked(authors_model))["tau"].max() < -0.4
    assert order_without(("DB06212", ADPKD))[0] == "mozavaptan"
    order = order_without(("DB00877", POLYCYSTIC_KIDNEYS), ("DB01590", POLYCYSTIC_KIDNEYS))
    assert {"sirolimus", "everolimus"} <= set(order[-5:])
