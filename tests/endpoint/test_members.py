"""One graph from two servers and a file."""

import gzip
import json
import random
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.files import bundled
from kgsparql.graph import background, member, typing_rules
from kgsparql.sources.opening import open_members
from tests import servers
from tests.endpoint import proxy as faults
from tests.endpoint.graphs import REFERENCE
from tests.endpoint.proxy import proxy_for
from tests.graph.splitting import DISEASES, PROTEINS, SPELLINGS, split
from tests.support import cli, shared

pytestmark = pytest.mark.slow

# Who holds each of the example's sources. The rest is in the file, and the targets twice.
HOLDERS = {
    "targets": ["drugs", "file"],
    "classes": ["drugs"],
    "pathways": ["drugs"],
    "genetics": ["diseases"],
    "hierarchy": ["diseases"],
    "concepts": ["diseases"],
}


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return split(
        ox.parse(path=bundled("example") / "graph.trig"),
        tmp_path_factory.mktemp("parts"),
        lambda quad: HOLDERS.get(quad.graph_name.value.rpartition("-")[2], ["file"]),
        {"drugs": SPELLINGS | PROTEINS, "diseases": DISEASES},
    )


@pytest.fixture(scope="module")
def upstream(parts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    with (
        servers.virtuoso(folder / "virtuoso", parts["drugs"], row_cap=100) as drugs,
        servers.oxigraph(folder / "oxigraph", parts["diseases"]) as diseases,
    ):
        yield drugs, diseases


@pytest.fixture
def three(upstream, parts):
    with ExitStack() as stack:
        drugs, diseases = (stack.enter_context(proxy_for(server)) for server in upstream)
        options = ["--endpoint", drugs.url, "--endpoint", diseases.url, "--graph", parts["file"]]
        yield SimpleNamespace(drugs=drugs, diseases=diseases, options=options, stop=stack.close)


def ranked(folder, *graph):
    outputs = ["-o", folder / "ranking.csv", "-o", folder / "ranking.json"]
    cli("rank", "ADPKD", *graph, *outputs)
    return pd.read_csv(folder / "ranking.csv")


def test_the_papers_graph_on_two_servers_and_a_file_gives_its_features(tmp_path, monkeypatch):
    monkeypatch.setattr(member, "FEWEST_FOR_ALL_MAPPINGS", 100)
    published, chance = pd.read_csv(shared("paper/adpkd-features.csv")), random.Random(0)
    published[["drug", "disease"]].to_csv(tmp_path / "pairs.csv", index=False)
    with gzip.open(shared("graphs/adpkd.nq.gz")) as file:
        files = split(
            ox.parse(file, ox.RdfFormat.N_QUADS),
            tmp_path,
            lambda quad: chance.sample(
                "bc" if quad.graph_name.value.endswith("concepts") else "abc",
                chance.choice([1, 1, 2]),
            ),
            {"a": DISEASES},
        )
    with (
        servers.virtuoso(tmp_path / "virtuoso", files["a"], row_cap=1000) as a,
        servers.oxigraph(tmp_path / "oxigraph", files["b"]) as b,
    ):
        graph = open_members(endpoints=[a.url, b.url], files=files["c"])
        table = kgsparql.features(graph, tmp_path / "pairs.csv").table
    whole = kgsparql.open_graph(shared("graphs/adpkd.nq.gz"))
    assert table.equals(kgsparql.features(whole, tmp_path / "pairs.csv").table)
    counts = published.select_dtypes("number")
    assert len(counts.columns) > 50 and (table[counts.columns] == counts).all(axis=None)


def test_a_killed_member_fails_a_second_run_goes_on_and_its_snapshot_repeats_it(three, tmp_path):
    """One story, since each run in a fresh cache would train the default method again."""
    expected = ranked(tmp_path, "--example")

    def fetches_edges(request):
        return "?neighbour" in request.text and not request.is_count

    def dies_at_the_first_edges(request, forward):
        return None if any(map(fetches_edges, three.drugs.requests)) else forward()

    three.drugs.fault = dies_at_the_first_edges
    command = ["rank", "ADPKD", *three.options, "--reference", REFERENCE]
    failed = cli(*command, "-o", tmp_path / "no.csv", status=1)
    assert f"The member 127.0.0.1:{three.drugs.server_port} failed" in failed.stderr
    assert not failed.stdout and not (tmp_path / "no.csv").exists()

    earlier = {request.text for request in three.drugs.requests if "concepts" not in request.text}
    earlier -= {request.text for request in three.drugs.requests if "?neighbour" in request.text}
    three.drugs.fault, three.drugs.requests = faults.healthy, []
    table = ranked(tmp_path, *three.options, "--reference", REFERENCE)
    pd.testing.assert_frame_equal(table, expected)
    assert earlier and not earlier & {request.text for request in three.drugs.requests}

    live = json.loads((tmp_path / "ranking.json").read_text())
    for holder in (f"127.0.0.1:{three.drugs.server_port}", "file.nq"):
        assert f"example-targets ({holder})" in live["sources"].values()

    cli("snapshot", "ADPKD", *three.options, "--reference", REFERENCE, "-o", tmp_path / "saved")
    three.stop()
    pd.testing.assert_frame_equal(ranked(tmp_path, "--store", tmp_path / "saved"), expected)
    saved = json.loads((tmp_path / "ranking.json").read_text())
    for part in ("ranking", "confidence", "sources", "concepts", "drugs"):
        assert saved[part] == live[part], part


def test_hosts_are_asked_at_once_and_credentials_stay_with_their_member(
    three, tmp_path, monkeypatch
):
    both = threading.Barrier(2, timeout=20)

    def meets_the_other(request, forward):
        both.wait()
        return forward()

    monkeypatch.setenv("KGSPARQL_TOKEN", "for-neither")
    monkeypatch.setenv("KGSPARQL_LAB_TOKEN", "for-the-lab")
    three.drugs.fault = faults.at([0], meets_the_other)
    three.diseases.fault = faults.at([0], meets_the_other)
    (tmp_path / "members.toml").write_text(
        f'[members.lab]\nendpoint = "{three.drugs.url}"\ncredentials = "KGSPARQL_LAB"\n'
        f'[members.public]\nendpoint = "{three.diseases.url}"'
    )

    def sent(*options):
        three.drugs.requests, three.diseases.requests = [], []
        assert "Tolvaptan" in cli("search", "tolvaptan", *options).stdout
        proxies = three.drugs, three.diseases
        return [{r.headers.get("Authorization") for r in proxy.requests} for proxy in proxies]

    assert sent("--members", tmp_path / "members.toml") == [{"Bearer for-the-lab"}, {None}]
    assert sent(*three.options, "--refresh") == [{None}, {None}] and not both.broken


def test_a_network_past_an_endpoints_budget_is_absent_and_says_so(three, monkeypatch):
    def network():
        urls = [three.drugs.url, three.diseases.url]
        return open_members(endpoints=urls, refresh=True).background()

    assert len(network().edges) == len(kgsparql.open_example().background().edges) > 0
    monkeypatch.setattr(background, "MOST_ROWS", 10)
    assert network().edges.empty and "asked for at most 10" in network().absence
    monkeypatch.setattr(typing_rules, "MOST_LISTED", 5)
    assert "has over 5 concepts of the type" in network().absence


def test_a_file_of_names_joins_the_endpoints_concepts(three, tmp_path):
    (tmp_path / "lab.csv").write_text("subject,predicate,object\nMetformin,binds,PKD1\n")
    graph = open_members(endpoints=three.diseases.url, files=tmp_path / "lab.csv")
    drug, gene = graph.find("metformin", "drug"), graph.find("NCBIGene:5310")
    assert drug.endswith("DB00331") and graph.edges([drug])["neighbour"].tolist() == [gene]


def test_each_member_answers_a_users_query_by_itself(three, tmp_path):
    (tmp_path / "q.rq").write_text("SELECT DISTINCT ?g { GRAPH ?g { ?_drug_iri ?p ?o } }")
    said = cli("query", tmp_path / "q.rq", "--bind", "drug=tolvaptan", *three.options)
    assert "by itself" in said.stderr
    lines = [line for line in said.stdout.splitlines() if "example-targets" in line]
    assert len(lines) == 2 and "file.nq" in lines[0] and "127.0.0.1" in lines[1]
