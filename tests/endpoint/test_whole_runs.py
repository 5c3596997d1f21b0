"""Whole commands at an endpoint: the same files as from a store, cached and resumable."""

import re

import pandas as pd
import pytest

from kgsparql.graph.endpoint import reader
from kgsparql.methods.model_file import load_model
from tests import servers
from tests.endpoint import proxy as faults
from tests.endpoint.graphs import REFERENCE
from tests.endpoint.proxy import FAULTS, proxy_for
from tests.support import cli, shared

PAPER = ["--reference", REFERENCE, "--classifier", "naive-bayes"]


def asks_for_edges(request):
    return "?neighbour" in request.text


def fetches_edges(request):
    return asks_for_edges(request) and not request.is_count


def features(folder, *graph, pairs=REFERENCE):
    cli("features", *graph, "--pairs", pairs, "--method", "paper", "-o", folder / "features.csv")
    return (folder / "features.csv").read_text()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return features(tmp_path_factory.mktemp("expected"), "--example")


@pytest.mark.slow
def test_adpkd_gives_one_feature_file_from_the_store_and_both_servers(tmp_path):
    graph, pairs = shared("graphs/adpkd.nq.gz"), tmp_path / "pairs.csv"
    pd.read_csv(shared("paper/adpkd-features.csv"))[["drug", "disease"]].to_csv(pairs, index=False)
    cli("load", graph, "--store", tmp_path / "store")
    expected = features(tmp_path, "--store", tmp_path / "store", pairs=pairs)
    assert expected.count("\n") == 23
    with servers.oxigraph(tmp_path / "oxigraph", graph) as server:
        assert features(tmp_path, *server.options, pairs=pairs) == expected
    with servers.virtuoso(tmp_path / "virtuoso", graph, row_cap=100) as server:
        assert features(tmp_path, *server.options, pairs=pairs) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_a_command_under_a_fault_gives_the_same_file_or_none(proxy, tmp_path, expected, name):
    fault, cause = FAULTS[name]
    command = ["features", "--endpoint", proxy.url, "--pairs", REFERENCE, "-o", tmp_path / "no.csv"]
    proxy.fault = faults.only(asks_for_edges, fault)
    assert re.search(cause, cli(*command, status=1).stderr)
    assert not (tmp_path / "no.csv").exists()
    # The cache of the failed run stays, and must hold nothing that was spoilt.
    proxy.fault = faults.at(range(1, 999, 7), fault)
    assert features(tmp_path, "--endpoint", proxy.url) == expected


@pytest.mark.slow
def test_the_open_graph_in_virtuoso_gives_the_stores_scores(open_store, tmp_path):
    def rank(*graph):
        pairs = shared("graphs/benchmark-pairs.csv")
        training = ["--reference", pairs, "--method", "precedent"]
        cli("rank", "C0085413", *graph, *training, "-o", tmp_path / "ranking.csv")
        return (tmp_path / "ranking.csv").read_text()

    # An equal model is reused from the cache, and any other would be trained anew.
    expected = rank("--store", open_store)
    with (
        servers.virtuoso(tmp_path / "virtuoso", shared("graphs/open-graph.nq.gz")) as server,
        proxy_for(server) as proxy,
    ):
        assert rank("--endpoint", proxy.url) == expected
        assert len(proxy.requests) <= 600
        proxy.requests.clear()
        assert rank("--endpoint", proxy.url) == expected
        assert not any(map(asks_for_edges, proxy.requests))


@pytest.mark.slow
def test_an_interrupted_run_goes_on_where_it_stopped(proxy, tmp_path, expected, monkeypatch):
    monkeypatch.setattr(reader, "MOST_ROWS", 200)
    proxy.fault = faults.only(fetches_edges, faults.at(range(2, 99), faults.answer(401)))
    cli(
        "features",
        "--endpoint",
        proxy.url,
        "--pairs",
        REFERENCE,
        "-o",
        tmp_path / "x.csv",
        status=1,
    )
    done = [request.text for request in proxy.requests if fetches_edges(request)][:2]
    proxy.fault = faults.healthy
    proxy.requests.clear()
    assert features(tmp_path, "--endpoint", proxy.url) == expected
    later = " ".join(request.text for request in proxy.requests if asks_for_edges(request))
    concepts = [word for text in done for word in text.split() if "identifiers.org" in word]
    assert concepts and not any(concept in later for concept in concepts)


@pytest.mark.slow
def test_answers_are_reused_until_refreshed_or_expired(proxy, tmp_path, monkeypatch):
    def fetches(*options):
        proxy.requests.clear()
        features(tmp_path, "--endpoint", proxy.url, *options)
        return sum(map(fetches_edges, proxy.requests))

    first = fetches()
    assert first and fetches() == 0 and not proxy.requests
    assert fetches("--refresh") == first
    monkeypatch.setenv("KGSPARQL_CACHE_DAYS", "0")
    assert fetches() == first


@pytest.mark.slow
def test_a_second_disease_costs_only_its_own_edges(proxy):
    cli("rank", "C0085413", "--endpoint", proxy.url, *PAPER)
    proxy.requests.clear()
    cli("rank", "http://example.org/test/hub", "--endpoint", proxy.url, *PAPER)
    (query,) = (request.text for request in proxy.requests if fetches_edges(request))
    assert "hub" in query and "drugbank" not in query


def test_no_file_holds_a_credential_and_the_run_says_when_it_fetched(proxy, tmp_path):
    url = proxy.url.replace("//", "//ada:s3cr3t@") + "?apikey=k3y-k3y"
    outputs = [word for kind in ("json", "trig") for word in ("-o", tmp_path / f"run.{kind}")]
    said = cli("train", "--endpoint", url, *PAPER, "-o", tmp_path / "m.model").output
    said += cli("rank", "C0085413", "--endpoint", url, *PAPER, *outputs).output
    written = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    for content in (
        said.encode(),
        repr(load_model(tmp_path / "m.model").training).encode(),
        *written,
    ):
        assert b"s3cr3t" not in content and b"k3y-k3y" not in content
    assert (
        "kgs:fetched" in (tmp_path / "run.trig").read_text()
        and "Reusing answers fetched on" in said
    )
