"""Graphs in JSON: KGX's JSON Lines, and ontologies as OBO Graphs."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ijson

from kgsparql.errors import InputError
from kgsparql.sources.blocks import MAX_LINE_BYTES, as_file, read_blocks
from kgsparql.sources.facts import NAME, PARENT, SYNONYM, Fact, concept, negation, predicate, xref
from kgsparql.sources.guards import shallow_json
from kgsparql.sources.importers import EDGES, NODES
from kgsparql.sources.rows import converted
from kgsparql.tables import problem


def read_json_lines(path: Path, *, skip_invalid: bool = False) -> Iterator[Fact]:
    """The facts of KGX nodes or edges, one JSON object a line."""
    return converted(path, _lines(path), _record, skip_invalid=skip_invalid)


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    lines = iter(partial(as_file(read_blocks(path)).readline, MAX_LINE_BYTES), b"")
    for number, line in enumerate(lines, 1):
        if len(line) == MAX_LINE_BYTES:
            raise problem(str(path), number, "the line is over 16 MiB. Give each record its own.")
        if line.strip():
            yield number, line


def _record(line: bytes) -> Iterator[Fact]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"this isn't JSON ({getattr(error, 'msg', error)})") from error
    if not isinstance(record, dict):
        raise ValueError("this isn't a JSON object")
    kind = EDGES[0] if "subject" in record or "object" in record else NODES
    values = list(record.values())
    row = {column: _cell(values[at]) for column, at in kind.positions(list(record)).items()}
    yield from kind.convert({**kind.blank, **row})


def _cell(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise ValueError("a field holds an object where text belongs")
    return _text("|".join(str(item) for item in items if item is not None))


def _text(value: str) -> str:
    # Encoding raises a ValueError at half a surrogate pair, which JSON allows and RDF doesn't.
    return value.strip().encode().decode()


def read_obo_graphs(path: Path, *, skip_invalid: bool = False) -> Iterator[Fact]:
    """The terms in use and their edges. A document has no lines to skip."""
    negations: dict[str, str] = {}
    try:
        for node in _items(path, "nodes"):
            yield from _term(node)
            # As in the NCI Thesaurus's Disease_Excludes_Finding.
            if node.get("type") == "PROPERTY" and "_excludes_" in node.get("lbl", "").lower():
                negations[node["id"]] = negation(predicate(node["lbl"].replace("Excludes", "has")))
        for edge in _items(path, "edges"):
            verb = PARENT if edge["pred"] == "is_a" else negations.get(edge["pred"], edge["pred"])
            ends = edge["sub"], edge["obj"]
            # Other bare words, such as subPropertyOf, are schema.
            if ":" in verb and not any(end.startswith("_:") for end in ends):
                yield concept(ends[0]), predicate(verb), concept(ends[1])
    except InputError:
        raise
    except (ijson.JSONError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path} isn't valid OBO Graphs JSON ({cause}). Export it again."
        ) from None


def _items(path: Path, kind: str) -> Iterator[Any]:
    yield from ijson.items(
        as_file(shallow_json(path, read_blocks(path))), f"graphs.item.{kind}.item"
    )


def _term(node: Any) -> Iterator[Fact]:
    meta = node.get("meta") or {}
    if meta.get("deprecated") or node["id"].startswith("_:"):
        return
    iri = concept(node["id"])
    if node.get("lbl"):
        yield iri, NAME, _text(node["lbl"])
    for synonym in meta.get("synonyms", ()):
        if synonym.get("pred") == "hasExactSynonym" and synonym.get("val"):
            yield iri, SYNONYM, _text(synonym["val"])
    for other in meta.get("xrefs", ()):
        yield from xref(iri, _text(other.get("val", "")))
