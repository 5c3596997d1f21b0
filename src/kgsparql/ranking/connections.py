"""How the graph ties a pool's drugs to a disease, whatever the method makes of that."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kgsparql.graph.neighbourhoods import Neighbourhoods, Role


def _steps(subgraph: Neighbourhoods, ends: Sequence[str], to: dict[str, int]) -> sparse.csr_array:
    """A row for each end, with a 1 in the column that ``to`` gives each of its neighbours."""
    column = np.array([to.get(iri, -1) for iri in subgraph.neighbours.tolist()], dtype=np.intp)
    (kept,) = np.nonzero(column >= 0)
    shape = len(column), len(to)
    pick = sparse.csr_array((np.ones(len(kept), np.int32), (kept, column[kept])), shape)
    return subgraph.adjacency(ends) @ pick


class Connections:
    """The drugs' side is read once, so that a disease costs only as much as its own edges."""

    def __init__(self, around_drugs: Neighbourhoods, drugs: Sequence[str]) -> None:
        self._drugs = {iri: column for column, iri in enumerate(drugs)}
        usable = (
            iri for iri in around_drugs.neighbours.tolist() if iri not in around_drugs.blocked
        )
        self._between = {iri: row for row, iri in enumerate(usable)}
        self._to_drugs = _steps(around_drugs, drugs, self._between).T.tocsr()

    def intermediates(self, subgraph: Neighbourhoods, diseases: Sequence[str]) -> NDArray[np.int32]:
        """How many concepts lie between them, with a row per disease and a column per drug."""
        return np.asarray((_steps(subgraph, diseases, self._between) @ self._to_drugs).toarray())

    def direct(
        self, subgraph: Neighbourhoods, diseases: Sequence[str], *roles: Role
    ) -> NDArray[np.bool_]:
        """Whether an edge joins them, in one of these roles if any are given."""
        if roles:
            subgraph = Neighbourhoods(subgraph.edges[subgraph.has_role(*roles)], {})
        return np.asarray(_steps(subgraph, diseases, self._drugs).toarray() > 0)

    def treats(self, subgraph: Neighbourhoods, diseases: Sequence[str]) -> NDArray[np.bool_]:
        """Whether the graph itself says that the drug treats the disease."""
        rows = {iri: row for row, iri in enumerate(diseases)}
        found = np.zeros((len(diseases), len(self._drugs)), dtype=bool)
        for disease, drug in subgraph.treatments:
            if disease in rows and drug in self._drugs:
                found[rows[disease], self._drugs[drug]] = True
        return found

    def unknown_predicates(self, subgraph: Neighbourhoods, diseases: Sequence[str]) -> list[str]:
        """The predicates with no role among the edges that join a drug to one of the diseases."""
        edges = subgraph.edges
        joining = edges["concept"].isin(diseases) & edges["neighbour"].isin(self._drugs.keys())
        return sorted(set(pd.unique(edges["predicate"][joining])) - subgraph.roles.keys())
