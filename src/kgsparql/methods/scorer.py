"""What every ranking method offers, once fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.graph.neighbourhoods import Neighbourhoods

# Nested dictionaries whose leaves are JSON values or numeric arrays: what a model file can hold.
State = dict[str, Any]
# Above this ``history_share``, a score rests on the drug's history and not on the graph.
THIN_SHARE = 0.5


@dataclass(frozen=True)
class Edge:
    """A triple of the graph, with the named graphs that state it."""

    subject: str
    predicate: str
    object: str
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Precedent:
    """A known outcome for this drug and another disease, or for a similar drug.

    ``words`` are those of the two diseases' names that make them alike.
    """

    drug: str
    disease: str
    approved: bool
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """A path or a precedent, and how far the score falls without it.

    For a path, ``via`` runs from the drug to the disease without either, so it is empty for a
    direct edge. For a precedent, it holds the concepts that make the two cases alike.
    ``edges`` are the graph's statements about those concepts.
    """

    fall: float
    via: tuple[str, ...]
    edges: tuple[Edge, ...] = ()
    precedent: Precedent | None = None


@dataclass(frozen=True)
class Scores:
    """Arrays with a row per disease and a column per drug.

    ``score`` is NaN where there is no evidence. ``parts`` become columns of the ranking table.
    ``replicates`` stacks the scores of resampled models, from which rank intervals follow.
    """

    score: NDArray[np.float64]
    parts: Mapping[str, NDArray[Any]]
    replicates: NDArray[np.float32] | None = None


class Scorer(Protocol):
    """A fitted method. A pair's score never depends on which other pairs are scored."""

    method: ClassVar[str]
    # How many levels of the hierarchy to fetch above each disease.
    ancestor_depth: ClassVar[int]
    # Whether scoring reads the types of the neighbours.
    uses_types: ClassVar[bool]
    # A sentence for the score and for each of its parts, by column name.
    meanings: ClassVar[Mapping[str, str]]

    @property
    def anchors(self) -> Sequence[str]:
        """The drugs and diseases that it knows by their IRIs, and needs a graph to know so too."""

    @classmethod
    def connected(cls, hoods: Neighbourhoods, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        """The pairs that the graph says enough about to learn from. ``fit`` drops the others."""

    @classmethod
    def fit(cls, hoods: Neighbourhoods, pairs: pd.DataFrame, *, seed: int) -> Self:
        """Learn from pairs with the columns ``drug``, ``disease`` (IRIs) and ``approved``."""

    def score(self, hoods: Neighbourhoods, drugs: Sequence[str], diseases: Sequence[str]) -> Scores:
        """Score every drug for every disease."""

    def explain(
        self, hoods: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]:
        """For each drug, up to ``limit`` pieces of evidence, the largest fall first."""

    def state(self) -> State:
        """Everything that :meth:`from_state` needs."""

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the scorer from a file's contents, which may have been tampered with."""
