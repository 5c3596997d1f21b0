"""The answers to users' own queries."""

import socket

import pytest

import kgsparql
from kgsparql.errors import InputError
from tests.support import cli


@pytest.fixture
def files(tmp_path):
    """A query file to fill, and a graph for it."""
    (tmp_path / "graph.nt").write_text("<urn:a> <urn:b> <urn:c> .\n")
    return tmp_path / "own.rq", tmp_path / "graph.nt"


def test_integers_stay_whole_beside_a_gap(files):
    query, graph = files
    query.write_text('SELECT * { VALUES (?n ?t) { (9007199254740993 "=1") (UNDEF "a") (3 "b") } }')
    rows = cli("query", query, "--graph", graph, "--format", "csv").stdout.splitlines()
    assert rows == ["n,t", "9007199254740993,'=1", ",a", "3,b"]
    lines = cli("query", query, "--graph", graph).stdout.splitlines()
    assert (lines[2], lines[4]) == ("9007199254740993  =1", "               3  b")


def test_a_query_that_fails_in_the_store_is_explained(files):
    query, graph = files
    query.write_text("SELECT (<urn:unknown>(1) AS ?x) {}")
    assert "urn:unknown" in cli("query", query, "--graph", graph, status=1).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/query"
        query.write_text(f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}")
        with pytest.raises(InputError, match="SERVICE"):
            kgsparql.query(kgsparql.open_graph(graph), query)
