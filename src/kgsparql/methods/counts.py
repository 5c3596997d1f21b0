"""The paper's features: a direct-path flag, and the intermediates of each type and group."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kgsparql.concepts.semantic_types import group_of
from kgsparql.graph.neighbourhoods import Neighbourhoods

_PAIRS_AT_ONCE = 20_000
# Up to here, multiplying matrices for a whole grid is cheaper than going pair by pair.
_GRID_CELLS_PER_PAIR = 20


@cache
def columns_of(types: tuple[str, ...]) -> tuple[str, ...]:
    """The features in which a concept of these types counts."""
    group = group_of(types)
    return types if group is None else (*types, group)


class Paths:
    """The direct and two-step paths between drugs and diseases."""

    def __init__(self, subgraph: Neighbourhoods) -> None:
        self._subgraph = subgraph
        self._open = sparse.diags_array(~subgraph.neighbours.isin(subgraph.blocked), dtype=np.int32)

    def _steps(self, concepts: Sequence[str]) -> sparse.csr_array:
        return self._subgraph.adjacency(concepts) @ self._open

    def _membership(self) -> tuple[list[str], sparse.csc_array]:
        """A column for each feature, with a 1 for each neighbour that counts in it."""
        counted = [columns_of(self._subgraph.types.get(n, ())) for n in self._subgraph.neighbours]
        features = np.array([name for names in counted for name in names], dtype=object)
        codes, names = pd.factorize(features, sort=True)
        rows = np.repeat(np.arange(len(counted)), [len(names) for names in counted])
        shape = (len(counted), len(names))
        return list(names), sparse.csc_array((np.ones(len(rows), np.int32), (rows, codes)), shape)

    def _reaches(self, starts: Sequence[str], ends: Sequence[str]) -> sparse.csr_array:
        position = self._subgraph.neighbours.get_indexer(pd.Index(ends, dtype=object))
        (present,) = np.nonzero(position >= 0)
        shape = (len(self._subgraph.neighbours), len(ends))
        pick = sparse.csr_array((np.ones(len(present)), (position[present], present)), shape)
        return self._subgraph.adjacency(starts) @ pick

    def _direct(self, drugs: Sequence[str], diseases: Sequence[str]) -> sparse.csr_array:
        # Either side will do: a disease widened to its subtypes has edges that the drug lacks.
        return (self._reaches(diseases, drugs) + self._reaches(drugs, diseases).T).sign().tocsr()

    def direct(self, drugs: Sequence[str], diseases: Sequence[str]) -> NDArray[np.bool_]:
        """Whether an edge joins them, with a row per disease and a column per drug."""
        return np.asarray(self._direct(drugs, diseases).toarray() > 0)

    def intermediates(self, drugs: Sequence[str], diseases: Sequence[str]) -> NDArray[np.int32]:
        """How many concepts lie between them, with a row per disease and a column per drug."""
        return np.asarray((self._steps(diseases) @ self._steps(drugs).T).toarray())

    def between(self, drugs: Sequence[str], diseases: Sequence[str]) -> sparse.csr_array:
        """A row for each aligned pair, with a 1 for each of its intermediates."""
        blocks = [
            self._steps(drugs[start : start + _PAIRS_AT_ONCE]).multiply(
                self._steps(diseases[start : start + _PAIRS_AT_ONCE])
            )
            for start in range(0, max(len(drugs), 1), _PAIRS_AT_ONCE)
        ]
        shared = sparse.vstack(blocks, format="csr")
        shared.eliminate_zeros()
        return shared

    def grids(
        self, drugs: Sequence[str], diseases: Sequence[str]
    ) -> Iterator[tuple[str, NDArray[np.int32]]]:
        """Each type and group with its counts, a row per disease and a column per drug."""
        names, membership = self._membership()
        from_diseases, from_drugs = self._steps(diseases).tocsc(), self._steps(drugs).tocsc()
        for feature, name in enumerate(names):
            members = membership.indices[
                membership.indptr[feature] : membership.indptr[feature + 1]
            ]
            yield name, (from_diseases[:, members].tocsr() @ from_drugs[:, members].T).toarray()

    def pair_counts(self, drugs: Sequence[str], diseases: Sequence[str]) -> pd.DataFrame:
        """The features of aligned pairs: ``direct``, then the types and groups that occur."""
        column, unique_drugs = pd.factorize(np.asarray(drugs, dtype=object))
        row, unique_diseases = pd.factorize(np.asarray(diseases, dtype=object))
        ends = list(unique_drugs), list(unique_diseases)
        counts: Iterable[tuple[str, NDArray[np.int32]]]
        if len(unique_drugs) * len(unique_diseases) <= _GRID_CELLS_PER_PAIR * len(drugs):
            counts = ((name, grid[row, column]) for name, grid in self.grids(*ends))
        else:
            names, membership = self._membership()
            counts = zip(
                names, (self.between(drugs, diseases) @ membership).toarray().T, strict=True
            )
        direct = np.asarray(self._direct(*ends)[row, column] if len(row) else [], dtype=np.int32)
        return pd.DataFrame({"direct": direct} | {name: n for name, n in counts if n.any()})

    def untyped(self, drugs: Sequence[str], diseases: Sequence[str]) -> list[str]:
        """The concepts without a type that lie between any of the aligned pairs."""
        bare = np.flatnonzero([n not in self._subgraph.types for n in self._subgraph.neighbours])
        edges = self._subgraph.edges
        edges = edges[np.isin(edges["neighbour"].cat.codes, bare)]
        only_bare = Paths(Neighbourhoods(edges, {}, blocked=self._subgraph.blocked))
        # Most pairs have an end without any such neighbour.
        ends = pd.DataFrame({"drug": drugs, "disease": diseases}, dtype=object)
        ends = ends[ends.isin(edges["concept"].unique().tolist()).all(axis=1)]
        used = np.unique(only_bare.between(ends["drug"].tolist(), ends["disease"].tolist()).indices)
        return list(self._subgraph.neighbours[used])


def pair_counts(
    subgraph: Neighbourhoods, drugs: Sequence[str], diseases: Sequence[str]
) -> pd.DataFrame:
    """The paper's features for aligned pairs. Columns that would be all zero are left out."""
    return Paths(subgraph).pair_counts(list(drugs), list(diseases))
