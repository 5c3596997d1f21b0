import json
import logging
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import kgsparql
from kgsparql.files import cache_home
from kgsparql.ranking import scoring
from tests.support import cli


@pytest.fixture(scope="module")
def example():
    graph = kgsparql.open_example()
    model = kgsparql.train(graph)
    return graph, model.outcomes["disease"].unique().tolist(), model


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(scoring, "_PAIRS_AT_ONCE", 1)
    monkeypatch.setattr(scoring, "_FEWEST_DISEASES", 6)


def whole(parts):
    return pd.concat(parts, ignore_index=True).to_csv()


def test_a_screen_gives_the_table_of_rank(example, small_parts):
    ranking = kgsparql.rank(*example, kgsparql.Options(evidence=0))
    assert whole(kgsparql.screen(*example)) == ranking.table.to_csv()


def test_a_part_gives_each_disease_the_scores_that_it_has_alone(example, small_parts):
    graph, diseases, model = example
    together = pd.concat(kgsparql.screen(*example)).query("disease == @diseases[7]")
    alone = kgsparql.rank(graph, diseases[7], model, kgsparql.Options(evidence=0)).table
    assert together.to_csv(index=False) == alone.to_csv(index=False)


def test_an_interrupted_screen_goes_on_where_it_stopped(example, small_parts, caplog):
    caplog.set_level(logging.INFO, "kgsparql")
    wanted = whole(kgsparql.screen(*example))
    parts = iter(kgsparql.screen(*example))
    for _ in range(3):
        next(parts)
    parts.close()
    (damaged,) = cache_home().glob("screens/*/1.npz")
    damaged.write_bytes(damaged.read_bytes()[:300])
    assert whole(kgsparql.screen(*example)) == wanted
    assert "Resuming: 3 of" in caplog.text
    assert not damaged.parent.exists()


def test_diseases_are_ranked_for_one_drug(example, tmp_path):
    cli("rank", "--drug", "tolvaptan", "--example", "-o", tmp_path / "d.csv")
    table = pd.read_csv(tmp_path / "d.csv").dropna(subset="score")
    assert table["rank"].is_monotonic_increasing
    assert table["score"].is_monotonic_decreasing
    one = kgsparql.rank(example[0], "ADPKD", example[2], kgsparql.Options(["tolvaptan"])).table
    assert table.set_index("disease")["score"]["UMLS:C0085413"] == pytest.approx(one["score"][0])


@pytest.fixture
def scheduler(tmp_path):
    """A real scheduler and two worker processes on loopback."""
    dask, file = Path(sys.executable).with_name("dask"), tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", file]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = [dask, "worker", *common, "--no-nanny", "--nthreads", "1"]
    commands = [[dask, "scheduler", *common, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(c, stderr=subprocess.DEVNULL, cwd=tmp_path) for c in commands]
    try:
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler didn't start"
            time.sleep(0.2)
        yield json.loads(file.read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_identical_results(example, small_parts, scheduler, tmp_path):
    from distributed import Client

    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        (tmp_path / "diseases.txt").write_text("\n".join(example[1]))
        arguments = ["rank", "--diseases", tmp_path / "diseases.txt", "--example", "-o"]
        cli(*arguments, tmp_path / "here.csv")
        cli(*arguments, tmp_path / "there.csv", "--scheduler", scheduler)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 1
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
