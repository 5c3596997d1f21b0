"""Which reader a file needs: RDF goes by its extension first, and all else by its content."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol, Unpack

import pyoxigraph as ox

from kgsparql.errors import InputError, UsageError
from kgsparql.sources.blocks import read_blocks
from kgsparql.sources.changes import Content
from kgsparql.sources.facts import Fact, Facts
from kgsparql.sources.importers import documents, lines, ontologies, tabular
from kgsparql.sources.importers.plans import is_header
from kgsparql.sources.options import Options, ReadOptions
from kgsparql.sources.rdf import RdfFile

Read = Callable[[Path, Options], Iterator[Fact]]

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
_GRAPHML = rb"(?s)\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+<graphml\b"
# The first that fits counts.
_READERS: dict[bytes, Read] = {
    rb"PAR1\x15": tabular.read_parquet,
    _GRAPHML: documents.read_graphml,
    rb'(?s)\s*\{.*"graphs"\s*:': ontologies.read_obo_graphs,
    rb'(?s)\s*\[\s*\{|\s*\{.*"(?:nodes|edges|links)"\s*:\s*\[\s*[{\]]': documents.read_json,
    rb'\s*\{[^\n]*"(?:id|subject|source)"\s*:': documents.read_json_lines,
    rb"\s*(?:![^\n]*\s*)*+(?:format-version:|\[Term\])": ontologies.read_obo,
    rb"\s*!gaf-version": lines.read_gaf,
    rb"protein1[ \t]protein2[ \t][^\n]*combined_score\s+\d+\.": lines.read_string,
}
_BY_EXTENSION: dict[str, Read] = {
    ".gaf": lines.read_gaf,
    ".gmt": lines.read_gmt,
    ".graphml": documents.read_graphml,
    ".jsonl": documents.read_json_lines,
    ".obo": ontologies.read_obo,
    ".parquet": tabular.read_parquet,
}


class Reader(Protocol):
    """Streams the facts of a file."""

    def __call__(self, path: Path, *, skip_invalid: bool = False) -> Iterator[Fact]: ...


def uncompressed(path: Path) -> Path:
    """The path without the extension of its compression."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def recognise(path: Path, **settings: Unpack[ReadOptions]) -> Content:
    """A file's statements, not yet read."""
    options = Options(**settings)
    if (options.subject is None) != (options.object is None):
        raise UsageError("Give `subject=` and `object=` together.")
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Check the path.")
    start = next(read_blocks(path), b"")
    by_content = (syntax for syntax, opening in _OPENINGS.items() if re.match(opening, start))
    syntax = _EXTENSIONS.get(uncompressed(path).suffix.lower()) or next(by_content, None)
    if syntax and not re.match(_GRAPHML, start):
        return RdfFile(path, syntax, options.skip_invalid)
    return Facts(_reader(path, start)(path, options))


def importer(path: Path) -> Reader:
    """The reader of a file that isn't RDF."""
    read = _reader(path, next(read_blocks(path), b""))
    return lambda path, *, skip_invalid=False: read(path, Options(skip_invalid, quiet=True))


def _reader(path: Path, start: bytes) -> Read:
    extension = uncompressed(path).suffix.lower()
    by_content = (read for opening, read in _READERS.items() if re.match(opening, start))
    if read := next(by_content, _BY_EXTENSION.get(extension)):
        return read
    if re.match(rb"[\s\[]*\{", start):
        raise InputError(f"{path} is JSON, but not JSON-LD, OBO Graphs, or nodes and edges.")
    # Hetionet's edges have this extension, and are a table with a header.
    headings = start[:500].partition(b"\n")[0].decode(errors="replace").strip().split("\t")
    return (
        lines.read_sif if extension == ".sif" and not is_header(headings) else tabular.read_tables
    )
