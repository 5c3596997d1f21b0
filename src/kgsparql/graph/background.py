"""The network of genes and processes: the same for every question, so it is built once."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kgsparql.errors import LimitError
from kgsparql.files import FileCache
from kgsparql.graph import columns, edges, provenance
from kgsparql.graph.neighbourhoods import ANSWER_ROLES, EDGE_COLUMNS, Background, Role, stacked
from kgsparql.graph.provenance import Record

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

# The budget at each endpoint: the rows that it may send about genes and processes.
MOST_ROWS = 1_500_000
SAMPLED_CONCEPTS = 200

_CACHE = FileCache("networks", ".npz")
_LEFT_OUT = (*ANSWER_ROLES, Role.NEGATED, Role.HIERARCHY)
_TEXTS = [name for name in EDGE_COLUMNS if name != "outgoing"]


def of(graph: "KnowledgeGraph", *, refresh: bool) -> Background:
    """The graph's network, from the cache if it is there."""
    key = graph.version
    if key and not refresh and (cached := _CACHE.get(key, _load)):
        provenance.include(cached[1])
        return cached[0]
    with provenance.recording() as record:
        network = _build(graph)
    if key and key == graph.version:
        _CACHE.put(key, partial(_save, network, record))
    return network


def _build(graph: "KnowledgeGraph") -> Background:
    """Every edge between two genes, or a gene and a process, in a fixed order."""
    if not any(member.part.network for member in graph.runner.members):
        return _without("No member of the graph holds a network of genes.")
    try:
        genes = graph.of_kind("gene", network=True)
        processes = graph.of_kind("process", network=True) if genes else set()
        rows = _outgoing(graph, sorted(genes | processes))
    except LimitError as error:
        return _without(f"The network of genes is too large to fetch. {error}")
    if not genes:
        return _without("The graph types no concept as a gene or a protein.")

    roles = graph.roles(rows["predicate"].cat.categories)
    rows = rows[columns.where(rows["predicate"], lambda p: roles.get(p) not in _LEFT_OUT)]
    from_gene, to_gene = (rows[end].isin(genes) for end in ("concept", "neighbour"))
    forward = rows[from_gene & (to_gene | rows["neighbour"].isin(processes))]
    turned = {"concept": "neighbour", "neighbour": "concept"}
    backward = rows[~from_gene & to_gene].rename(columns=turned).assign(outgoing=False)
    table = stacked(forward, backward[EDGE_COLUMNS]).sort_values(EDGE_COLUMNS, ignore_index=True)
    linked = processes.intersection(table["neighbour"].cat.categories)
    absence = "" if len(table) else "The graph links no gene to another gene or to a process."
    return Background(table, _index(sorted(genes)), _index(sorted(linked)), absence)


def _outgoing(graph: "KnowledgeGraph", concepts: list[str]) -> pd.DataFrame:
    def within(budget: int, some: list[str]) -> pd.DataFrame:
        return edges.edges_of(partial(graph.runner.network_rows, budget=budget), graph.lens, some)

    try:
        stride = len(concepts) // SAMPLED_CONCEPTS
        if stride > 1 and any(member.host for member in graph.members):
            # A sample spares a public server most of a fetch that is far past the budget.
            within(3 * MOST_ROWS // stride, concepts[::stride])
        return within(MOST_ROWS, concepts)
    except LimitError as error:
        raise LimitError(f"{error} An endpoint is asked for at most {MOST_ROWS:,}.") from None


def _index(texts: list[str]) -> "pd.Index[str]":
    return pd.Index(texts, dtype=object)


def _without(absence: str) -> Background:
    empty = columns.categorical(pd.DataFrame(columns=EDGE_COLUMNS))
    return Background(stacked(empty), _index([]), _index([]), absence)


def _save(network: Background, record: Record, file: Path) -> None:
    """Write the network as arrays, whose checksums the archive keeps."""
    table = network.edges
    texts = {name: table[name].cat.categories.tolist() for name in _TEXTS}
    header = [texts, network.genes.tolist(), network.processes.tolist(), network.absence]
    np.savez(
        file,
        header=np.frombuffer(json.dumps([*header, record.to_json()]).encode(), dtype=np.uint8),
        codes=np.array([table[name].cat.codes for name in _TEXTS], dtype=np.int32),
        outgoing=table["outgoing"].to_numpy(dtype=bool),
    )


def _load(file: Path) -> tuple[Background, Record]:
    with np.load(file) as arrays:
        texts, genes, processes, absence, record = json.loads(arrays["header"].tobytes())
        table = {
            name: pd.Categorical.from_codes(codes, _index(texts[name]))
            for name, codes in zip(_TEXTS, arrays["codes"], strict=True)
        }
        rows = pd.DataFrame(table).assign(outgoing=arrays["outgoing"])[EDGE_COLUMNS]
    return Background(rows, _index(genes), _index(processes), absence), Record.from_json(record)
