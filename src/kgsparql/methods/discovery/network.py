"""The background network as matrices: how far a disease's genes reach, and by which path."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kgsparql.graph.neighbourhoods import Background, Neighbourhoods
from kgsparql.methods.discovery.reading import index
from kgsparql.methods.matrices import (
    Floats,
    Indices,
    Matrix,
    indicator,
    largest,
    ordered,
    row_sums,
    scaled,
    widened,
)
from kgsparql.methods.scorer import Edge
from kgsparql.methods.statements import Step, statements

# A process with more genes than this says nothing about any two of them.
LARGEST_PROCESS = 500
_GENES_FOR_PROCESSES = 100


@dataclass(frozen=True, eq=False)
class Reach:
    """A row per disease and a column per target, for each way from its genes to the target."""

    interactor: Floats
    second_interactor: Floats
    process: Floats


def network_concepts(background: Background | None) -> list[str]:
    """The genes and processes that have an edge."""
    if background is None:
        return []
    return [c for end in ("concept", "neighbour") for c in background.edges[end].cat.categories]


class Network:
    """Genes and processes in the columns of ``concepts``. Blocked ones have no edges.

    Each step is divided by the square root of the degree at either end, so that a hub passes on
    little, and a path through a process by its size.
    """

    def __init__(
        self, background: Background | None, concepts: "pd.Index[str]", is_open: Floats
    ) -> None:
        self._background, self.concepts, self.width = background, concepts, len(concepts)
        self._from = self._to = np.zeros(0, dtype=np.intp)
        to_process = np.zeros(0, dtype=bool)
        if background is not None:
            genes, others = (background.edges[end].cat for end in ("concept", "neighbour"))
            self._from = concepts.get_indexer(index(genes.categories))[genes.codes]
            self._to = concepts.get_indexer(index(others.categories))[others.codes]
            to_process = others.categories.isin(background.processes)[others.codes]

        def edges(mask: Indices) -> Matrix:
            found = indicator(self._from[mask], self._to[mask], (self.width, self.width))
            return scaled(found, rows=is_open, columns=is_open)

        interactions = edges(np.flatnonzero(~to_process))
        interactions = (interactions + interactions.T).sign()
        damping = 1 / np.sqrt(row_sums(interactions).clip(min=1))
        self.interactions = scaled(interactions, rows=damping, columns=damping)
        members = edges(np.flatnonzero(to_process))
        sizes = members.sum(axis=0).clip(min=1)
        members = scaled(members, columns=1.0 * (sizes <= LARGEST_PROCESS))
        self.members = scaled(members, rows=1 / np.sqrt(row_sums(members).clip(min=1)))
        self._per_member = 1 / sizes

    def processes(self, genes: Matrix) -> Matrix:
        """The processes of each disease's weightiest genes."""
        chosen = largest(widened(genes, self.width), _GENES_FOR_PROCESSES)
        return widened(ordered(chosen @ self.members), genes.shape[1])

    def toward(self, targets: Indices) -> "Approach":
        """What it takes to follow any disease's genes to these targets."""
        by_process = scaled(self.members[targets], columns=self._per_member)
        return Approach(self, targets, self.interactions[targets], by_process)

    @cached_property
    def _by_ends(self) -> tuple[Indices, Indices]:
        keys = self._key(self._from, self._to)
        order = np.argsort(keys, kind="stable")
        return keys[order], order

    def _key(self, one: Indices, other: Indices) -> Indices:
        return np.minimum(one, other).astype(np.intp) * self.width + np.maximum(one, other)

    def statements(self, steps: Iterable[Step]) -> dict[Step, tuple[Edge, ...]]:
        """The edges of each step between two of the network's concepts, in either direction."""
        wanted = list(set(steps))
        if not wanted or self._background is None:
            return {}
        keys, order = self._by_ends
        asked = self._key(*(self.concepts.get_indexer(index(e)) for e in zip(*wanted, strict=True)))
        spans = zip(np.searchsorted(keys, asked), np.searchsorted(keys, asked + 1), strict=True)
        rows = np.unique(np.concatenate([order[start:end] for start, end in spans]))
        both_ways = [*wanted, *((b, a) for a, b in wanted)]
        found = statements(Neighbourhoods(self._background.edges.iloc[rows], {}), both_ways)
        return {(a, b): (*found.get((a, b), ()), *found.get((b, a), ())) for a, b in wanted}


@dataclass(frozen=True, eq=False)
class Approach:
    """The last step of any path to the ``targets``, with a row for each of them."""

    network: Network
    targets: Indices
    by_interaction: Matrix
    by_process: Matrix

    def reach(self, genes: Matrix) -> Reach:
        """Diffuse from each row of genes. A path never comes back to the gene that it left."""
        seeds = widened(genes, self.network.width)
        at_target = seeds[:, self.targets].toarray()

        def arriving(start: Matrix, last: Matrix, returning: Floats | float) -> Floats:
            found = (start @ last.T).toarray() - at_target * returning
            return np.asarray(found * (found > 1e-12))

        interactions, members = self.network.interactions, self.network.members
        return Reach(
            arriving(seeds, self.by_interaction, 0),
            arriving(
                seeds @ interactions, self.by_interaction, row_sums(self.by_interaction.power(2))
            ),
            arriving(
                seeds @ members, self.by_process, row_sums(self.by_process * members[self.targets])
            ),
        )

    def best_paths(self, genes: Matrix, targets: Indices) -> list[tuple[int, ...]]:
        """For some targets, by position, the columns on the best path to one disease's genes.

        A shorter path comes before any longer one. A target that is one of the genes is its own.
        """
        seeds = widened(genes, self.network.width).toarray()[0]
        sources = np.flatnonzero(seeds)
        direct, nearest = _best(scaled(self.by_interaction[targets], columns=seeds))
        last = self.by_interaction[targets] + self.by_process[targets]
        first = self.network.interactions[sources] + self.network.members[sources]
        strength, source = _best(scaled(first, rows=seeds[sources]).T)
        longer, middle = _best(scaled(last, columns=strength))

        def path(row: int, target: int) -> tuple[int, ...]:
            if seeds[target]:
                return (target,)
            if direct[row]:
                return target, nearest[row]
            return (target, middle[row], sources[source[middle[row]]]) if longer[row] else ()

        return [path(row, target) for row, target in enumerate(self.targets[targets])]


def _best(matrix: Matrix) -> tuple[Floats, Indices]:
    """The largest entry of each row, and its column. A tie goes to the first column."""
    found = matrix.tocoo()
    order = np.lexsort((-found.col, found.data))
    values, columns = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[0], dtype=np.intp)
    # Where a row comes several times, the last assignment stands.
    values[found.row[order]], columns[found.row[order]] = found.data[order], found.col[order]
    return values, columns
