"""Graphs whose nodes and edges are records with fields: KGX's JSON and its kin, and GraphML."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import ijson

from kgsparql.errors import InputError
from kgsparql.sources.blocks import MAX_LINE_BYTES, as_file, read_blocks
from kgsparql.sources.facts import Fact
from kgsparql.sources.guards import shallow_json, sound_xml
from kgsparql.sources.importers.cells import Concepts
from kgsparql.sources.importers.plans import Plan
from kgsparql.sources.importers.tabular import cell_text, report_unread
from kgsparql.sources.options import Options
from kgsparql.sources.rows import Said, converted
from kgsparql.tables import problem

_MAX_LAYOUTS = 1024
_ENDS = {"subject", "object", "source", "target", "from", "to", "head", "tail"}


class _Records:
    """Reads records as the rows of a table, whose header is each one's own fields."""

    def __init__(self, path: Path, options: Options, *, whole: bool) -> None:
        self._path, self._options = path, options
        self._concepts = Concepts(options.prefix, document=path.stem if whole else "")
        self._plans: dict[tuple[str, ...], Plan] = {}
        self._unread: dict[str, None] = {}

    def facts(self, records: Iterable[tuple[int, Any]], unit: str) -> Iterator[Fact]:
        skip = self._options.skip_invalid
        yield from converted(self._path, records, self._convert, skip_invalid=skip, unit=unit)
        report_unread(str(self._path), self._unread)

    def _convert(self, record: object) -> Iterable[Said]:
        if isinstance(record, bytes):
            try:
                record = json.loads(record)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"this isn't JSON ({getattr(error, 'msg', error)})") from error
        if not isinstance(record, dict):
            raise ValueError("this isn't a JSON object")
        fields = _flat(record)
        header, row = tuple(fields), list(map(cell_text, fields.values()))
        if header not in self._plans:
            if len(self._plans) == _MAX_LAYOUTS:
                self._plans.clear()
            self._plans[header] = Plan(
                str(self._path), header, [row], self._concepts, self._options
            )
            self._unread |= dict.fromkeys(self._plans[header].unread[:_MAX_LAYOUTS])
        return self._plans[header].convert(row)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    fields = dict(record["data"] if isinstance(record.get("data"), dict) else record)  # Cytoscape
    # An edge that lacks an end must not pass for a node.
    if "subject" in fields or "object" in fields or "predicate" in fields:
        fields = dict.fromkeys(["subject", "predicate", "object"]) | fields
    qualifiers = fields.get("qualifiers")
    for item in qualifiers if isinstance(qualifiers, list) else ():
        if isinstance(item, dict):  # as TRAPI lists them
            fields[str(item.get("qualifier_type_id"))] = item.get("qualifier_value")
    return fields


def read_json_lines(path: Path, options: Options) -> Iterator[Fact]:
    """The facts of KGX nodes or edges, one JSON object a line."""
    return _Records(path, options, whole=False).facts(_lines(path), "line")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    lines = iter(partial(as_file(read_blocks(path)).readline, MAX_LINE_BYTES), b"")
    for number, line in enumerate(lines, 1):
        if len(line) == MAX_LINE_BYTES:
            raise problem(str(path), number, "the line is over 16 MiB. Give each record its own.")
        if line.strip():
            yield number, line


def json_items(path: Path, place: str) -> Iterator[Any]:
    """The items of the list at a dotted place in a JSON document."""
    stream = as_file(shallow_json(path, read_blocks(path)))
    yield from ijson.items(stream, f"{place}.item".removeprefix("."))


def read_json(path: Path, options: Options) -> Iterator[Fact]:
    """One document of nodes and edges, as KGX, NetworkX or Cytoscape write it, or a bare list."""
    start = next(read_blocks(path)).lstrip()
    places = ["nodes", "edges", "links"]
    if b'"elements"' in start:
        places += ["elements.nodes", "elements.edges"]
    records = chain.from_iterable(
        json_items(path, place) for place in ([""] if start.startswith(b"[") else places)
    )
    try:
        yield from _Records(path, options, whole=True).facts(enumerate(records, 1), "record")
    except (ijson.JSONError, UnicodeError, ArithmeticError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} isn't valid JSON ({cause}). Export it again.") from None


def read_graphml(path: Path, options: Options) -> Iterator[Fact]:
    """The nodes and edges of GraphML, with their attributes."""
    import networkx as nx

    try:
        with warnings.catch_warnings(action="ignore"):  # about attributes without a type
            graph = nx.read_graphml(as_file(_prepared(path)), force_multigraph=True)
    except InputError:
        raise
    except Exception as error:  # NetworkX lets any exception out of a broken file
        raise InputError(f"{path} isn't valid GraphML ({error!r:.200}). Export it again.") from None
    node_default, edge_default = (
        graph.graph.get(f"{kind}_default", {}) for kind in ("node", "edge")
    )
    nodes = (_node(node, node_default | data) for node, data in graph.nodes(data=True))
    edges = (_edge(one, other, edge_default | data) for one, other, data in graph.edges(data=True))
    records = enumerate(chain(nodes, edges), 1)
    return _Records(path, options, whole=True).facts(records, "record")


def _prepared(path: Path) -> Iterator[bytes]:
    whole = b"".join(sound_xml(path, read_blocks(path)))
    # NetworkX reads the first graph alone, apart from the groups that yEd makes.
    if len(re.findall(rb"<graph[\s>]", whole)) > 1 + whole.count(b'foldertype="group"'):
        raise InputError(f"{path} holds several graphs. Export each as a file of its own.")
    # It also forgets which end of an undirected edge came first, and "inhibits" needs that.
    text = re.sub(rb"""\s(?:edgedefault|directed)\s*=\s*["']\w+["']""", b"", whole)
    yield re.sub(rb"<graph(?=[\s>])", b'<graph edgedefault="directed"', text)


def _node(node: str, data: Mapping[str, object]) -> dict[str, object]:
    # Cytoscape's and igraph's own ids are row numbers, and their "name" may be the identifier.
    return {"id": node} | {"curie" if key == "id" else key: data[key] for key in data}


def _edge(one: str, other: str, data: Mapping[str, object]) -> dict[str, object]:
    fields = {key: value for key, value in data.items() if key not in _ENDS}
    return {"start_id": one, "end_id": other} | fields
