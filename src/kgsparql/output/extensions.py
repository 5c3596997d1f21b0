"""Which extensions each kind of result can be written under."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, check_folder

Kind = Literal["table", "ranking", "explanation", "evaluation", "run"]

STREAMED = (".csv", ".tsv", ".parquet")
TABLES = (*STREAMED, ".json")
RDF = (".ttl", ".trig", ".nt", ".nq", ".jsonld")
NANOPUBLICATIONS = ".nanopub.trig"
KGX = ".kgx"
WORKBOOK = ".xlsx"

_RANKING = (*TABLES, WORKBOOK, *RDF, NANOPUBLICATIONS, KGX, ".html")
_BY_KIND: dict[Kind, tuple[str, ...]] = {
    "table": TABLES,
    "ranking": _RANKING,
    "explanation": (*_RANKING, ".svg"),
    "evaluation": (*TABLES, ".html", ".svg", ".png"),
    "run": RDF,
}


def extension(path: StrPath) -> str:
    """The part of a file's name that picks its format, in lower case."""
    name = Path(path).name.lower()
    return NANOPUBLICATIONS if name.endswith(NANOPUBLICATIONS) else Path(name).suffix


def check_path(path: StrPath, kind: Kind) -> str:
    """Refuse a path to which this kind of result can't be written; else give its extension."""
    target, found = Path(path).resolve(), extension(path)
    if found not in _BY_KIND[kind]:
        raise UsageError(
            f"Can't write this {kind} as {path}. End the name with one of: "
            f"{' '.join(_BY_KIND[kind])}"
        )
    if found == ".parquet" and find_spec("pyarrow") is None:
        raise UsageError(f"Writing {path} needs pyarrow: run `pip install pyarrow`, or use .csv.")
    check_folder(path)
    if not os.access(target.parent, os.W_OK):
        raise InputError(
            f"Can't write {path}: {target.parent} is read-only. Choose another folder."
        )
    if target.exists() and not (target.is_dir() if found == KGX else target.is_file()):
        wanted = "folder" if found == KGX else "file"
        raise InputError(
            f"Can't write {path}: it exists, and isn't a {wanted}. Choose another name."
        )
    return found


def needs_evidence(path: StrPath) -> bool:
    """Whether this format shows the paths and precedents behind each score."""
    return extension(path) not in (*STREAMED, KGX)
