"""``kgsparql explain``, on the example."""

import json
from xml.etree import ElementTree

import pytest

import kgsparql
from tests.support import cli

TOLVAPTAN = "tolvaptan", "ADPKD", "--example"


@pytest.fixture(scope="module")
def example():
    graph = kgsparql.open_example()
    return graph, kgsparql.train(graph)


def test_the_score_and_evidence_are_the_rankings(example):
    graph, model = example
    ranking = kgsparql.rank(graph, "ADPKD", model)
    explained = kgsparql.explain(graph, "tolvaptan", "ADPKD", model)
    [(pair, pieces)] = explained.evidence.items()
    ranked = ranking.table.set_index(["drug", "disease"])
    assert explained.table["score"].tolist() == [ranked.loc[pair, "score"]]
    assert explained.table["rank"].tolist() == [ranked.loc[pair, "rank"]]
    assert pieces[0] == ranking.evidence[pair][0]
    assert ranked.loc[pair, "rank"] <= len(ranked) / 4


def test_paths_come_with_their_statements_and_precedents_with_their_outcome():
    text = cli("explain", *TOLVAPTAN, "--evidence", 50).stdout
    assert "Inhibits AVPR2" in text
    assert "→ AVPR2  [example-" in text
    assert "pproved for " in text


def test_a_blocked_concept_is_left_out():
    assert "AVPR2" not in cli("explain", *TOLVAPTAN, "--evidence", 50, "--block", "AVPR2").stdout


def test_the_papers_method_has_paths_only():
    text = cli("explain", *TOLVAPTAN, "--method", "paper").stdout
    assert "Through AVPR2" in text
    assert "pproved for " not in text


def test_files(tmp_path):
    svg, document, turtle = files = [tmp_path / f"why.{kind}" for kind in ("svg", "json", "ttl")]
    cli("explain", *TOLVAPTAN, *(word for file in files for word in ("-o", file)))
    assert "AVPR2" in "".join(ElementTree.parse(svg).getroot().itertext())
    assert "AVPR2" in json.dumps(json.loads(document.read_text()))
    cli("validate", turtle)


@pytest.mark.parametrize(
    ("drug", "disease", "message"),
    [("ADPKD", "tolvaptan", "is no drug"), ("tolvaptn", "ADPKD", "Tolvaptan")],
)
def test_a_wrong_name_is_refused_before_training(drug, disease, message):
    errors = cli("explain", drug, disease, "--example", status=1).stderr
    assert message in errors
    assert "learning" not in errors
