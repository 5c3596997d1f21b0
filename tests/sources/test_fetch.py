import signal
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import kgsparql
from kgsparql import sources, tables
from kgsparql.concepts.identifiers import compact
from kgsparql.errors import InputError, UsageError
from kgsparql.files import sha256
from kgsparql.sources import fetching
from kgsparql.sources.catalogue.downloads import download
from kgsparql.sources.catalogue.entries import entries, read_toml
from tests.sources.processes import capped
from tests.sources.stores import lines, objects, quads, write
from tests.support import REPODB, cli, shared, spawn


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KGSPARQL_MIRROR", str(shared("mirror")))
    return tmp_path / "home"


class Mirror(SimpleHTTPRequestHandler):
    midway = None

    def copyfile(self, source, outputfile):
        """Send the file, or only its start if the test has something to happen midway."""
        if self.midway is None:
            return super().copyfile(source, outputfile)
        outputfile.write(source.read(100_000))
        return self.midway()


@pytest.fixture
def server(home, monkeypatch):
    handler = partial(Mirror, directory=shared("mirror"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        url = f"http://me:secret@127.0.0.1:{running.server_port}"
        monkeypatch.setenv("KGSPARQL_MIRROR", url + "/")
        yield url
        running.shutdown()


def test_every_download_is_pinned_to_its_published_file():
    for name in read_toml("files"):
        file = download(name)
        assert sha256(shared("mirror") / file.path) == file.sha256


def test_the_open_graph_takes_no_outcomes_from_repodb():
    recipes = [r for entry in entries("open-graph") for r in entry.recipes if r.file == "repodb"]
    assert {fact.split()[1] for recipe in recipes for fact in recipe.facts} == {
        "name",
        "kgs:approvalStatus",
        "kgs:approvalYear",
    }
    assert not [f for r in recipes for f in r.facts if "drug_" in f and "ind_" in f]
    assert not any(recipe.pick for recipe in recipes)


def test_the_papers_files_come_over_http_and_give_its_features(home, server, tmp_path):
    assert "secret" not in cli("fetch", "paper", "repodb").output
    assert sha256(home / "repodb.csv") == sha256(shared(REPODB))
    assert len(tables.read_features(home / "paper" / "features.csv").pairs) > 8000
    non_cancers = (home / "paper" / "non-cancers.txt").read_text().split()
    assert ("UMLS:C0020538" in non_cancers, "UMLS:C0025202" in non_cancers) == (True, False)
    assert not (home / "store").exists()
    published, made = shared("paper/adpkd-features.csv"), tmp_path / "made.csv"
    graph = home / "paper" / "adpkd.nq"
    cli("features", "--graph", graph, "--pairs", published, "--method", "paper", "-o", made)
    expected = pd.read_csv(published).iloc[:, 2:]
    assert pd.read_csv(made)[expected.columns].equals(expected)


def test_a_download_is_cached_and_checked_each_time(home, tmp_path, monkeypatch):
    cached = download("repodb").retrieve()
    monkeypatch.setenv("KGSPARQL_MIRROR", str(tmp_path / "nowhere"))
    sources.fetch("repodb")
    cached.write_text("tampered")
    with pytest.raises(InputError, match=r"RepoDB\.csv from .*nowhere"):
        sources.fetch("repodb")
    monkeypatch.setenv("KGSPARQL_MIRROR", shared("mirror").as_uri())
    sources.fetch("repodb")
    assert sha256(home / "repodb.csv") == sha256(shared(REPODB))


def test_a_wrong_file_is_not_kept(home, tmp_path, monkeypatch):
    write(tmp_path / "mirror" / download("repodb").path, "drug,disease,status\n")
    monkeypatch.setenv("KGSPARQL_MIRROR", str(tmp_path / "mirror"))
    assert "wrong checksum" in cli("fetch", "repodb", status=1).stderr
    assert not home.exists()
    assert not list((tmp_path / "cache").rglob("*.csv"))


@pytest.mark.parametrize("mishap", ["cut", "kill", "full disk"])
def test_a_download_that_breaks_off_changes_nothing(home, server, monkeypatch, mishap):
    earlier = write(home / "repodb.csv", "earlier")
    with monkeypatch.context() as patch:
        if mishap == "cut":
            patch.setattr(Mirror, "midway", lambda _: None)
            assert "connection broke" in cli("fetch", "repodb", status=1).stderr
        elif mishap == "kill":
            patch.setattr(Mirror, "midway", lambda _: process.kill())
            process = spawn("fetch", "repodb")
            process.communicate()
            assert process.returncode == -signal.SIGKILL
        else:
            with pytest.raises(InputError, match="File too large"):
                capped(sources.fetch, "repodb", file_bytes=100_000)
    assert earlier.read_text() == "earlier"
    sources.fetch("repodb")
    assert sha256(earlier) == sha256(shared(REPODB))


def test_a_missing_file_is_named_without_the_mirrors_password(server, monkeypatch):
    monkeypatch.setenv("KGSPARQL_MIRROR", server + "/elsewhere")
    message = cli("fetch", "repodb", status=1).stderr
    assert ("status 404" in message, "secret" in message) == (True, False)


def test_no_network_points_to_the_mirror_and_the_example(home, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("KGSPARQL_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        message = cli("fetch", "open-graph", status=1).stderr
    assert all(part in message for part in ("no network", "KGSPARQL_MIRROR", "--example"))
    assert not (home / "store").exists()


def test_a_vanished_file_keeps_the_store_and_names_the_way_on(home, tmp_path, monkeypatch):
    few = {"repodb-names", "orphanet-genes"}  # to keep the build short
    monkeypatch.setattr(fetching, "entries", lambda d: [e for e in entries(d) if e.name in few])
    download("repodb").retrieve()
    monkeypatch.setenv("KGSPARQL_MIRROR", str(tmp_path))
    sources.load(write(tmp_path / "mine.nt", lines("mine")))
    assert "--without orphanet-genes" in cli("fetch", "open-graph", status=1).stderr
    assert objects(home / "store") == ["mine"]

    shown = cli("fetch", "open-graph", "--without", "orphanet-genes").stdout
    assert "sources are from 2017." in shown
    held = {source.name: source.released for source in sources.list_sources()}
    assert (held["mine"], held["repodb-names"], "orphanet-genes" in held) == ("", "2017", False)


def test_wrong_calls(home):
    assert "no source named sidr" in cli("fetch", "--without", "sidr", status=2).stderr
    assert "open-graph" in cli("fetch", "opengraph", status=2).stderr
    with pytest.raises(UsageError, match="commercial"):
        sources.fetch("treatments", commercial=True)


def test_a_source_of_the_users_is_not_replaced(home, tmp_path):
    sources.load(write(tmp_path / "mondo.nt", lines("mine")))
    with pytest.raises(InputError, match="your own named mondo"):
        sources.fetch("open-graph")
    assert objects(home / "store") == ["mine"]


@pytest.mark.slow
def test_commercial_use_keeps_no_barred_source(home, monkeypatch):
    few = {"drugbank", "drugcentral", "paper-cuis", "sider-indications"}  # to keep the build short
    monkeypatch.setattr(fetching, "entries", lambda d: [e for e in entries(d) if e.name in few])
    (treatments,) = sources.fetch("treatments").sources
    assert treatments.triples > 4000
    assert {quad.predicate.value.rpartition("/")[2] for quad in quads(home / "store")} == {"treats"}
    cli("fetch", "open-graph", "--commercial")
    held = sources.list_sources()
    assert all(source.origins and source.citation for source in held)
    assert not [s.name for s in held if "NC" in s.licence or "none" in s.licence]
    assert compact(kgsparql.open_store().find("metformin")) == "DRUGBANK:DB00331"
