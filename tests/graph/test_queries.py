import csv
import json
import re

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.plugins.sparql import prepareQuery

import kgsparql
from kgsparql.errors import InputError
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.queries import read_query, shipped_queries
from tests.graphs import trig_file
from tests.support import cli

SAMPLES = {"iri": "urn:x", "integer": 1, "number": 0.5}


@pytest.mark.parametrize("name", shipped_queries())
def test_every_query_is_documented_and_parses_twice(name):
    query = shipped_queries()[name]
    assert query.summary
    values = {key: SAMPLES.get(kind, "x") for key, kind in query.parameters.items()}
    text = query.bind(**{**load_profile().parameters, **values, "languages": ["en"]})
    assert prepareQuery(text).algebra
    ox.Store().query(text)


def test_parameters_become_terms_and_only_in_code(tmp_path):
    file = tmp_path / "q.rq"
    file.write_text('ASK { VALUES ?a { ?_a_iri } FILTER(?b IN (?_b) && ?c != "?_b") } # ?_c')
    text = read_query(file).bind(a=["urn:1", "urn:2"], b=['"', "y"])
    assert text == 'ASK { VALUES ?a { <urn:1> <urn:2> } FILTER(?b IN ("\\"", "y") && ?c != "?_b") }'
    with pytest.raises(InputError, match="isn't a valid iri"):
        read_query(file).bind(a="urn:1> } DROP ALL", b="x")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#+ summary: [\nASK {}", r"header of .*q\.rq isn't grlc-style YAML"),
        ("ASK { ?_drug_id_iri ?p ?o }", r"q\.rq: can't bind \?_drug_id_iri"),
        ("ASK {", r"isn't valid SPARQL: error at 1:\d"),
    ],
)
def test_a_bad_query_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "q.rq").write_text(text)
    result = cli("query", tmp_path / "q.rq", "--example", status=1)
    assert re.search(cause, result.stderr) and not result.stdout


def test_queries_are_listed_and_run_with_names_for_iris():
    assert "intermediates" in cli("query").stdout
    assert "?_drug_iri" in cli("query", "intermediates", "--show").stdout
    bound = ["--bind", "drug=tolvaptan", "--bind", "disease=C0085413"]
    answer = json.loads(
        cli("query", "intermediates", "--example", *bound, "--format", "json").stdout
    )
    assert any(row["type"]["value"].endswith("T028") for row in answer["results"]["bindings"])
    assert "--bind drug=" in cli("query", "intermediates", "--example", status=2).stderr


def test_each_kind_of_answer(tmp_path):
    data = trig_file(tmp_path / "g.trig", ':g { :a rdfs:label "=1+1" ; :n -2 }')
    texts = {"s": "SELECT ?o { ?s ?p ?o } ORDER BY STR(?o)", "c": "CONSTRUCT WHERE { ?s ?p ?o }"}
    for name, text in {**texts, "a": "ASK { ?s ?p -2 }"}.items():
        (tmp_path / f"{name}.rq").write_text(text)
    cli("query", tmp_path / "s.rq", "--graph", data, "-o", tmp_path / "s.csv")
    rows = list(csv.reader((tmp_path / "s.csv").read_text().splitlines()))
    assert rows == [["o"], ["-2"], ["'=1+1"]]
    turtle = cli("query", tmp_path / "c.rq", "--graph", data).stdout
    graph = kgsparql.open_graph(data)
    assert set(rdflib.Graph().parse(data=turtle)) == set(kgsparql.query(graph, tmp_path / "c.rq"))
    assert kgsparql.query(graph, tmp_path / "a.rq") is True
