"""A query means the same inside the queries that count it and page it."""

import gc
import subprocess
import sys
import weakref

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.errors import InputError
from kgsparql.graph.rewriting import Query

STORE = ox.Store()
STORE.load(
    '<urn:a> <urn:from> 1, 2, 3 . <urn:g> { <urn:b> <urn:from> 7, 8, "} FROM <urn:x> {" }',
    ox.RdfFormat.TRIG,
)
# Each has its tokens apart, so that anything blank may stand between them.
SELECTS = [
    "SELECT ?o { ?s ?p ?o } ORDER BY DESC ( ?o ) VALUES ?s { <urn:a> }",
    "PREFIX select: <urn:> SELECT ?o WHERE { ?from select:from ?o } order by desc ( ?o )",
    "BASE <urn:> select distinct ?o FROM <urn:g> { ?s ?p ?o } ORDER BY STR ( ?o )",
    "SELECT ( EXISTS { ?s ?p 7 } AS ?o ) FROM <urn:g> FROM NAMED <urn:g> WHERE { ?s ?p ?x }",
    "SELECT ?o { { SELECT ?o { ?s ?p ?o } ORDER BY ?o LIMIT 2 } }",
    "SELECT ( SUM ( ?x ) AS ?o ) { ?s ?p ?x } GROUP BY ?x HAVING ( ?x > 1 ) ORDER BY DESC ( ?o )",
]
OTHERS = [
    "CONSTRUCT { ?s <urn:p?x> '}' , ?o } FROM <urn:g> WHERE { ?s ?p ?o }",
    "CONSTRUCT FROM <urn:g> WHERE { ?s <urn:from> ?o }",
    "ASK FROM <urn:g> { ?s ?p 7 }",
]
GAPS = st.lists(st.sampled_from([" ", "\t", "\r\n", " # FROM } ORDER BY ?z\n"]), min_size=40)


def spaced(text, gaps):
    return "".join(gap + word for gap, word in zip(gaps, text.split(), strict=False))


def column(text, name="o"):
    return [row[name] for row in STORE.query(text)]


@given(st.sampled_from(SELECTS), GAPS)
def test_pages_and_counts_agree_with_the_query(text, gaps):
    query, expected = Query.parse(spaced(text, gaps)), column(text)
    assert query.first_variable == "o"
    assert column(query.page(["o"], 0, 1)) + column(query.page(["o"], 1, 9)) == expected
    assert int(column(query.counted(), "kgsparql_rows")[0].value) == len(expected) > 1


@given(st.sampled_from(OTHERS), GAPS)
def test_other_forms_become_a_select(text, gaps):
    rows = STORE.query(Query.parse(spaced(text, gaps)).solutions().text)
    found = [variable.value for variable in rows.variables], len(list(rows))
    assert found == ((["kgsparql_match"], 1) if text.startswith("ASK") else (["s", "o"], 3))


def test_a_servers_own_syntax_passes_where_nothing_has_to_read_it():
    query = Query.parse('DEFINE input:inference "x" SELECT ?s FROM <urn:g> { ?s ?p ?o OPTION(x) }')
    assert query.counted().startswith('DEFINE input:inference "x"')
    assert "FROM" not in query.body


@pytest.mark.parametrize(
    ("text", "cause"),
    [("SELECT FROM <urn:g> {}", "line 1"), ("SELECT " + "(" * 9000 + " FROM", "too deeply")],
    ids=["broken", "deep"],
)
def test_what_cannot_be_read_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Query.parse(text)


def test_parsing_keeps_no_callers_variables_alive():
    def caller():
        held = {1}
        assert Query.parse(SELECTS[2]).first_variable == "o"
        return weakref.ref(held)

    caller()  # The first call imports the parser.
    gc.disable()
    try:
        assert caller()() is None
    finally:
        gc.enable()


def test_a_stores_own_queries_load_no_parser():
    code = (
        "import sys; from kgsparql.graph import queries, rewriting\n"
        "text = queries.shipped_queries()['neighbours'].bind(concepts='urn:a', notEdges='urn:p')\n"
        "rewriting.Query.parse(text).packed('neighbour', ['concept'])\n"
        "sys.exit('rdflib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
