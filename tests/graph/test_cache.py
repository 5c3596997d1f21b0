"""A cache may save time, but never changes an answer."""

import os
import random
import sqlite3
from pathlib import Path

import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.graph import member
from tests.graphs import EX, trig_file


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))
    # So few concepts would otherwise go past the cache.
    monkeypatch.setattr(member, "_FEWEST_CACHED_EDGES", {})
    kgsparql.load(trig_file(tmp_path / "a.trig", ":g { :a :p :b . :c :p :d }"), tmp_path / "store")
    return tmp_path / "store"


def neighbours(store, concept="a"):
    with kgsparql.open_store(store) as graph:
        return graph.edges([EX + concept])["neighbour"].cat.categories.str.removeprefix(EX).tolist()


def cache_file():
    (file,) = Path(os.environ["KGSPARQL_CACHE"]).glob("answers/*.sqlite")
    return file


def test_a_second_run_asks_only_for_what_is_new(store):
    neighbours(store)
    with kgsparql.open_store(store) as graph:
        sent, select = [], graph.members[0].backend.select_batches
        graph.members[0].backend.select_batches = lambda q, keys, n: (
            sent.extend(keys) or select(q, keys, n)
        )
        assert len(graph.edges([EX + "a"])) == 1
        assert not sent
        graph.edges([EX + "c"])
        assert sent


def test_a_changed_store_never_meets_the_old_answers(store, tmp_path):
    with kgsparql.open_store(store) as still_open:
        assert len(still_open.edges([EX + "a"])) == 1
        kgsparql.load(trig_file(tmp_path / "b.trig", ":h { :a :p :e }"), store)
        assert len(still_open.edges([EX + "a"])) == 2
    ox.Store(store).add(ox.Quad(*(ox.NamedNode(EX + name) for name in "apfg")))
    assert neighbours(store) == ["b", "e", "f"]


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_cache_is_done_without(store, seed):
    neighbours(store)
    content, chance = bytearray(cache_file().read_bytes()), random.Random(seed)
    for position in chance.sample([n for n, byte in enumerate(content) if byte], 3 * seed):
        content[position] ^= 1 + chance.randrange(255)
    cache_file().write_bytes(content[: len(content) // 2] if seed == 0 else content)
    assert neighbours(store) == ["b"]


def test_an_entry_that_points_to_another_batch_is_not_believed(store):
    neighbours(store), neighbours(store, "c")
    with sqlite3.connect(cache_file()) as database:
        database.execute(
            "UPDATE entry SET batch = coalesce((SELECT batch FROM entry AS other "
            "WHERE other.query = entry.query AND other.key = ?), batch)",
            (EX + "c",),
        )
    database.close()
    assert neighbours(store) == ["b"]


def test_a_cache_that_cannot_be_written_is_done_without(store, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert neighbours(store) == ["b"]
