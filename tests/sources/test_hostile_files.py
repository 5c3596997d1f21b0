"""Bombs, deep nesting, truncation and noise: each gives quads or an ``InputError``."""

import bz2
import gzip
import json
import lzma
import socket
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgsparql.errors import InputError
from kgsparql.sources import guards
from tests.sources.processes import capped, count, read
from tests.sources.samples import SAMPLES
from tests.sources.stores import lines, write

DEEP = 50_000
ROOT = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:">'
LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(10))
CHAIN = {f"t{n}": f"t{n + 1}:x" for n in range(DEEP)}


def xml(declarations, text="x"):
    return f"<!DOCTYPE rdf:RDF [{declarations}]>{ROOT}<e:A><e:p>{text}</e:p></e:A></rdf:RDF>"


REFUSED = {
    "terms.ttl": ("<urn:a> <urn:p> " + "<<( <urn:a> <urn:p> " * DEEP, "nested"),
    "hidden.ttl": ("<urn:a> <urn:p> " + "<<( <urn:a> <urn:p#> # )>> '\n" * DEEP, "nested"),
    "after-text.ttl": (
        '<urn:a> <urn:p> """\n# """, ' + "<<( <urn:a> <urn:p> " * DEEP + "# " + ")>>" * DEEP,
        "nested",
    ),
    "elements.graphml": ("<graphml>" + "<graph><node>" * DEEP, "nested"),
    "nodes.json": ('{"nodes":[{"id":' + "[" * DEEP, "nested"),
    "cut.parquet": ("PAR1\x15", "damaged"),
    "terms.nt": ("<urn:a> <urn:p> " + "<<( <urn:a> <urn:p> " * DEEP, "nested"),
    "objects.jsonld": ('{"urn:p":' * DEEP + "1" + "}" * DEEP, "nested"),
    "context.jsonld": (json.dumps({"@context": CHAIN, "t0": 1}), "chains"),
    "elements.rdf": (ROOT + "<e:A><e:p>" * DEEP, "nested"),
    "obo.json": ('{"graphs":' + "[" * DEEP, "nested"),
    "kgx.jsonl": ('{"id":' + "[" * DEEP, "line 1"),
    "laughs.rdf": (xml('<!ENTITY a0 "ha">' + LAUGHS), "entity"),
    "comment.rdf": (xml(f'<!ENTITY a0 "ha"><!-- {LAUGHS} -->'), "entity"),
    "many-uses.rdf": (xml(f'<!ENTITY a "{"x" * 9000}">', "&a;" * 100_000), "amplification"),
    "cut.rdf": (ROOT + "<e:A><e:p>x</e:p></e:A>", "well-formed"),
    "cut.jsonld": ('{"@id": "urn:a", "urn:p": [1, ', "isn't valid JSON-LD"),
    "cut.json": ('{"graphs": [{"nodes": [{"id": "urn:a"}', "OBO Graphs"),
    "surrogate.jsonl": ('{"id": "a", "name": "\\ud800"}', "line 1"),
    "prolog.rdf": (xml(f"<!-- {'x' * 2**21} -->"), "before its first element"),
    "japanese.rdf": ('<?xml version="1.0" encoding="Shift_JIS"?>' + xml(""), "UTF-8"),
    "unknown.rdf": ('<?xml version="1.0" encoding="unknown"?>' + xml(""), "UTF-8"),
    "colons.tsv": ("a:" * 200_000, "Head a table"),
    "page.ttl": ("<!DOCTYPE html><html>Not found</html>", "line 1"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(tmp_path, name):
    text, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        capped(read, write(tmp_path / name, text))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_truncated_archive_is_refused(tmp_path, pack):
    with pytest.raises(InputError, match="damaged or incomplete"):
        read(write(tmp_path / "kg.nt.gz", pack(lines(*range(20_000)).encode())[:-9]))


def test_a_compression_bomb_is_refused(tmp_path):
    with pytest.raises(InputError, match="bomb"):
        capped(read, write(tmp_path / "kg.nt.bz2", bz2.compress(b"#" * 2**20 + b"\n") * 1000))


@pytest.mark.parametrize("start", [b'<urn:a> <urn:p> "', b'{"id": "'])
def test_an_endless_term_is_refused(tmp_path, start):
    with pytest.raises(InputError, match="16 MiB"):
        capped(read, write(tmp_path / "kg", start + b"x" * (17 << 20)))


def test_ordinary_entities_and_brackets_in_text_are_read(tmp_path):
    file = write(tmp_path / "a.owl", xml('<!ENTITY a "x"><!ENTITY b "&a;y">', "&b;"))
    assert ox.Literal("xy") in {quad.object for quad in read(file)}
    text = json.dumps({"@id": "urn:a", "urn:p": '\\"[{' * 500})
    assert len(read(write(tmp_path / "b.json", text))) == 1
    assert len(read(write(tmp_path / "c.nt", f'<urn:a> <urn:p> "{"p << 1 " * 500}" .'))) == 1


def test_brackets_and_shallow_triple_terms_never_add_up_to_a_refusal(tmp_path):
    terms = '<urn:a> <urn:p> <<( <urn:a> <urn:p#x> "# b" )>> . # <<( <urn:a>\n' * 500
    assert len(read(write(tmp_path / "terms.ttl", terms))) == 1
    for start, end in (("[ <urn:p> ", "]"), ("( ", ")"), ("<< <urn:a> <urn:p> ", ">>")):
        text = f"<urn:a> <urn:p> {start * 10_000} <urn:b> {f' {end}' * 10_000} ."
        assert capped(count, write(tmp_path / "deep.ttl", text)) > 10_000


def test_no_file_makes_the_loader_fetch(tmp_path):
    secret = write(tmp_path / "secret.txt", "secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        files = {
            "context.jsonld": json.dumps({"@context": url, "a": 1}),
            "import.jsonld": json.dumps({"@context": {"@version": 1.1, "@import": url}, "a": 1}),
            "remote.rdf": xml(f'<!ENTITY a SYSTEM "{url}">', "&a;"),
            "local.rdf": xml(f'<!ENTITY a SYSTEM "{secret.as_uri()}">', "&a;"),
        }
        for name, text in files.items():
            with pytest.raises(InputError, match=r"never fetches|RDF/XML"):
                read(write(tmp_path / name, text))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@given(st.text('"\\[]{}a'), st.integers(95, 105), st.integers(1, 7))
def test_the_depth_of_json_does_not_depend_on_where_blocks_end(text, depth, size):
    value = text
    for _ in range(depth):
        value = [text, value]
    data = json.dumps(value).encode()
    blocks = guards.shallow_json(Path("x"), (data[n : n + size] for n in range(0, len(data), size)))
    if depth > guards.MAX_DEPTH:
        with pytest.raises(InputError):
            list(blocks)
    else:
        assert b"".join(blocks) == data


NOISE = st.binary(max_size=3) | st.sampled_from(
    [b'"', b"\t", b",", b"\n", b"|", b":", b"::", b"%", b"<", b"{", b"[]", b"null", b"1", b" "]
)


@settings(max_examples=250)
@given(
    st.sampled_from(sorted(SAMPLES)),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), NOISE), min_size=1, max_size=4),
)
def test_damaged_files_give_valid_rdf_or_a_message(tmp_path, name, edits):
    data = bytearray(SAMPLES[name].encode())
    for where, length, noise in edits:
        start = int(where * len(data))
        data[start : start + length] = noise
    with suppress(InputError):
        quads = read(write(tmp_path / name, bytes(data)))
        text = ox.serialize(quads, format=ox.RdfFormat.N_QUADS)
        assert list(ox.parse(text, ox.RdfFormat.N_QUADS)) == quads
