"""Add sources to a store and take them out, keeping its records true."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

import pyoxigraph as ox

from kgsparql import progress
from kgsparql.concepts.vocabulary import SOURCE
from kgsparql.errors import InputError
from kgsparql.graph import source_list, store_folder
from kgsparql.graph.queries import shipped_queries
from kgsparql.graph.source_list import RECORDS, Source, count_triples, graph_term, graph_text
from kgsparql.graph.store import Draft, MemoryStore, writing
from kgsparql.sources.joins import JOINS, Joins, Part

# Worked out from the sources, and themselves none.
_DERIVED = {RECORDS.value, JOINS.value}


class Content(Protocol):
    """Statements on their way into a store."""

    def graph_names(self) -> set[str]:
        """The IRIs of the graphs that it names itself."""

    def add_to(self, store: ox.Store, graph: ox.NamedNode) -> None:
        """Add its quads, and its triples in ``graph``."""


@dataclass(frozen=True)
class Upload:
    """A source's description and statements, ready to be added."""

    source: Source
    contents: Sequence[Content]


def source_iri(name: str) -> str:
    """The IRI of a source, which is also the named graph of its triples."""
    try:
        return SOURCE + quote(name, safe="")
    except UnicodeError:
        raise InputError(f"The name {name!r} isn't valid UTF-8. Rename the file.") from None


def held_sources(store: ox.Store) -> list[Source]:
    """A store's recorded sources, then each graph that some other program put there."""
    backend = MemoryStore(store, "the store")
    sources = source_list.recorded_sources(backend)
    known = {*_DERIVED, *(graph for source in sources for graph in source.graphs)}
    others = set(map(graph_text, store.named_graphs())) - known
    others -= source_list.prediction_graphs(backend, others)
    return [*sources, *(Source(graph, graph, graphs=(graph,)) for graph in sorted(others))]


def evidence_parts(store: ox.Store, sources: Collection[Source]) -> list[Part]:
    """The sources whose concepts are joined. Other programs' graphs are many, and count as one."""
    graphs = {graph for source in sources for graph in source.graphs}
    predictions = source_list.prediction_graphs(MemoryStore(store, "the store"), graphs)
    held: dict[tuple[str, bool], list[Source]] = defaultdict(list)
    for source in sources:
        held[source.name if source.origins else "", bool(source.licence)].append(source)
    parts = []
    for (name, fetched), group in held.items():
        own = [graph_term(g) for source in group for g in source.graphs if g not in predictions]
        if own:
            triples = sum(source.triples or 0 for source in group) or count_triples(store, own)
            parts.append(Part(name, store, own, fetched, triples))
    return parts


class Change:
    """One all-or-nothing change to a store. ``sources`` is what it holds so far, by name."""

    def __init__(self, draft: Draft, folder: Path) -> None:
        self._draft, self._folder = draft, folder
        self.sources = {source.name: source for source in held_sources(draft.store)}
        self._moved = 0
        self._added: set[str] = set()
        self.runs = self._stored_runs()
        """The graphs that hold stored runs. No source's coming or going changes them."""

    def _stored_runs(self) -> set[str]:
        backend = MemoryStore(self._draft.store, "the store")
        rows = backend.select(shipped_queries()["run-graphs"].bind())
        return set(rows["run"][rows["run"] == rows["graph"]])

    def remove(self, names: Collection[str]) -> None:
        """Take out sources, with all their graphs. Call it at most once, and before ``add``."""
        gone = [self.sources.pop(name) for name in names]
        claimed = {graph for source in gone for graph in source.graphs}
        if runs := claimed & self.runs:
            progress.log.info(
                f"The stored run {min(runs)} stays in the store. `kgsparql runs delete` deletes it."
            )
        graphs = set(map(graph_term, claimed - runs))
        if not graphs:
            return
        size = sum(
            source.triples or count_triples(self._draft.store, set(map(graph_term, source.graphs)))
            for source in gone
        )
        self._moved += size
        # Oxigraph's remove_graph is one transaction, which takes a kilobyte of memory a quad.
        if self._size() < 2 * size:
            self._keep_only(set(self._draft.store.named_graphs()) - graphs)
            return
        with progress.bar("Removing", size, " quads") as bar:
            for graph in graphs:
                for quad in self._draft.store.quads_for_pattern(None, None, None, graph):
                    self._draft.store.remove(quad)
                    bar.update()
                self._draft.store.remove_graph(graph)

    def _keep_only(self, graphs: Collection[source_list.GraphName]) -> None:
        original = store_folder.read_only(self._folder)
        self._draft.store.clear()
        names: list[source_list.GraphName | ox.DefaultGraph] = [ox.DefaultGraph(), *graphs]
        self._draft.store.bulk_extend(
            quad for graph in names for quad in original.quads_for_pattern(None, None, None, graph)
        )

    def _size(self) -> int:
        return sum(source.triples or 0 for source in self.sources.values())

    def add(self, upload: Upload) -> Source:
        """Add a source. Where it names a graph that is there already, the two share it."""
        source, before = upload.source, self._graphs()
        shared = before & {source.iri}
        for content in upload.contents:
            if before:
                shared |= before & content.graph_names()
            with self._unchanged(shared & self.runs):
                content.add_to(self._draft.store, ox.NamedNode(source.iri))
        graphs = sorted(self._graphs() - before | shared)
        triples = count_triples(self._draft.store, [graph_term(graph) for graph in graphs])
        if not triples:
            raise InputError(f"{source.name} holds no statements, so nothing was changed.")
        for other in self.sources.values():
            if common := shared.intersection(other.graphs) - self.runs:
                progress.log.warning(
                    f"{source.name} shares the graph {min(common)} with the source {other.name}, "
                    "and both are kept. If it is a new version of that source, remove the old one."
                )
        self._moved += triples
        self._added.add(source.name)
        self.sources[source.name] = replace(source, graphs=tuple(graphs), triples=triples)
        return self.sources[source.name]

    @contextmanager
    def _unchanged(self, graphs: Collection[str]) -> Iterator[None]:
        store, names = self._draft.store, list(map(graph_term, graphs))
        quads = [quad for name in names for quad in store.quads_for_pattern(None, None, None, name)]
        yield
        for name in names:
            store.remove_graph(name)
        store.extend(quads)

    def _rejoin(self) -> None:
        store = self._draft.store
        if any(not source.licence for source in self.sources.values()):
            parts = evidence_parts(store, self.sources.values())
            joins = Joins(parts)
            store.bulk_extend(joins.quads())
            joins.report([p for p in parts if p.name in self._added and not p.fetched])

    def _graphs(self) -> set[str]:
        return set(map(graph_text, self._draft.store.named_graphs())) - _DERIVED

    def _finish(self) -> None:
        ours = [source for source in self.sources.values() if source.origins]
        claimed = {graph for source in ours for graph in source.graphs}
        # Another program's graph needs a record only once a source of ours shares it.
        theirs = [s for s in self.sources.values() if not s.origins and s.iri in claimed]
        source_list.record(self._draft.store, [*ours, *theirs])
        self._draft.store.remove_graph(JOINS)
        self._draft.store.flush()
        with ThreadPoolExecutor(1) as beside:
            # Compaction rewrites the whole store, which a small change doesn't repay.
            is_large = self._moved * 10 > self._size()
            compaction = beside.submit(self._draft.store.optimize) if is_large else None
            self._rejoin()
        if compaction:
            compaction.result()


@contextmanager
def changing(folder: Path) -> Iterator[Change]:
    """Change the store in a folder, or create it."""
    with writing(folder) as draft:
        change = Change(draft, folder)
        yield change
        change._finish()
