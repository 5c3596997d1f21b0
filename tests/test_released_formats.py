"""What a released version stored still opens, whole. The fixtures are never made again."""

import shutil

import pandas as pd
import pytest

import kgsparql
from tests.support import ROOT, cli

FIXTURES = ROOT / "tests" / "fixtures"


def every(pattern):
    return pytest.mark.parametrize(
        "file", sorted(FIXTURES.glob(pattern)), ids=lambda file: f"{file.parent.name}/{file.name}"
    )


@pytest.fixture(params=sorted(FIXTURES.iterdir()), ids=lambda p: p.name)
def released(request, tmp_path):
    folder = shutil.copytree(request.param, tmp_path / "released")
    shutil.unpack_archive(folder / "store.tar.xz", folder, filter="data")
    return folder


def scores(table):
    return table.dropna(subset="score").sort_values("score")["score"].tolist()


def check_ranking(store, model, tmp_path):
    shutil.unpack_archive(store, tmp_path, filter="data")
    with kgsparql.open_store(tmp_path / "store") as graph:
        table = kgsparql.rank(graph, "ADPKD", kgsparql.load_model(model)).table
    recorded = pd.read_csv(model.with_suffix(".csv"))
    assert table["drug"].tolist() == recorded["drug"].tolist()
    assert scores(table) == pytest.approx(scores(recorded), abs=1e-6)
    assert list(table.get("confidence", ())) == list(recorded.get("confidence", ()))


@every("*/*.model")
def test_the_store_and_models_give_their_rankings(file, tmp_path):
    check_ranking(file.with_name("store.tar.xz"), file, tmp_path)


@every("*/snapshot.tar.xz")
def test_a_snapshot_gives_its_ranking(file, tmp_path):
    check_ranking(file, file.with_name("discovery.model"), tmp_path)


def test_the_store_keeps_its_source_and_run_through_a_change(released):
    cli("load", released / "export.ttl", "--store", released / "store")
    assert "graph" in [source.name for source in kgsparql.list_sources(released / "store")]
    with kgsparql.open_store(released / "store") as graph:
        assert kgsparql.list_runs(graph)["complete"].all()
        assert len(kgsparql.list_runs(graph))


def test_the_export_conforms_and_reads_back(released):
    # Each export is of its version's default method.
    method = "discovery" if (released / "discovery.csv").exists() else "precedent"
    recorded = pd.read_csv(released / f"{method}.csv").head(5)
    assert kgsparql.validate(released / "export.ttl") == len(recorded)
    stored = kgsparql.query(kgsparql.open_graph(released / "export.ttl"), "predictions")
    assert scores(stored) == pytest.approx(scores(recorded), abs=1e-6)
