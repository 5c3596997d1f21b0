"""Outside pairs, trials without an outcome, confidence, and diseases for a drug."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kgsparql
from kgsparql import Design, evaluate
from kgsparql.evaluation.baselines import Diffusion
from kgsparql.evaluation.contenders import Prediction
from kgsparql.evaluation.folds import Fold
from kgsparql.evaluation.held_out import Trial, run_trial
from kgsparql.evaluation.plan import Split
from kgsparql.evaluation.tidy import tidy
from kgsparql.graph.needs import Ends, Needs
from kgsparql.output.evaluation_text import by_confidence
from tests.support import cli

QUICK = Design(classifiers=["logistic-regression"], folds=2, shuffled=False, jobs=1)


def test_a_test_disease_and_its_relatives_teach_nothing(graph_file, reference, tmp_path):
    chain = "disease:C{:07} rdfs:subClassOf disease:C{:07} .\n".format
    related = tmp_path / "related.ttl"
    related.write_text(graph_file.read_text() + chain(0, 10) + chain(10, 20) + chain(20, 30))
    graph = kgsparql.open_graph(related)
    design = replace(QUICK, test=reference.head(8)[["drug", "disease"]].assign(remark="no status"))
    found = evaluate(graph, reference, design)
    assert any("2 relatives were held out, which took 24 pairs" in line for line in found.protocol)
    assert set(found.table["metric"]) - {"coverage"} == {"recall@10", "recall@50", "mrr"}

    hidden = reference["disease"].isin(["C0000000", "C0000010", "C0000020"])
    flipped = reference.assign(status=reference["status"].mask(hidden, "Approved"))
    assert evaluate(graph, flipped, design).predictions.equals(found.predictions)
    alone = evaluate(graph, reference, replace(design, hold_out="diseases"))
    assert alone.summary["all"]["pairs"] == len(reference) - 8


def test_only_candidates_are_ranked(graph, reference):
    test, candidates = (
        reference.head(8),
        sorted(set(reference["drug"].iloc[:40]) - {reference["drug"][7]}),
    )
    found = evaluate(graph, reference, replace(QUICK, test=test, candidates=candidates))
    ranks = found.predictions.query("model == 'logistic-regression'").set_index("drug")["rank"]
    assert ranks.index[ranks.isna()].tolist() == ["DRUGBANK:" + reference["drug"][7]]
    assert ranks.max() <= len(candidates)
    assert any("1 pairs aren't ranked" in line for line in found.protocol)


def test_trials_count_for_recall_and_outcomes_for_auroc():
    statuses = ["Approved", "Terminated", "Trial", "Withdrawn", "Trial"]
    pairs = pd.DataFrame({"drug": list("abcda"), "disease": list("xxxxy"), "status": statuses})
    pairs["approved"] = pairs["status"] == "Approved"

    def contender(train, wanted):
        score = wanted["drug"].map({"a": 1.0, "b": 4.0, "c": 3.0, "d": 2.0}).to_numpy()
        levels = wanted["disease"].map({"x": "strong", "y": "weak"}).to_numpy()
        return Prediction(score, outcome=-score, confidence=levels)

    split = Split("test", [Fold(np.arange(0), np.arange(5))], True, list("abcd"))
    held_out = run_trial(pairs, Trial("test", "model", contender, split.folds[0], split.pool)).pairs
    table = tidy(held_out, split, recall_at=[2], seed=0)
    means = table.set_index(["split", "metric"])["mean"]
    assert means["test"][["auroc", "within_auroc", "recall@2"]].tolist() == [1, 1, 0.25]
    assert by_confidence(table, "test").values.tolist() == [
        ["strong", 1, "0.500", "0.500"],
        ["weak", 1, "0.000", "0.250"],
    ]


def test_diffusion_fades_with_the_distance_from_the_diseases_gene(tmp_path):
    gene = "<http://identifiers.org/ncbigene/{}>".format
    lines = [f"<urn:subtype> rdfs:subClassOf <urn:disease> ; b:has_causal_gene {gene(0)} ."]
    lines += [f"{gene(n)} b:category b:Gene ; b:interacts_with {gene(n + 1)} ." for n in range(6)]
    lines += [f"<urn:drug{n}> b:decreases_activity_of {gene(n)} ." for n in (0, 2, 3, 4)]
    prefixes = "PREFIX b: <https://w3id.org/biolink/vocab/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"
    (tmp_path / "chain.ttl").write_text("\n".join([prefixes, *lines]))
    wanted = pd.DataFrame(
        {"drug": [f"urn:drug{n}" for n in (0, 2, 3, 4)], "disease": "urn:disease"}
    )
    subgraph = kgsparql.open_graph(tmp_path / "chain.ttl").gather(
        Ends(set(wanted["drug"]), {"urn:disease"}), Needs(1, relatives=True, background=True)
    )
    score = Diffusion(subgraph)(wanted[:0], wanted).score
    assert score[0] > score[1] > score[2] > score[3] == 0


def test_diseases_are_ranked_for_a_drug_beside_their_popularity(graph, reference):
    found = evaluate(graph, reference, replace(QUICK, splits=["indication"]))
    assert set(found.table["metric"]) == {"recall@10", "mrr"}
    mrr = found.table.query("metric == 'mrr'").set_index("model")
    assert mrr["mean"]["logistic-regression"] > 0.8 > 0.3 > mrr["mean"]["disease-popularity"]
    twice = reference.query("status == 'Approved'")["drug"].value_counts() > 1
    assert set(mrr["n"]) == {twice.sum()}
    assert "bootstrap over drugs" in found.protocol[-1]


@pytest.mark.slow
def test_the_default_method_on_the_fetched_designations(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path))
    assert "kgsparql fetch" in cli("evaluate", "--example", "--untreated", status=1).stderr
    known = pd.read_csv(kgsparql.open_example().reference, comment="#")
    known.to_csv(tmp_path / "repodb.csv", index=False)
    known.query("status == 'Approved'").iloc[::40, :4].to_csv(
        tmp_path / "untreated.csv", index=False
    )
    outputs = "-o", tmp_path / "e.csv", "-o", tmp_path / "e.html"
    shown = cli("evaluate", "--example", "--untreated", "--jobs", 1, *outputs).stdout
    table = pd.read_csv(tmp_path / "e.csv").query("metric == 'mrr'")
    assert {"discovery", "drug-popularity", "diffusion"} <= set(table["model"])
    own = table[table["model"] == "discovery"].set_index("split")["n"]
    assert own["test"] == own.drop("test").sum()
    assert "confidence  diseases" in shown
