"""What a released version stored still opens, whole. The fixtures are never made again."""

import shutil

import pandas as pd
import pytest

import kgsparql
from tests.support import ROOT, cli


@pytest.fixture(params=sorted((ROOT / "tests" / "fixtures").iterdir()), ids=lambda p: p.name)
def released(request, tmp_path):
    folder = shutil.copytree(request.param, tmp_path / "released")
    shutil.unpack_archive(folder / "store.tar.xz", folder, filter="data")
    return folder


def scores(table):
    return table.dropna(subset="score").sort_values("score")["score"].tolist()


@pytest.mark.parametrize("method", ["paper", "precedent"])
def test_the_store_and_models_give_their_rankings(released, method):
    model = kgsparql.load_model(released / f"{method}.model")
    with kgsparql.open_store(released / "store") as graph:
        table = kgsparql.rank(graph, "ADPKD", model).table
    recorded = pd.read_csv(released / f"{method}.csv")
    assert table["drug"].tolist() == recorded["drug"].tolist()
    assert scores(table) == pytest.approx(scores(recorded), abs=1e-6)


def test_the_store_keeps_its_source_and_run_through_a_change(released):
    cli("load", released / "export.ttl", "--store", released / "store")
    assert "graph" in [source.name for source in kgsparql.list_sources(released / "store")]
    with kgsparql.open_store(released / "store") as graph:
        assert kgsparql.list_runs(graph)["complete"].all()
        assert len(kgsparql.list_runs(graph))


def test_the_export_conforms_and_reads_back(released):
    recorded = pd.read_csv(released / "precedent.csv").head(5)
    assert kgsparql.validate(released / "export.ttl") == len(recorded)
    stored = kgsparql.query(kgsparql.open_graph(released / "export.ttl"), "predictions")
    assert scores(stored) == pytest.approx(scores(recorded), abs=1e-6)
