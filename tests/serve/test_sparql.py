"""The SPARQL endpoint and the predictions' IRIs, over a store that changes while it is served."""

import select
import socket
import threading
from dataclasses import replace

import pytest
import rdflib

from kgsparql import progress
from kgsparql.cli.options import ModelChoice
from kgsparql.errors import InputError
from kgsparql.files import bundled
from kgsparql.graph.isolated import Question
from kgsparql.serve.negotiation import ROWS, preferred
from kgsparql.serve.queries import Queries
from kgsparql.worker import TimeLimitError
from tests.serve.running import running
from tests.support import cli, spawn

METFORMIN = "http://identifiers.org/drugbank/DB00331"
LABEL = f"SELECT ?label {{ <{METFORMIN}> <{rdflib.RDFS.label}> ?label }}"
PRODUCT = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
KGS = rdflib.Namespace("https://w3id.org/kgsparql/vocab#")
BASE = "https://lab.example/kg/"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "store"
    cli("load", bundled("example") / "graph.trig", "--store", folder)
    return folder


@pytest.fixture(scope="module")
def server(store, example_model):
    with running(
        "--store", store, "--model", example_model, "--base", BASE, "--answer-mb", 1
    ) as on:
        yield on


def test_a_query_may_come_in_each_of_the_protocols_ways(server):
    direct = {"Content-Type": "application/sparql-query; charset=utf-8"}
    for reply in (
        server.get("/sparql", query=LABEL),
        server.client.post("/sparql", data={"query": LABEL}),
        server.client.post("/sparql", content=LABEL, headers=direct),
    ):
        assert reply.headers["Content-Type"] == "application/sparql-results+json"
        assert reply.json()["results"]["bindings"][0]["label"]["value"] == "Metformin"
    assert server.client.post("/sparql", json={"query": LABEL}).status_code == 415
    server.get("/sparql", 400, query=[LABEL, LABEL])
    assert "isn't valid SPARQL" in server.error("/sparql", 400, query="SELECT")["message"]


def test_the_accept_header_picks_the_format(server):
    assert server.get("/sparql", accept="text/csv", query=LABEL).text == "label\r\nMetformin\r\n"
    everything = "CONSTRUCT WHERE { ?s ?p ?o } LIMIT 3"
    for accept in ("text/turtle", "application/ld+json", "application/rdf+xml"):
        text = server.get("/sparql", accept=accept, query=everything).text
        assert len(rdflib.Graph().parse(data=text, format=accept)) == 3
    server.get("/sparql", 406, accept="text/csv", query=everything)
    server.get("/sparql", 406, accept="application/xml", query=r'SELECT ("\u001b" AS ?x) {}')
    assert preferred("text/*;q=0.5, text/csv;q=0, x/y", ROWS) == "text/tab-separated-values"
    assert preferred("*/*, text/csv", ROWS) == "text/csv"


def test_the_protocol_can_choose_the_graphs(server):
    def finds(source):
        graph = {"default-graph-uri": f"https://w3id.org/kgsparql/source/example-{source}"}
        return bool(server.get("/sparql", query=LABEL, **graph).json()["results"]["bindings"])

    assert (finds("concepts"), finds("safety")) == (True, False)


def test_the_endpoint_describes_itself(server):
    described = rdflib.Graph().parse(data=server.get("/sparql").text, format="turtle")
    service = described.value(None, rdflib.RDF.type, SD.Service)
    assert str(described.value(service, SD.endpoint)) == f"{server.url}/sparql"
    assert "1 MB" in described.value(service, rdflib.RDFS.comment)


def test_updates_are_refused(server):
    update = "INSERT DATA { <urn:new> <urn:new> <urn:new> }"
    direct = {"Content-Type": "application/sparql-update"}
    assert server.client.post("/sparql", data={"update": update}).status_code == 403
    assert server.client.post("/sparql", content=update, headers=direct).status_code == 403
    server.get("/sparql", 400, query=update)
    assert server.get("/sparql", query="ASK { <urn:new> ?p ?o }").json()["boolean"] is False


def test_service_is_refused_however_it_is_spelt(server):
    with socket.create_server(("127.0.0.1", 0)) as other:
        url = f"http://127.0.0.1:{other.getsockname()[1]}/"
        assert server.error("/sparql", 403, query=f"ASK {{ SERVICE <{url}> {{}} }}")["message"]
        for pattern in (
            f"sErViCe silent<{url}>{{}}",
            f"OPTIONAL {{ ?s ?p 1SERVICE<{url}>{{}} }}",
            "FILTER(1<2)SERVICE:x#>\n{}",
            f"\\u0053ERVICE <{url}> {{}}",
            f"SERV\\U00000049CE <{url}> {{}}",
        ):
            query = f"PREFIX : <{url}> SELECT * {{ {pattern} }}"
            assert server.client.post("/sparql", data={"query": query}).status_code in (400, 403)
        assert not select.select([other], [], [], 0)[0]
    harmless = 'PREFIX service: <urn:service> SELECT ("SERVICE" AS ?service) {} # SERVICE'
    (row,) = server.get("/sparql", query=harmless).json()["results"]["bindings"]
    assert row["service"]["value"] == "SERVICE"


def test_a_large_answer_or_a_deep_query_fails_loudly_and_the_next_works(server):
    large = server.error("/sparql", 413, query=f"SELECT * {PRODUCT}")
    assert (large["type"], large["limit"]) == ("limit", 1_000_000)
    deep = server.client.post("/sparql", data={"query": "ASK " + "{" * 20_000 + "}" * 20_000})
    assert "nests too deeply" in deep.json()["error"]["message"]
    server.get("/sparql", query=LABEL)


@pytest.mark.parametrize(
    ("limit", "query", "error", "words"),
    [
        ({"query_seconds": 0.1}, f"SELECT (COUNT(*) AS ?n) {PRODUCT}", TimeLimitError, "timed out"),
        ({"query_memory_bytes": 10**7}, f"SELECT * {PRODUCT} ORDER BY ?i", InputError, "memory"),
    ],
)
@pytest.mark.slow
def test_a_runaway_query_is_stopped(server, limit, query, error, words):
    queries = Queries(server.service.graph, replace(server.service.limits, **limit))
    with pytest.raises(error, match=words):
        queries.ask(Question(query))
    queries.close()


@pytest.mark.slow
def test_kgsparql_ranks_through_the_endpoint(server, example_model, tmp_path):
    endpoint = ("--endpoint", f"{server.url}/sparql", "--model", example_model)
    cli("rank", "ADPKD", *endpoint, "-o", tmp_path / "through.csv")
    served = server.get("/api/rank", disease="ADPKD", format="csv", evidence=0)
    assert (tmp_path / "through.csv").read_text() == served.text


@pytest.mark.slow
def test_a_served_predictions_iri_resolves(server):
    asked = {"disease": "ADPKD", "top": 1, "format": "ttl"}
    run = rdflib.Graph().parse(data=server.get("/api/rank", **asked).text)
    iri = run.value(None, rdflib.RDF.type, KGS.Prediction)
    found = rdflib.Graph().parse(data=server.get(iri.removeprefix("https://lab.example")).text)
    assert set(found.predicate_objects(iri)) == set(run.predicate_objects(iri))
    server.get("/kg/run/0123", 404)


@pytest.mark.slow
def test_a_stored_predictions_iri_resolves_in_each_format(server, store, example_model):
    graph = ("--store", store, "--model", example_model)
    cli("rank", "ADPKD", *graph, "--top", 1, "--write-back", "--base", server.url)
    asked = f"SELECT * {{ ?iri a <{KGS.Prediction}> ; <{KGS.drugName}> ?drug }}"
    (row,) = server.get("/sparql", query=asked).json()["results"]["bindings"]
    iri, drug = row["iri"]["value"], row["drug"]["value"]
    for accept in ("text/turtle", "application/ld+json"):
        reply = server.get(iri, accept=accept)
        found = rdflib.Graph().parse(data=reply.text, format=accept)
        assert str(found.value(rdflib.URIRef(iri), KGS.drugName)) == drug
        assert (None, KGS.summary, None) in found
        assert reply.headers["Vary"] == "Accept"
    assert f"{drug} for " in server.get(iri, accept="text/html,*/*;q=0.8").text
    assert iri in server.get(iri.rpartition("/")[0], accept="text/html").text
    server.get(iri, 406, accept="image/png")


@pytest.mark.slow
def test_a_load_by_another_process_is_picked_up(server, store, tmp_path, monkeypatch):
    server.get("/api/rank", 404, disease="Cystic trouble")
    may_finish, get = threading.Event(), ModelChoice.get

    def slowly(*arguments):
        progress.bar("Training", 4, "fold").update(1)
        may_finish.wait()
        return get(*arguments)

    monkeypatch.setattr(ModelChoice, "get", slowly)
    (tmp_path / "new.ttl").write_text(
        "@prefix umls: <http://identifiers.org/umls/> .\n"
        f'umls:C9999999 <{rdflib.RDFS.label}> "Cystic trouble" ; <{rdflib.RDFS.subClassOf}> '
        "umls:C0085413 ; <urn:involves> <http://identifiers.org/ncbigene/2475> .\n"
    )
    with spawn("load", tmp_path / "new.ttl", "--store", store) as loading:
        assert loading.wait() == 0, loading.stderr.read()
    assert server.get("/sparql", query="ASK { ?s <urn:involves> ?o }").json()["boolean"]
    while (status := server.get("/api/status").json())["done"] != 1:
        assert status["state"] == "starting"
    assert (status["stage"], status["total"]) == ("Training", 4)
    may_finish.set()
    (best,) = server.get("/api/rank", disease="Cystic trouble", top=1).json()["ranking"]
    assert best["score"] > 0
    assert server.get("/api/suggest", q="cystic tr").json()[0]["name"] == "Cystic trouble"
