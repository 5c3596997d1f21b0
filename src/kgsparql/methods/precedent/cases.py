"""What is fixed at training: the reference set's outcomes, and the neighbours of its members."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.matrices import (
    Floats,
    Matrix,
    indicator,
    indicator_from_state,
    indicator_state,
    ordered,
)
from kgsparql.methods.precedent.adjacency import Adjacency
from kgsparql.methods.scorer import State
from kgsparql.methods.similarity import Similarity

# An end's edges are told apart by the commonest predicates; all others count as one.
PREDICATES = 4
DRUG_NEIGHBOURS = 40
DISEASE_NEIGHBOURS = 200
_NAMES = ("concepts", "drugs", "diseases", "drug_predicates", "disease_predicates")
_COUNTS = ("degrees", "sizes", "failures")


def disease_views(adjacency: Adjacency, diseases: Sequence[str]) -> list[Matrix]:
    """A disease is seen through its lineage, through that and its neighbours, and by its name."""
    lineage = adjacency.lineage(diseases)
    return [
        lineage,
        ordered((lineage + adjacency.neighbours(diseases)).sign()),
        adjacency.words(diseases),
    ]


@dataclass(frozen=True, eq=False)
class Cases:
    """``approved`` and ``terminated`` have a row per disease and a column per drug.

    ``degrees`` counts the reference set's drugs and diseases next to each of the ``concepts``.
    ``sizes`` counts each disease's pairs, and ``failures`` is the share of them that terminated.
    """

    concepts: "pd.Index[str]"
    drugs: "pd.Index[str]"
    diseases: "pd.Index[str]"
    drug_predicates: "pd.Index[str]"
    disease_predicates: "pd.Index[str]"
    approved: Matrix
    terminated: Matrix
    degrees: Floats
    sizes: Floats
    failures: Floats
    similar_drugs: Similarity
    similar_diseases: Similarity

    @classmethod
    def of(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> Self:
        """From pairs with the columns ``drug``, ``disease`` and ``approved``."""
        drugs, diseases = (sorted(set(pairs[end])) for end in ("drug", "disease"))
        adjacency = Adjacency(subgraph, drugs, diseases, pd.Index([], dtype=str))
        predicates = adjacency.commonest_predicates(drugs, PREDICATES)

        def outcomes(rows: pd.DataFrame) -> Matrix:
            places = pd.Index(diseases).get_indexer(pd.Index(rows["disease"]))
            columns = pd.Index(drugs).get_indexer(pd.Index(rows["drug"]))
            return indicator(places, columns, (len(diseases), len(drugs)))

        approved = outcomes(pairs[pairs["approved"].astype(bool)])
        sizes = outcomes(pairs).sum(axis=1)
        # Without any names, the last view would only water the others down.
        views = [view for view in disease_views(adjacency, diseases) if view.nnz]
        return cls(
            concepts=adjacency.concepts,
            drugs=pd.Index(drugs),
            diseases=pd.Index(diseases),
            drug_predicates=pd.Index(predicates),
            disease_predicates=pd.Index(adjacency.commonest_predicates(diseases, PREDICATES)),
            approved=approved,
            terminated=ordered(outcomes(pairs) - approved),
            degrees=adjacency.neighbours([*drugs, *diseases]).sum(axis=0),
            sizes=sizes,
            failures=1 - approved.sum(axis=1) / sizes,
            similar_drugs=Similarity(adjacency.by_predicate(drugs, predicates), DRUG_NEIGHBOURS),
            similar_diseases=Similarity(views, DISEASE_NEIGHBOURS),
        )

    def state(self) -> State:
        """Names, indicator and counts; every weight follows from them."""
        return {
            **{name: getattr(self, name).tolist() for name in _NAMES},
            "approved": indicator_state(self.approved),
            "terminated": indicator_state(self.terminated),
            **{name: getattr(self, name) for name in _COUNTS},
            "drug_views": [indicator_state(view) for view in self.similar_drugs.views],
            "disease_views": [indicator_state(view) for view in self.similar_diseases.views],
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`. Raises ValueError where the parts don't fit together."""
        concepts, drugs, diseases, predicates, disease_predicates = names = [
            pd.Index(state[name], dtype=str) for name in _NAMES
        ]
        degrees, sizes, failures = (np.asarray(state[n], dtype=np.float64) for n in _COUNTS)
        if not all(index.is_unique for index in names):
            raise ValueError("a concept is listed twice")
        for counts, owners in ((degrees, concepts), (sizes - 1, diseases), (failures, diseases)):
            if counts.shape != owners.shape or not (np.isfinite(counts) & (counts >= 0)).all():
                raise ValueError("the counts don't fit the concepts")
        of_drugs, of_diseases = len(state["drug_views"]), len(state["disease_views"])
        # The view by name is absent where the diseases had none, and in format 1.
        if of_drugs != len(predicates) + 1 or of_diseases not in (2, 3):
            raise ValueError("a view of the drugs or diseases is missing")

        def views(name: str, size: int) -> list[Matrix]:
            return [indicator_from_state(view, (size, len(concepts))) for view in state[name]]

        return cls(
            concepts=concepts,
            drugs=drugs,
            diseases=diseases,
            drug_predicates=predicates,
            disease_predicates=disease_predicates,
            approved=indicator_from_state(state["approved"], (len(diseases), len(drugs))),
            terminated=indicator_from_state(state["terminated"], (len(diseases), len(drugs))),
            degrees=degrees,
            sizes=sizes,
            failures=failures,
            similar_drugs=Similarity(views("drug_views", len(drugs)), DRUG_NEIGHBOURS),
            similar_diseases=Similarity(views("disease_views", len(diseases)), DISEASE_NEIGHBOURS),
        )
