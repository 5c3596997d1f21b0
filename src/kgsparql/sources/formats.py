"""Which reader a file needs: RDF goes by its extension, and all else by its content."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import pyoxigraph as ox

from kgsparql.errors import InputError
from kgsparql.sources import importers
from kgsparql.sources.blocks import read_blocks
from kgsparql.sources.changes import Content
from kgsparql.sources.facts import Fact, Facts
from kgsparql.sources.json_graphs import read_json_lines, read_obo_graphs
from kgsparql.sources.rdf import RdfFile
from kgsparql.sources.sssom import SSSOM, read_sssom
from kgsparql.tables import guess_layout, stream_table

_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
_EXTENSIONS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".jsonld": ox.RdfFormat.JSON_LD,
}
_COMMENTS = rb"(?:\s|#[^\r\n]*+)*+"
_TERM = rb'(?:<[^\s>]+>|_:\S+|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]+|\^\^<[^\s>]+>)?)'
_OPENINGS = {
    ox.RdfFormat.RDF_XML: rb"\s*<(?:[?!]|[\w:.-]+\s+[\w:]+\s*=)",
    ox.RdfFormat.N_QUADS: _COMMENTS + rb"(?:%b +){3}%b *\." % (_TERM, _TERM),
    ox.RdfFormat.TRIG: _COMMENTS + rb"(?i:@?prefix\s+\S*:|@?base\s+<|<[^\s>]+> +[a<{]|_:\S+ +<)",
    ox.RdfFormat.JSON_LD: rb'(?s)(?!.*"graphs"\s*:)\s*[\[{].*?"@(?:context|graph|id)"\s*:',
}
_TABLES = (
    importers.PRIMEKG,
    importers.SEMMEDDB,
    importers.MRSTY,
    SSSOM,
    *importers.EDGES,
    importers.NODES,
)


class Reader(Protocol):
    """Streams the facts of a file."""

    def __call__(self, path: Path, *, skip_invalid: bool = False) -> Iterator[Fact]: ...


def uncompressed(path: Path) -> Path:
    """The path without the extension of its compression."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def recognise(path: Path, *, skip_invalid: bool = False) -> Content:
    """A file's statements, not yet read."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Check the path.")
    start = next(read_blocks(path), b"")
    by_content = (syntax for syntax, opening in _OPENINGS.items() if re.match(opening, start))
    if syntax := _EXTENSIONS.get(uncompressed(path).suffix.lower()) or next(by_content, None):
        return RdfFile(path, syntax, skip_invalid)
    return Facts(importer(path)(path, skip_invalid=skip_invalid))


def importer(path: Path) -> Reader:
    """The reader of a file that isn't RDF."""
    start = next(read_blocks(path), b"")
    if re.match(rb"[\s\[]*\{", start):
        if re.search(rb'"graphs"\s*:', start):
            return read_obo_graphs
        if re.match(rb'\s*\{(?!\s*"(?:nodes|edges)")[^\n]*"(?:id|subject)"\s*:', start):
            return read_json_lines
        raise InputError(f"{path} is JSON, but not JSON-LD, OBO Graphs or KGX JSON Lines.")
    expected = dict.fromkeys(heading for kind in _TABLES for heading in kind.headings)
    with stream_table(path, expected=expected, headerless=guess_layout) as table:
        _, cells = next(table.rows, (0, []))
    # Edges under an unknown heading may have an id and a name too, and must not pass for nodes.
    has_ends = not {"object", "object_id", "target", "target_id", "tail"}.isdisjoint(table.header)
    for kind in _TABLES:
        if kind.fits(table.header, cells) and not (has_ends and kind is importers.NODES):
            return read_sssom if kind is SSSOM else kind.read
    raise InputError(
        f"Can't tell what {path} holds. Head a table of edges with subject, predicate and "
        f"object; give RDF its extension ({', '.join(_EXTENSIONS)}). "
        "`kgsparql load --help` lists the other formats."
    )
