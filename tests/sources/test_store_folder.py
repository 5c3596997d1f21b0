"""Kills, full disks, locks and other people's folders."""

import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyoxigraph as ox
import pytest

from kgsparql import sources
from kgsparql.errors import InputError, StoreError
from kgsparql.graph import store_folder
from kgsparql.graph.store import DiskStore
from tests.sources.processes import capped, killed_load
from tests.sources.stores import lines, objects, write
from tests.support import spawn


@pytest.fixture
def store(tmp_path):
    sources.load(write(tmp_path / "kg.nt", lines("old")), tmp_path / "store")
    return tmp_path / "store"


@pytest.fixture
def hold(monkeypatch):
    """Start a process that runs a statement, and keeps its result until the test ends."""
    monkeypatch.setattr(store_folder, "LOCK_WAIT_SECONDS", 0.1)
    holders = []

    def start(statement):
        code = f"{statement}; print(flush=True); import sys; sys.stdin.read()"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holders.append(subprocess.Popen([sys.executable, "-c", code], **pipes))
        assert holders[-1].stdout.readline()

    yield start
    for holder in holders:
        holder.communicate()


@pytest.mark.slow
@pytest.mark.parametrize("first", [True, False])
def test_a_kill_at_any_step_of_the_commit_leaves_the_old_or_the_new_store(tmp_path, store, first):
    file, old, states = tmp_path / "kg.nt", store, set()
    for step in range(100):
        store = tmp_path / f"store-{step}"
        if not first:
            shutil.copytree(old, store)
        status = killed_load(write(file, lines("new")), store, step)
        states.add(tuple(objects(store)) if (store / "CURRENT").exists() else ())
        sources.load(write(file, lines("again")), store)
        assert [q.object.value for q in ox.Store(store) if "urn" in q.predicate.value] == [
            "urn:again"
        ]
        assert not list(store.glob("kgsparql-*"))
        if status != -signal.SIGKILL:
            break
    assert (status, states) == (0, {() if first else ("old",), ("new",)})


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_load_that_is_stopped_while_parsing_changes_nothing(tmp_path, store, stop):
    file = write(tmp_path / "kg.nt", lines(*range(300_000)))
    process = spawn("load", file, "--store", store)
    while process.poll() is None and not list(store.glob("kgsparql-*/LOCK")):
        time.sleep(0.01)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert objects(store) == ["old"]
    sources.load(write(file, lines("new")), store)
    assert objects(store) == ["new"]


def test_a_full_disk_changes_nothing(tmp_path, store):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    file = write(tmp_path / "kg.nt", lines(*range(30_000)))
    process = spawn("load", file, "--store", store, preexec_fn=limit_file_size)
    message = process.communicate()[1]
    assert (process.returncode, "free space" in message, "Traceback" in message) == (1, True, False)
    assert objects(store) == ["old"]
    assert not list(store.glob("kgsparql-*"))


def test_a_failed_draft_is_closed_though_its_error_is_kept(tmp_path, store):
    with pytest.raises(InputError) as kept:
        sources.load(write(tmp_path / "kg.nt", lines("new") + "broken"), store)
    open_files = [str(descriptor.resolve()) for descriptor in Path("/dev/fd").iterdir()]
    assert kept.value.__traceback__
    assert not [file for file in open_files if file.startswith(f"{store}/kgsparql-draft-")]


def test_pyoxigraph_in_another_process_keeps_readers_and_writers_out(tmp_path, store, hold):
    hold(f"import pyoxigraph; held = pyoxigraph.Store({str(store)!r})")
    with pytest.raises(StoreError, match="locked: another process"):
        sources.list_sources(store)
    with pytest.raises(StoreError, match="locked: another process"):
        sources.load(tmp_path / "kg.nt", store)


def test_readers_share_a_store_and_keep_writers_out(tmp_path, store, hold):
    hold(
        "import pathlib; from kgsparql.graph.store_folder import share; "
        f"share(pathlib.Path({str(store)!r}))"
    )
    assert [source.name for source in sources.list_sources(store)] == ["kg"]
    with pytest.raises(StoreError, match="reading or writing"):
        sources.load(tmp_path / "kg.nt", store)


def test_pyoxigraph_in_this_process_keeps_us_out(tmp_path, store):
    held = ox.Store(store)
    with pytest.raises(StoreError, match="this process"):
        sources.load(tmp_path / "kg.nt", store)
    del held
    assert objects(store) == ["old"]


def test_an_open_reader_sees_what_its_own_process_loads(tmp_path, store):
    reader = DiskStore(store)
    key = reader.cache_key
    sources.load(write(tmp_path / "kg.nt", lines("new")), store)
    assert reader.select("SELECT ?o { GRAPH ?g { ?s <urn:p> ?o } }")["o"].tolist() == ["urn:new"]
    assert reader.cache_key != key


@pytest.mark.parametrize(
    "names", [["notes.txt"], ["LOCK"], ["LOCK", "20240101.log"], ["CURRENT", "000001.sst"]]
)
def test_a_folder_of_the_users_is_left_alone(tmp_path, names):
    folder = tmp_path / "mine"
    for name in names:
        write(folder / name, "mine")
    with pytest.raises(StoreError, match="holds no store"):
        sources.load(write(tmp_path / "kg.nt", lines("a")), folder)
    assert {file.name: file.read_text() for file in folder.iterdir()} == dict.fromkeys(
        names, "mine"
    )


def test_files_beside_a_store_outlast_a_load(tmp_path, store):
    mine = [write(store / name, "mine") for name in ("2024-notes.log", "kgsparql-draft/a")]
    sources.load(tmp_path / "kg.nt", store)
    assert [file.read_text() for file in mine] == ["mine", "mine"]


def test_a_failed_first_load_leaves_no_trace(tmp_path):
    bad, empty = write(tmp_path / "bad.nt", "bad"), tmp_path / "empty"
    empty.mkdir()
    for folder in (empty, tmp_path / "new"):
        with pytest.raises(InputError):
            sources.load(bad, folder)
    assert sorted(tmp_path.rglob("*")) == [bad, empty]


def test_a_damaged_store_is_named(tmp_path, store):
    next(store.glob("MANIFEST-*")).write_bytes(b"damage" * 10)
    with pytest.raises(StoreError, match="can't be opened"):
        sources.load(tmp_path / "kg.nt", store)


@pytest.mark.slow
def test_damage_to_any_data_file_gives_a_result_or_a_message(tmp_path):
    file, whole = write(tmp_path / "kg.nt", lines(*range(3000))), tmp_path / "whole"
    sources.load(file, whole)
    messages = []
    for part in whole.glob("*.sst"):
        store = shutil.copytree(whole, tmp_path / part.stem)
        data = part.read_bytes()
        write(store / part.name, data[:20] + b"oops" + data[24:])
        for call, arguments in ((sources.list_sources, [store]), (sources.load, [file, store])):
            try:
                assert [source.triples for source in capped(call, *arguments)] == [3000]
            except StoreError as error:
                messages.append(str(error))
    assert any("is damaged" in message for message in messages)
    assert all("Corruption" in message for message in messages)
