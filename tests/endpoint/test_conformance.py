"""The store, Oxigraph's server and Virtuoso with a cap of 100 rows all give the same answers."""

from decimal import Decimal

import pandas as pd
import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.vocabulary import BIOLINK, RDFS, STY, UMLS
from kgsparql.errors import EndpointError, InputError
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.queries import shipped_queries
from kgsparql.graph.runs import run_triples
from tests.endpoint.graphs import AWKWARD_NAMES, EX, LINKS, REFERENCE, SPOKES, edge_set
from tests.support import cli

DISEASE = "http://identifiers.org/umls/C0085413"
DRUG = "http://identifiers.org/drugbank/DB06212"
ODD = [EX + name for name in ("hub", "é", "ü7", "name0", "name1", "name2", "coded", "brand", "no")]
CONCEPTS = {"concepts": [DISEASE, DRUG, *ODD]}
PAIR = {"drug": DRUG, "disease": DISEASE}
LABEL = {"property": RDFS + "label"}
# For these, any rows will do, or the answer takes in what a server holds of its own.
SAMPLES = {
    "beyond": {"skip": 10},
    "count-triples": {},
    "holders": LABEL,
    "names": LABEL,
    "predicates": {},
    "property-beyond": LABEL | {"skip": 10},
    "property-in-use": LABEL,
    "property-sample": LABEL,
    "stems": {"most": 2000},
    "triple-sample": {},
    "type-beyond": {"property": UMLS + "hasSTY", "value": STY + "T028", "skip": 10},
}
PARAMETERS = {
    "all-mappings": {"property": "http://www.w3.org/2002/07/owl#sameAs"},
    "codes": {"property": UMLS + "hasSTY", "stem": STY + "T12"},
    "code-stems": {"property": UMLS + "hasSTY", "most": 2000},
    "concepts-by-name": {**LABEL, "texts": ["tolvaptan", "sjögren症候群", "none"]},
    "concepts-by-text": {**LABEL, "texts": [*AWKWARD_NAMES, "none"]},
    "default-graph": {},
    "intermediates": PAIR,
    "literals": CONCEPTS | LABEL,
    "mappings": CONCEPTS | {"property": "http://www.w3.org/2002/07/owl#sameAs"},
    "neighbours": CONCEPTS,
    "outgoing": CONCEPTS,
    "present": CONCEPTS,
    "type-census": {},
    "parents": CONCEPTS | {"property": RDFS + "subClassOf"},
    "referrers": {"concepts": [EX + "parent"], "property": RDFS + "subClassOf"},
    "search": {**LABEL, "pattern": "kidney|SJÖG", "also": "."},
    "treatments": {"concepts": [BIOLINK + "has_side_effect"]},
    "types": CONCEPTS | {"property": UMLS + "hasSTY"},
    "unusual-names": LABEL,
    "values": CONCEPTS | LABEL,
}
# These are only ever put to a store.
LOCAL = {"everything", "nameless"} | {
    f"{part}-in-use" for part in ("objects", "predicates", "subjects", "values")
}
EMPTY = {"default-graph", "sources"}


@pytest.fixture(scope="module")
def store(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("store")
    plain = ox.Store(folder)
    for file in files:
        plain.load(path=file)
    plain.flush()
    del plain
    with kgsparql.open_store(folder) as graph:
        yield graph


@pytest.fixture
def remote(server):
    return kgsparql.open_endpoint(server.url, update_url=server.update_url)


@pytest.fixture(scope="module")
def model(store):
    return kgsparql.train(store, REFERENCE)


@pytest.fixture(scope="module")
def runs(store, model, oxigraph, virtuoso):
    """Two runs, written back to all three. Gives the parameters of the queries about them."""
    graphs = [kgsparql.open_endpoint(s.url, update_url=s.update_url) for s in (oxigraph, virtuoso)]
    rankings = [
        kgsparql.rank(store, DISEASE, model, kgsparql.Options(top=top, evidence=2))
        for top in (3, 5)
    ]
    for graph in (store, *graphs):
        before, after = (kgsparql.write_back(ranking, graph) for ranking in rankings)
    best = rankings[0].iris[rankings[0].table["drug"].iloc[0]]
    sources = store.select("prediction-evidence", drug=best, disease=DISEASE)["source"]
    yield PAIR | {
        "drug": best,
        "run": after,
        "node": after,
        "before": before,
        "after": after,
        "source": sources.max(),
    }
    for graph in (store, *graphs):
        for run in (before, after):
            kgsparql.delete_run(graph, run)
        assert kgsparql.list_runs(graph).empty


def plain(term):
    """A term by its value, since servers differ in how they spell a number or a time."""
    kind = term.datatype.value.rpartition("#")[2] if isinstance(term, ox.Literal) else ""
    read = {"decimal": Decimal, "integer": Decimal, "dateTime": pd.Timestamp}.get(kind)
    return read(term.value) if read else term


def answer(graph, name, values):
    solutions = graph.members[0].backend.query(graph.members[0].bind(name, **values))
    if isinstance(solutions, ox.QueryTriples):
        return None, [tuple(map(plain, triple)) for triple in solutions]
    return solutions.variables, [tuple(map(plain, row)) for row in solutions]


def compare(store, remote, name, values):
    (columns, expected), (found_columns, found) = (answer(g, name, values) for g in (store, remote))
    assert bool(expected) == (name not in EMPTY)
    assert found_columns == columns
    assert len(found) == len(expected) and set(found) == set(expected)


@pytest.mark.parametrize("name", PARAMETERS)
def test_every_query_about_the_graph(store, remote, name):
    compare(store, remote, name, PARAMETERS[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(shipped_queries().keys() - {*SAMPLES, *PARAMETERS, *LOCAL}))
def test_every_other_query_with_runs_written_back(store, remote, runs, name):
    compare(store, remote, name, runs)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_shipped_sample(store, remote, name):
    expected, found = (graph.select(name, **SAMPLES[name]) for graph in (store, remote))
    assert list(found) == list(expected) and len(found) >= len(expected) > 0


def test_neighbourhoods(store, remote):
    asked = [DISEASE, DRUG, *ODD, *SPOKES]
    needs = Needs(ancestors=3, types=True)
    expected, found = (graph.gather(Ends(diseases=asked), needs) for graph in (store, remote))
    assert edge_set(found) == edge_set(expected) and len(found.edges) > 700
    assert (found.types, found.parents) == (expected.types, expected.parents)
    assert found.types[EX + "é"] == ("Amino Acid, Peptide, or Protein", "Enzyme")


def test_names_and_identifiers(store, remote):
    texts = ["DB06212", "umls c0085413", "C9999991", "tOlVaPtAn", "typed label", "other NAME"]
    mentions = [Mention(text) for text in (*texts, *AWKWARD_NAMES, EX + "é", EX + "ü7", "nothing")]
    expected, found = store.resolve(mentions), remote.resolve(mentions)
    assert found == expected and list(found.problems) == [Mention("nothing")]
    assert remote.find("SJÖGREN-症候群") == EX + "name1"
    for text, concept in (("sjogren 症候群", "name1"), ("Týped\u2013label's", "coded")):
        assert remote.find(text) == store.find(text) == remote.find(EX + concept)
    assert remote.names(ODD) == store.names(ODD)
    assert remote.names(ODD[3:6]) == dict(zip(ODD[3:6], AWKWARD_NAMES, strict=True))
    assert remote.identifiers(ODD) == store.identifiers(ODD)


@pytest.mark.parametrize("text", ["kidney", "tolvaptn", "sjögren", '"quoted" {braces}'])
def test_search(store, remote, text):
    expected = kgsparql.search(store, text)
    assert len(expected) and kgsparql.search(remote, text).equals(expected)


def test_lenses(store, server):
    lens = pd.DataFrame({"subject_id": [EX + "name0"], "object_id": [EX + "name1"]})
    with kgsparql.open_store(store.members[0].backend.address, lens=lens) as local:
        graphs = local, kgsparql.open_endpoint(server.url, lens=lens)
        heads = [
            [graph.find(EX + name) for name in ("brand", "coded", "name1")] for graph in graphs
        ]
        assert heads[0] == heads[1] and heads[0][0] == heads[0][1]
        assert edge_set(graphs[1].edges(heads[1])) == edge_set(local.edges(heads[0]))


@pytest.mark.slow
def test_a_ranking_and_its_evidence(store, remote, model, runs):
    """Stored predictions are there too, and change nothing."""
    options = kgsparql.Options(evidence=2)
    expected, found = (kgsparql.rank(graph, DISEASE, model, options) for graph in (store, remote))
    pd.testing.assert_frame_equal(found.table, expected.table)
    assert (found.evidence, found.concepts) == (expected.evidence, expected.concepts)
    assert kgsparql.train(remote, REFERENCE).checksum == model.checksum


@pytest.mark.slow
def test_stored_runs(store, remote, server, runs):
    expected, found = (
        {(t.subject, t.predicate, plain(t.object)) for t in run_triples(graph, runs["run"])}
        for graph in (store, remote)
    )
    assert found == expected
    assert runs["run"].rpartition("/")[2] in cli("runs", "list", *server.options).stdout


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?n WHERE { :hub :links ?n } ORDER BY DESC(?n)",
        "SELECT ?s (COUNT(*) AS ?n) WHERE { ?s :links ?o } GROUP BY ?s ORDER BY ?n LIMIT 7",
        "SELECT ?s WHERE { ?s :links ?o } ORDER BY ?s",
        "SELECT ?s ?n WHERE { ?s :links ?n } ORDER BY DESC(?n) VALUES ?s { :hub }",
        "SELECT ?name WHERE { :name1 ?p ?name FILTER(isLiteral(?name)) } ORDER BY LANG(?name)",
        "ASK { :hub :links ?n }",
        "ASK { :hub :links :hub }",
        "CONSTRUCT { ?n :linkedBy :hub } WHERE { :hub :links ?n }",
        "CONSTRUCT WHERE { :name1 ?p ?o }",
    ],
)
def test_a_users_own_query(store, remote, query):
    def read(results):
        if isinstance(results, ox.QueryBoolean):
            return bool(results)
        return set(results) if isinstance(results, ox.QueryTriples) else list(map(list, results))

    text = f"PREFIX : <{EX}>\n{query}"
    assert read(remote.members[0].backend.query(text)) == read(store.members[0].backend.query(text))


def test_from_chooses_the_graphs(virtuoso):
    """Not on Oxigraph's server, where --union-default-graph overrides FROM."""
    backend = kgsparql.open_endpoint(virtuoso.url).members[0].backend
    assert len(backend.select(f"select ?s from <{EX}again> where {{ ?s ?p ?o }} # from here")) == 1
    assert len(backend.select(f"SELECT * FROM <{EX}wheel> {{ ?s ?p ?o }}")) == len(LINKS)
    nested = f"SELECT ?s FROM <{EX}again> {{ {{ SELECT ?s WHERE {{ ?s ?p ?o }} }} }}"
    assert len(backend.select(nested)) == 1
    assert not backend.query(f"ASK FROM <{EX}again> {{ ?s <{EX}links> ?o }}")


def test_a_graph_named_in_the_url_is_the_only_one_read(server):
    url = f"{server.url}?default-graph-uri={EX}again"
    graph = kgsparql.open_endpoint(url, update_url=server.update_url)
    only = (EX + "hub", EX + "binds", EX + "name0", False, EX + "again")
    assert edge_set(graph.edges([EX + "hub"])) == {only}
    for triples in ([ox.Triple(*map(ox.NamedNode, only[:3]))], []):
        graph.members[0].backend.replace_graph(EX + "beside", triples)


def test_blank_nodes_come_back_as_such(remote):
    (row,) = remote.members[0].backend.query(f"SELECT ?o {{ <{EX}name2> <{EX}binds> ?o }}")
    assert isinstance(row["o"], ox.BlankNode)


def test_what_cannot_be_checked_or_parsed_is_refused(remote):
    with pytest.raises(InputError, match="CONSTRUCT"):
        remote.members[0].backend.query(f"DESCRIBE <{EX}hub>")
    with pytest.raises(EndpointError, match="HTTP 400"):
        remote.members[0].backend.query("SELECT ?s { ?s ?p }")
