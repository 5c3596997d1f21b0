"""A graph is complete exactly when it holds its marker, and writing it again duplicates nothing."""

import logging

import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.errors import EndpointError, UsageError
from kgsparql.graph.endpoint import Endpoint, writer
from tests import servers
from tests.endpoint import proxy as faults
from tests.endpoint.graphs import AWKWARD_NAMES, EX, REFERENCE
from tests.endpoint.proxy import proxy_for
from tests.support import cli

GRAPH = EX + "written"
TEXTS = [*AWKWARD_NAMES, '" } } ; DROP ALL #', "😀", *map(str, range(20))]


def triples(version):
    graph, says, ended = map(ox.NamedNode, (GRAPH, EX + "says", EX + "ended"))
    content = [ox.Triple(graph, says, ox.Literal(f"{text} {version}")) for text in TEXTS]
    return [*content, ox.Triple(graph, ended, ox.Literal(version))]


def held(server):
    query = f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ GRAPH <{GRAPH}> {{ ?s ?p ?o }} }}"
    return set(Endpoint(server.url).query(query))


def is_update(request):
    return request.body.startswith(b"update=")


@pytest.fixture
def writable(server, monkeypatch):
    monkeypatch.setattr(writer, "MOST_TRIPLES", 10)
    with proxy_for(server) as proxy:
        endpoint = Endpoint(proxy.url, update_url=proxy.update_url)
        yield proxy, endpoint
        proxy.fault = faults.healthy
        endpoint.replace_graph(GRAPH, [])
    assert not held(server)


def test_a_write_stopped_at_any_request_is_unmarked_and_can_be_repeated(server, writable):
    proxy, endpoint = writable
    old, new = triples("old"), triples("new")
    for stop in range(1, 6):
        endpoint.replace_graph(GRAPH, old)
        proxy.fault = faults.at(range(stop, 99), faults.answer(503))
        with pytest.raises(EndpointError, match="503"):
            endpoint.replace_graph(GRAPH, new)
        assert held(server).isdisjoint({old[-1], new[-1]})
        proxy.fault = faults.healthy
        endpoint.replace_graph(GRAPH, new)
        assert held(server) == set(new)


def test_a_request_that_took_effect_but_lost_its_reply_duplicates_nothing(server, writable):
    proxy, endpoint = writable
    proxy.fault = faults.at(range(0, 12, 2), lambda request, forward: forward() and None)
    endpoint.replace_graph(GRAPH, triples("new"))
    assert held(server) == set(triples("new"))


def test_a_request_that_was_swallowed_leaves_no_marker(server, writable):
    proxy, endpoint = writable
    proxy.fault = faults.at({3}, faults.answer(200, faults.PAGE))
    with pytest.raises(EndpointError, match=r"accepted 26 triples.*shows 15"):
        endpoint.replace_graph(GRAPH, triples("new"))
    assert triples("new")[-1] not in held(server)


def test_requests_are_bounded(proxy):
    node = ox.NamedNode(GRAPH)
    texts = [*map(str, range(1200)), *(f"{n:30000}" for n in range(20))]
    endpoint = Endpoint(proxy.url, update_url=proxy.update_url)
    endpoint.replace_graph(GRAPH, [ox.Triple(node, node, ox.Literal(text)) for text in texts])
    assert len(held(proxy)) == len(texts)
    endpoint.replace_graph(GRAPH, [])
    updates = [request.text for request in proxy.requests if is_update(request)]
    assert max(map(len, updates)) < 201_000 and max(u.count(" .\n") for u in updates) == 500


def test_predictions_can_go_to_another_database(oxigraph, tmp_path, caplog):
    with servers.oxigraph(tmp_path) as own, caplog.at_level(logging.WARNING, "kgsparql"):
        Endpoint(oxigraph.url, update_url=own.update_url).replace_graph(GRAPH, triples("new"))
        assert held(own) == set(triples("new")) and not held(oxigraph)
    assert "separate databases" in caplog.text


def test_writing_needs_an_update_endpoint(oxigraph):
    with pytest.raises(UsageError, match="update_url"):
        Endpoint(oxigraph.url).replace_graph(GRAPH, triples("new"))


@pytest.mark.slow
def test_an_interrupted_run_is_listed_as_such_until_it_is_repeated(proxy):
    graph = kgsparql.open_endpoint(proxy.url, update_url=proxy.update_url)
    command = ["rank", "C0085413", "--endpoint", proxy.url, "--reference", REFERENCE]
    command += ["--update-endpoint", proxy.update_url, "--write-back", "--top", 5]
    proxy.fault = faults.only(lambda r: r.text.startswith("INSERT {"), faults.answer(503))
    cli(*command, status=1)
    assert kgsparql.list_runs(graph)["complete"].tolist() == [False]
    assert graph.select("predictions").empty
    proxy.fault = faults.healthy
    for _ in range(2):
        cli(*command)
    runs = kgsparql.list_runs(graph)
    assert runs["complete"].tolist() == [True] and len(graph.select("predictions")) == 5
    kgsparql.delete_run(graph, runs["run"].iloc[0])
