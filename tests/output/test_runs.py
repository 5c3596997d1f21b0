"""Stored runs, and the named queries about them, in a store and on real servers."""

from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql import output
from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.vocabulary import SOURCE
from kgsparql.methods.scorer import Evidence, Precedent
from tests import servers
from tests.support import ROOT, cli

DISEASE = "http://identifiers.org/umls/C0085413"


def write_cut_short(ranking, graph, folder):
    """Store all of a run but its last triple, as a connection that broke would."""
    output.write(ranking, folder / "cut.nq")
    *quads, last = ox.parse(path=folder / "cut.nq")
    graph.target.replace_graph(last.graph_name.value, [quad.triple for quad in quads])
    return last.graph_name.value


@pytest.fixture(scope="module", params=["store", pytest.param("virtuoso", marks=pytest.mark.slow)])
def place(request, tmp_path_factory, hostile_file):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "store":
        kgsparql.load([hostile_file], folder / "store")
        with kgsparql.open_store(folder / "store") as graph:
            yield graph, ["--store", folder / "store"]
        return
    with servers.virtuoso(folder, hostile_file, row_cap=1000) as server:
        graph = kgsparql.open_endpoint(server.url, update_url=server.update_url)
        yield graph, [*server.options, "--update-endpoint", server.update_url]


@pytest.fixture(scope="module")
def later(ranking):
    """A newer run, which lost the first drug and halved the second's score."""
    table = ranking.table[1:4].copy()
    table.loc[1, "score"] /= 2
    history = Evidence(0.25, (), precedent=Precedent("urn:drug", "urn:disease", approved=True))
    evidence = {(table["drug"][1], table["disease"][1]): (history,)}
    run = replace(ranking.run, ended=ranking.run.ended + timedelta(hours=1))
    return replace(ranking, table=table, evidence=evidence, run=run)


@pytest.fixture(scope="module")
def stored(place, ranking, later, tmp_path_factory):
    graph, _ = place
    first, second = (output.write_back(one, graph) for one in (ranking, later))
    newest = replace(later.run, ended=later.run.ended + timedelta(hours=1))
    cut = replace(ranking, table=ranking.table[:2], run=newest)
    return graph, first, second, write_cut_short(cut, graph, tmp_path_factory.mktemp("cut"))


def drugs(ranking):
    return [ranking.iris[drug] for drug in ranking.table.dropna(subset="score")["drug"]]


def test_predictions_are_those_of_complete_runs(stored, ranking, later):
    graph, first, second, _ = stored
    found = kgsparql.query(graph, "predictions")
    assert found["drug"].tolist() == drugs(later) + drugs(ranking)
    assert found["run"].unique().tolist() == [second, first]
    scores = [*later.table["score"], *ranking.table["score"].dropna()]
    assert found["score"].tolist() == pytest.approx(scores, abs=1e-12)


def test_top_drugs_come_from_the_newest_run(stored, later):
    graph, _, second, _ = stored
    top = int(later.table["rank"].iloc[1])
    found = kgsparql.query(graph, "top-drugs", disease="C0085413", top=top)
    assert found["drug"].tolist() == drugs(later)[: (later.table["rank"] <= top).sum()]
    assert set(found["run"]) == {second}


def test_diseases_for_a_drug(stored, ranking):
    graph, first, second, _ = stored
    found = kgsparql.query(graph, "diseases-for-drug", drug=drugs(ranking)[1])
    assert found[["disease", "run"]].to_numpy().tolist() == [[DISEASE, first], [DISEASE, second]]


def test_evidence_for_a_prediction(stored, ranking):
    graph, first, *_ = stored
    found = kgsparql.query(graph, "prediction-evidence", drug=drugs(ranking)[0], disease=DISEASE)
    pieces = ranking.evidence[ranking.table["drug"][0], "UMLS:C0085413"]
    expected = {
        (position, edge.subject, edge.predicate, edge.object, source)
        for position, piece in enumerate(pieces, 1)
        for edge in piece.edges
        for source in edge.sources
    }
    rows = found[["position", "subject", "predicate", "object", "source"]].dropna()
    assert set(rows.itertuples(index=False, name=None)) == expected != set()
    assert set(found["run"]) == {first}
    assert found["position"].nunique() == len(pieces)


def test_evidence_that_has_no_edges(stored, later):
    graph, _, second, _ = stored
    found = kgsparql.query(graph, "prediction-evidence", drug=drugs(later)[0], disease=DISEASE)
    [row] = found[found["run"] == second].itertuples()
    assert (row.position, row.fall, pd.isna(row.subject)) == (1, 0.25, True)


def test_predictions_that_rest_on_a_source(stored, ranking):
    graph, first, *_ = stored
    source = SOURCE + "example-targets"
    counts = {
        ranking.iris[drug]: sum(any(source in e.sources for e in piece.edges) for piece in pieces)
        for (drug, _), pieces in ranking.evidence.items()
    }
    found = kgsparql.query(graph, "predictions-from-source", source=source)
    assert set(found["run"]) == {first}
    found = found.set_index("drug")["pieces"].to_dict()
    assert found == {drug: count for drug, count in counts.items() if count} != {}


def test_changes_between_two_runs(stored, ranking):
    graph, first, second, cut = stored
    one, two, _, _, *rest = drugs(ranking)
    found = kgsparql.query(graph, "run-changes", before=first, after=second)
    assert found["drug"].tolist() == [two, one, *rest]
    assert found["score_after"][0] == pytest.approx(found["score_before"][0] / 2)
    assert found["rank_after"][1:].isna().all()
    back = kgsparql.query(graph, "run-changes", before=second, after=first)
    assert set(back.loc[back["rank_before"].isna(), "drug"]) == {one, *rest}
    assert kgsparql.query(graph, "run-changes", before=first, after=first).empty
    assert kgsparql.query(graph, "run-changes", before=first, after=cut).empty


def test_stored_runs_change_no_score(stored, ranking, rank_candidates):
    again = rank_candidates(stored[0])
    assert again.table.equals(ranking.table)
    assert again.evidence == ranking.evidence


def test_list_export_and_delete(place, stored, ranking, tmp_path):
    graph, first, second, cut = stored
    options = place[1]
    runs = kgsparql.list_runs(graph).set_index("run")
    assert runs["complete"].to_dict() == {second: True, first: True, cut: False}
    assert runs["predictions"][first] == len(drugs(ranking))
    assert "cut short" in cli("runs", "list", *options).stdout

    cli("runs", "export", local_name(first), *options, "-o", tmp_path / "stored.ttl")
    output.write(ranking, tmp_path / "fresh.ttl")
    exported, fresh = (
        {(quad.subject, quad.predicate) for quad in ox.parse(path=tmp_path / name)}
        for name in ("stored.ttl", "fresh.ttl")
    )
    assert exported == fresh
    assert output.validate(tmp_path / "stored.ttl") == len(drugs(ranking))
    refused = cli("runs", "export", cut, *options, "-o", tmp_path / "cut.ttl", status=1)
    assert "cut short" in refused.stderr

    spare = output.write_back(replace(ranking, table=ranking.table[:1]), graph)
    cli("runs", "delete", spare, *options)
    assert set(kgsparql.list_runs(graph)["run"]) == {first, second, cut}
    source = SOURCE + "example-targets"
    assert "holds no run" in cli("runs", "delete", source, *options, status=1).stderr


def test_an_export_never_overwrites_its_graph(ranking, tmp_path):
    file = tmp_path / "runs.trig"
    output.write(replace(ranking, table=ranking.table[:1]), file)
    [run] = kgsparql.list_runs(kgsparql.open_graph(file))["run"]
    assert "is an input" in cli("runs", "export", run, "--graph", file, "-o", file, status=2).stderr


def test_a_store_without_runs():
    assert "No runs are stored" in cli("runs", "list", "--example").stdout


def test_a_served_store_joins_with_a_second_endpoint(tmp_path, hostile_file, ranking):
    """Runs the query of the docs' section on SERVICE."""
    best = drugs(ranking)[0]
    (tmp_path / "stock.ttl").write_text(f"<{best}> <https://example.org/stock/vials> 12 .")
    kgsparql.load([hostile_file], tmp_path / "db")
    with kgsparql.open_store(tmp_path / "db") as graph:
        output.write_back(ranking, graph)
    page = (ROOT / "docs" / "linked-data.md").read_text()
    query = page.partition("```sparql\n")[2].partition("```")[0]
    with (
        servers.oxigraph(tmp_path) as first,
        servers.oxigraph(tmp_path / "second", tmp_path / "stock.ttl") as second,
    ):
        file = tmp_path / "stock.rq"
        file.write_text(query.replace("http://localhost:7879/query", second.url))
        found = kgsparql.query(kgsparql.open_endpoint(first.url), file)
    assert found.to_numpy().tolist() == [[1, ranking.table["drug_name"][0], 12]]
