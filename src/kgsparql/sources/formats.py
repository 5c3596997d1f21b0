"""Which reader a file needs."""

from pathlib import Path

import pyoxigraph as ox

from kgsparql.errors import InputError
from kgsparql.sources.changes import Content
from kgsparql.sources.rdf import RdfFile

_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
_SYNTAXES = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
}


def uncompressed(path: Path) -> Path:
    """The path without the extension of its compression."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def recognise(path: Path, *, skip_invalid: bool = False) -> Content:
    """The reader for a file."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Check the path.")
    syntax = _SYNTAXES.get(uncompressed(path).suffix.lower())
    if syntax is None:
        raise InputError(f"Can't tell the format of {path}. Name it {', '.join(_SYNTAXES)}.")
    return RdfFile(path, syntax, skip_invalid)
