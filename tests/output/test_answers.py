"""The answers to users' own queries."""

import csv
import io
import re
import signal
import socket
import time
from xml.etree import ElementTree

import psutil
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgsparql
from kgsparql.errors import InputError
from kgsparql.graph.isolated import serialized
from kgsparql.output.escaping import escaped
from tests.support import cli, spawn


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


ODD = [
    " =2+2",
    '=1+1 "q" \\ <b>&amp; \x1b[31m\u202e\ttab\nnl\r \ufffe',
    "-5 \x85\u2028x",
    "00731",
    "NA",
]
LABELS = "SELECT ?label { ?s ?p ?label } ORDER BY ?s"
STEERING = re.compile("[\x1b\x85\u2028\u202e\ufffe]")


@pytest.fixture
def odd(files):
    """The files, with labels that would steer a terminal or run in a spreadsheet."""
    lines = (f"<urn:{n}> <urn:label> {ox.Literal(text)} .\n" for n, text in enumerate(ODD))
    files[1].write_text("".join(lines))
    return files


@pytest.mark.parametrize("syntax", ["tsv", "json", "xml", "csv", "table"])
def test_rows_keep_text_as_text(odd, syntax):
    query, graph = odd
    query.write_text(LABELS)
    result = cli("query", query, "--graph", graph, "--format", syntax)
    text = result.stdout_bytes.decode()
    assert not STEERING.search(text)
    assert "00731" in text
    if syntax in ("csv", "tsv"):
        rows = csv.reader(io.StringIO(text), delimiter="," if syntax == "csv" else "\t")
        assert not [cell for row in rows for cell in row if cell.strip().startswith(("=", "-"))]
    if syntax in ("tsv", "json"):
        rows = ox.parse_query_results(text, ox.QueryResultsFormat.from_extension(syntax))
        assert [row[0].value for row in rows] == ODD
    if syntax == "xml":
        labels = [each.text for each in ElementTree.fromstring(text).iterfind(".//{*}literal")]
        assert labels == [re.sub("[\x1b\ufffe]", "\ufffd", label) for label in ODD]
        assert "XML can't hold" in result.stderr


@pytest.mark.parametrize("syntax", ["ttl", "jsonld"])
@pytest.mark.slow
def test_triples_keep_text_as_text(odd, syntax):
    query, graph = odd
    query.write_text("CONSTRUCT WHERE { ?s <urn:label> ?o }")
    text = cli("query", query, "--graph", graph, "--format", syntax).stdout
    assert not STEERING.search(text)
    quads = ox.parse(text, ox.RdfFormat.from_extension(syntax))
    assert {quad.object.value for quad in quads} == set(ODD)


@given(st.text(st.characters(codec="utf-8") | st.sampled_from('=+-@ "\\\t\n\x1b\u202e')))
def test_escapes_lose_nothing(text):
    store = ox.Store()
    store.add(ox.Quad(ox.NamedNode("urn:a"), ox.NamedNode("urn:b"), ox.Literal(text)))
    for syntax in ("tsv", "json"):
        content = escaped(serialized(store.query(LABELS), syntax, "nt"))
        rows = ox.parse_query_results(content, ox.QueryResultsFormat.from_extension(syntax))
        assert [row[0].value for row in rows] == [text]


def test_only_numbers_become_numbers_and_csv_keeps_their_digits(files):
    query, graph = files
    query.write_text('SELECT ?t ?n ?d { VALUES (?t ?n ?d) { ("00731" -7 -0.123456789012345678) } }')
    rows = cli("query", query, "--graph", graph, "--format", "csv").stdout.splitlines()
    assert rows[1] == "00731,-7,-0.123456789012345678"
    table = kgsparql.query(kgsparql.open_graph(graph), query)
    assert table[["t", "n"]].to_numpy().tolist() == [["00731", -7]]


def test_a_deeply_nested_query_is_refused(files):
    query, graph = files
    query.write_text("SELECT * " + "{" * 20_000 + "}" * 20_000)
    assert "nests too deeply" in cli("query", query, "--graph", graph, status=1).stderr


@pytest.mark.slow
def test_deeply_nested_turtle_is_refused(tmp_path):
    file = tmp_path / "deep.ttl"
    depth = 200_000
    file.write_text(
        "@prefix : <urn:>. :s :p " + "<<( :s :p\n" * depth + ":o" + ")>>\n" * depth + "."
    )
    assert "too deeply" in cli("validate", file, status=1).stderr


@pytest.mark.slow
def test_ctrl_c_stops_a_query_and_its_worker(files):
    query, graph = files
    numbers = " ".join(map(str, range(1000)))
    joined = " ".join(f"VALUES ?{name} {{ {numbers} }}" for name in "abcd")
    query.write_text(f"SELECT (COUNT(*) AS ?n) {{ {joined} }}")
    with spawn("query", query, "--graph", graph) as command:
        while not (workers := psutil.Process(command.pid).children()):
            assert command.poll() is None
            time.sleep(0.05)
        time.sleep(0.3)
        command.send_signal(signal.SIGINT)
        assert "Aborted" in command.communicate(timeout=60)[1]
    assert not workers[0].is_running()


def test_validate_reads_past_a_byte_order_mark(tmp_path):
    (tmp_path / "marked.ttl").write_text("<urn:a> <urn:b> <urn:c> .", encoding="utf-8-sig")
    assert "holds no prediction" in cli("validate", tmp_path / "marked.ttl", status=1).stderr
