import bz2
import gzip
import lzma

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql import sources
from kgsparql.concepts.vocabulary import KGS, SOURCE
from kgsparql.errors import InputError, StoreError
from kgsparql.files import data_home, sha256
from kgsparql.graph.source_list import described_sources
from kgsparql.graph.store import DiskStore
from tests.sources.stores import lines, objects, quads, write
from tests.support import cli


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def names(store):
    return [source.name for source in sources.list_sources(store)]


@pytest.mark.parametrize(
    ("extension", "packing", "pack"),
    [
        ("ttl", "", bytes),
        ("nt", ".gz", gzip.compress),
        ("nq", ".bz2", bz2.compress),
        ("trig", ".xz", lzma.compress),
        ("rdf", ".gz", gzip.compress),
        ("jsonld", "", bytes),
    ],
)
def test_each_syntax_loads_into_a_graph_named_after_the_file(
    tmp_path, store, extension, packing, pack
):
    triples = [quad.triple for quad in ox.parse(lines("a", "b"), ox.RdfFormat.N_TRIPLES)]
    text = ox.serialize(triples, format=ox.RdfFormat.from_extension(extension))
    file = write(tmp_path / f"my data.{extension}{packing}", pack(b"\xef\xbb\xbf" + text))
    (source,) = sources.load([file], store)
    assert objects(store) == ["a", "b"]
    assert {quad.graph_name.value for quad in quads(store)} == {SOURCE + "my%20data"}
    assert (source.name, source.triples, source.checksums) == ("my data", 2, (sha256(file),))
    assert described_sources(DiskStore(store)) == (source,)
    memory = ox.Store()
    sources.load_into(memory, [file])
    assert set(memory) == set(quads(store))


@pytest.mark.parametrize("bystanders", [1, 50])
def test_loading_again_replaces_every_graph_of_a_source(tmp_path, store, bystanders):
    others = [f"x{n}" for n in range(bystanders)]
    sources.load(write(tmp_path / "other.nt", lines(*others)), store)
    blank = "_:b <urn:p> <urn:blank> _:g .\n"
    file = write(tmp_path / "kg.nq", lines("a", graph="g") + lines("b", graph="h") + blank)
    sources.load(file, store)
    sources.load(write(file, lines("c", graph="g") + lines("d") + blank), store)
    assert objects(store) == ["blank", "c", "d", *sorted(others)]
    assert ox.NamedNode("urn:h") not in set(ox.Store.read_only(str(store)).named_graphs())
    sources.remove_sources("kg", store)
    assert (objects(store), names(store)) == (sorted(others), ["other"])


def test_a_namesake_replaces_nothing_unless_told_to(tmp_path, store):
    first = write(tmp_path / "one" / "kg.nt", lines("a"))
    second = write(tmp_path / "two" / "kg.nt", lines("b"))
    sources.load(first, store)
    with pytest.raises(InputError, match='`source="kg"` to replace'):
        sources.load(second, store)
    sources.load([first, second], store)
    assert (objects(store), names(store)) == (["a", "b"], ["kg", "two/kg.nt"])
    sources.load(write(second, lines("c")), store)
    assert objects(store) == ["a", "c"]
    sources.load(write(tmp_path / "kg.nt", lines("d")), store, source="kg")
    assert objects(store) == ["c", "d"]


def test_quotes_and_braces_in_a_sources_name_stay_text(tmp_path, store):
    file = write(tmp_path / "a\"{b}' #%41.nt", lines("a"))
    sources.load(file, store, source='x"}\n> {y')
    sources.load(write(file, lines("b")), store)
    assert (objects(store), names(store)) == (["b"], ['x"}\n> {y'])
    with pytest.raises(InputError, match="UTF-8"):
        sources.load(file, store, source="caf\udce9")


def test_one_file_of_a_source_cannot_be_loaded_alone(tmp_path, store):
    files = [write(tmp_path / f"{name}.nt", lines(name)) for name in "ab"]
    sources.load(files, store, source="both")
    with pytest.raises(InputError, match='`source="both"`'):
        sources.load(files[0], store)


def test_a_table_is_never_read_again_without_its_options(tmp_path, store):
    table = write(tmp_path / "table.csv", "subject,predicate,object\nDB00331,inhibits,5310\n")
    first = write(tmp_path / "first.nq", lines("a", graph="g"))
    sources.load([first, table], store, source="lab", prefix="NCBIGene")
    sources.load(write(tmp_path / "second.nq", lines("b", graph="g")), store)
    with pytest.raises(InputError, match="shared with the source lab"):
        sources.remove_sources("second", store)


def test_sources_that_share_a_graph_keep_their_own_triples(tmp_path, store):
    first = write(tmp_path / "first.nq", lines("a", "both", graph="g"))
    second = write(tmp_path / "second.nq", lines("b", "both", graph="g"))
    sources.load([first, second], store)
    sources.load(write(first, lines("c", graph="g")), store)
    assert objects(store) == ["b", "both", "c"]
    second.unlink()
    with pytest.raises(InputError, match="shared with the source second"):
        sources.remove_sources("first", store)
    sources.remove_sources("second", store)
    assert objects(store) == ["c"]


def test_a_graph_from_another_program_is_never_emptied_unasked(tmp_path, store):
    plain = ox.Store(store)
    plain.load(lines("theirs", graph="g") + lines("default"), ox.RdfFormat.N_QUADS)
    del plain
    assert names(store) == ["urn:g"]
    own = write(tmp_path / "own.nt", lines(*"vwxyz"))
    sources.load(own, store)
    sources.load(write(own, lines("z")), store)
    file = write(tmp_path / "kg.nq", lines("ours", graph="g"))
    sources.load(file, store)
    with pytest.raises(InputError, match="urn:g"):
        sources.load(file, store)
    assert objects(store) == ["default", "ours", "theirs", "z"]


def test_a_dump_of_a_store_does_not_forge_records(tmp_path, store):
    sources.load(write(tmp_path / "kg.nt", lines("a")), tmp_path / "old")
    ox.Store.read_only(str(tmp_path / "old")).dump(tmp_path / "dump.nq")
    sources.load(tmp_path / "dump.nq", store)
    assert (objects(store), names(store)) == (["a"], ["dump"])


def test_a_loaded_run_is_no_source_of_evidence(tmp_path, store):
    sources.load(write(tmp_path / "out.ttl", f"<urn:run> a <{KGS}Run> ."), store)
    assert (names(store), described_sources(DiskStore(store))) == (["out"], ())


@pytest.mark.parametrize("stored_first", [True, False])
def test_a_stored_run_outlives_the_source_that_names_it(tmp_path, store, stored_first):
    sources.load(write(tmp_path / "kg.nt", lines("a")), store)
    run = f"<urn:run> a <{KGS}Run> ; <urn:p> <urn:stored> ."
    file = write(tmp_path / "run.trig", f"<urn:run> {{ {run} }}")
    if not stored_first:
        sources.load(file, store)
    triples = [quad.triple for quad in ox.parse(run, ox.RdfFormat.TURTLE)]
    DiskStore(store).replace_graph("urn:run", triples)
    kept = set(quads(store))
    sources.load(write(file, file.read_text().replace("stored", "edited")), store)
    assert set(quads(store)) == kept
    sources.remove_sources("run", store)
    assert (set(quads(store)), names(store)) == (kept, ["kg"])


def test_loading_again_says_what_it_replaced(tmp_path, store):
    file = write(tmp_path / "kg.nt", lines("a", "b", "c"))
    assert "Replaced" not in cli("load", file, "--store", store).stderr
    said = cli("-q", "load", write(file, lines("d")), "--store", store).stderr
    assert "Replaced the source kg: its 3 triples from kg.nt gave way to 1." in said


def test_a_failed_load_names_the_line_and_changes_nothing(tmp_path, store):
    file = write(tmp_path / "kg.nt", lines("a"))
    sources.load(file, store)
    bad = write(tmp_path / "bad.nt", lines("b", "c", "d e"))
    with pytest.raises(InputError, match=r"bad\.nt, line 3.*skip_invalid") as failure:
        sources.load([write(file, lines("new")), bad], store)
    assert (objects(store), names(store)) == (["a"], ["kg"])
    sources.load(file, store)  # while the failure's traceback is still alive
    assert failure.traceback
    assert objects(store) == ["new"]


def test_an_emptied_file_does_not_empty_its_source(tmp_path, store):
    file = write(tmp_path / "kg.nt", lines("a"))
    sources.load(file, store)
    with pytest.raises(InputError, match=r"no statements|empty"):
        sources.load(write(file, ""), store)
    assert objects(store) == ["a"]


BAD_LINES = [b'<urn:s> <urn:p> "open .', b"<urn:s> <urn:p> <a b> .", b"<urn:s>", b"\xff"]


@given(st.lists(st.sampled_from([None, *BAD_LINES]), max_size=8), st.sampled_from([b"\n", b"\r"]))
def test_skipping_loses_only_the_bad_lines(tmp_path, caplog, rows, end):
    from kgsparql.sources.formats import recognise

    rows = [None, *rows]
    text = end.join(row or lines(n).strip().encode() for n, row in enumerate(rows))
    memory = ox.Store()
    caplog.clear()
    content = recognise(write(tmp_path / "kg.nt", text), skip_invalid=True)
    content.add_to(memory, ox.NamedNode("urn:g"))
    good = {f"urn:{n}" for n, row in enumerate(rows) if row is None}
    assert {quad.object.value for quad in memory} == good
    assert (f"skipped {len(rows) - len(good)} " in caplog.text) == any(rows)


def test_commands_use_the_default_store(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path / "home"))
    file = write(tmp_path / "kg.nt", lines("a", "b c"))
    assert "skipped 1" in cli("load", file, "--skip-invalid", "--source", "mine").stderr
    assert objects(data_home() / "store") == ["a"]
    assert "mine" in cli("sources").stdout
    assert "no source named other" in cli("sources", "remove", "other", status=1).stderr
    cli("sources", "remove", status=2)
    assert "mine" not in cli("sources", "remove", "mine").stdout


def test_listing_and_removing_create_no_store(store):
    for call in (sources.list_sources, lambda at: sources.remove_sources("x", at)):
        with pytest.raises(StoreError, match="no store"):
            call(store)
    assert not store.exists()
