"""What is fixed at training: the reference set's pairs, and how its members are described."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from kgsparql.graph.neighbourhoods import words_of
from kgsparql.methods.discovery.descriptions import DiseaseDescription
from kgsparql.methods.discovery.network import Network
from kgsparql.methods.discovery.reading import Known, index
from kgsparql.methods.discovery.tailored import Tailored
from kgsparql.methods.matrices import (
    Floats,
    Indices,
    Matrix,
    indicator_from_state,
    indicator_state,
    row_sums,
    scaled,
    weights_from_state,
    weights_state,
)
from kgsparql.methods.scorer import State
from kgsparql.methods.similarity import Similarity

# The views in which diseases are compared, and each one's share in their overall likeness.
VIEWS = {
    "lineage": 0.18,
    "picture": 0.28,
    "name": 0.22,
    "sign_of": 0.12,
    "processes": 0.09,
    "sites": 0.05,
    "genes": 0.03,
    "phenotypes": 0.03,
}
DISEASE_TERMS, DRUG_TERMS = 200, 40
# What a pair that was tried counts for, where an approval counts for 1.
TRIED = 0.7
_FEW_PAIRS = 5
_COMMON_WORD = 0.02
# These words of a name say nothing of what a disease is like, however few names have them.
_EMPTY_WORDS = {"rare", "with", "without", "and", "due", "non", "the", "type", "other", "stage"}
_STATUSES = ("tried", "approved", "terminated")
_OF_DISEASES, _OF_DRUGS = ("excess", "lack"), ("side_effects", "contraindications")

Totals = dict[str, tuple[Matrix, Floats]]


def disease_views(described: DiseaseDescription, network: Network) -> list[Matrix]:
    """The matrices of ``VIEWS``."""
    return [
        network.processes(described.genes) if view == "processes" else getattr(described, view)
        for view in VIEWS
    ]


@dataclass(frozen=True, eq=False)
class Cases:
    """``tried`` has a row per disease and a column per drug, with a 1 for a pair of any status.

    ``names`` has each disease's name, and ``folds`` the fold of its family. ``excess``, ``lack``,
    ``side_effects`` and ``contraindications`` are those of the members' descriptions.
    ``kinds`` has a row for the diseases that are inherited or described by symptoms, and a row
    for the cancers.
    """

    known: Known
    names: list[str]
    tried: Matrix
    approved: Matrix
    terminated: Matrix
    folds: Indices
    kinds: Floats
    excess: Matrix
    lack: Matrix
    side_effects: Matrix
    contraindications: Matrix
    tailored: Tailored
    similar_diseases: Similarity
    similar_drugs: Similarity

    @cached_property
    def sizes(self) -> Floats:
        """How many pairs each disease has."""
        return row_sums(self.tried)

    @cached_property
    def columns(self) -> Indices:
        """Each disease's column among the concepts."""
        return self.known.concepts.get_indexer(self.known.diseases)

    @cached_property
    def precedents(self) -> dict[str, Matrix]:
        """The weight of each pair. One among a disease's many says less than its only one."""
        weighed = {
            "tried": TRIED * self.tried + (1 - TRIED) * self.approved,
            "approved": self.approved,
            "terminated": self.terminated,
        }
        return {
            status: scaled(pairs, rows=1 / np.sqrt(row_sums(pairs.sign()).clip(min=1)))
            for status, pairs in weighed.items()
        }

    @cached_property
    def histories(self) -> dict[str, Matrix]:
        """The pairs that make up each part of a drug's record."""
        inherited, cancers = self.kinds
        return {
            **{status: getattr(self, status) for status in _STATUSES},
            "weighted": self.precedents["tried"],
            "inherited": scaled(self.tried, rows=inherited),
            "cancers": scaled(self.tried, rows=cancers),
            "neglected": scaled(self.tried, rows=1.0 * (self.sizes <= _FEW_PAIRS)),
        }

    def totals(self, fold: int | None) -> Totals:
        """Each history without a fold's pairs, and its sum for each drug."""
        kept = 1.0 * (self.folds != fold)
        shown = {name: scaled(pairs, rows=kept) for name, pairs in self.histories.items()}
        return {name: (pairs, pairs.sum(axis=0)) for name, pairs in shown.items()}

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for name in self.names for word in words_of(name))

    def telling_words(self, words: set[str], disease: int) -> tuple[str, ...]:
        """Those of the words that are in the name of this case, and of few others."""
        few = max(3, _COMMON_WORD * len(self.names))
        shared = words & words_of(self.names[disease]) - _EMPTY_WORDS
        return tuple(sorted(w for w in shared if len(w) > 2 and self._word_counts[w] <= few))

    def state(self) -> State:
        """Names, pairs and descriptions. Every other weight follows from them."""
        return {
            **{part.name: getattr(self.known, part.name).tolist() for part in fields(Known)},
            **{
                part: indicator_state(getattr(self, part))
                for part in (*_STATUSES, *_OF_DISEASES, *_OF_DRUGS)
            },
            "names": self.names,
            "folds": self.folds,
            "kinds": self.kinds,
            "tailored": self.tailored.state(),
            "similar_diseases": [weights_state(view) for view in self.similar_diseases.views],
            "similar_drugs": [weights_state(view) for view in self.similar_drugs.views],
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`. Raises ValueError where the parts don't fit together."""
        parts: list[pd.Index[str]] = [index(map(str, state[part.name])) for part in fields(Known)]
        if not all(part.is_unique for part in parts):
            raise ValueError("a concept is listed twice")
        width, drugs, diseases, _ = map(len, parts)
        folds, kinds = np.asarray(state["folds"], np.intp), np.asarray(state["kinds"], np.float64)
        shapes = folds.shape, kinds.shape, len(state["names"]), len(state["similar_diseases"])
        if shapes != ((diseases,), (2, diseases), diseases, len(VIEWS)):
            raise ValueError("the descriptions don't fit the diseases")

        def similar(name: str, size: int, limit: int) -> Similarity:
            return Similarity([weights_from_state(v, (size, width)) for v in state[name]], limit)

        def marks(names: Sequence[str], shape: tuple[int, int]) -> dict[str, Matrix]:
            return {name: indicator_from_state(state[name], shape) for name in names}

        return cls(
            known=Known(*parts),
            names=list(map(str, state["names"])),
            **marks(_STATUSES, (diseases, drugs)),
            **marks(_OF_DISEASES, (diseases, width)),
            **marks(_OF_DRUGS, (drugs, width)),
            folds=folds,
            kinds=kinds,
            tailored=Tailored.from_state(state["tailored"], (diseases, drugs), width),
            similar_diseases=similar("similar_diseases", diseases, DISEASE_TERMS),
            similar_drugs=similar("similar_drugs", drugs, DRUG_TERMS),
        )
