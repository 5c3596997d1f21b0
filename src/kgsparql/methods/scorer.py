"""What every ranking method offers, once fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.graph.needs import Needs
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

    ``words`` are those of the two diseases' names that make them alike. The fields after it are
    the reference set's record of the pair, and empty where that is silent.
    """

    drug: str
    disease: str
    approved: bool
    words: tuple[str, ...] = ()
    status: str = ""
    source: str = ""
    phase: str = ""
    trials: tuple[str, ...] = ()
    reason: str = ""


@dataclass(frozen=True)
class Evidence:
    """A path or a precedent, and how far the score falls without it.

    For a path, ``via`` runs from the drug to the disease without either, so it is empty for a
    direct edge. For a precedent, it holds the concepts that make the two cases alike.
    ``edges`` are the graph's statements about those concepts. ``action`` is what the drug does
    to the first concept of a path: "inhibits", "activates", "targets", or empty if none is known.
    """

    fall: float
    via: tuple[str, ...]
    edges: tuple[Edge, ...] = ()
    precedent: Precedent | None = None
    action: str = ""


Level = Literal["strong", "moderate", "weak"]


@dataclass(frozen=True)
class Confidence:
    """How far to trust the list for one disease.

    ``found`` and ``missing`` name the kinds of evidence that the disease has and lacks, each as a
    phrase. ``advice`` says what a user could add. ``hit_rate`` is the share of their tried drugs
    that the ``measured_on`` held-out diseases of this level had in their best ``among``.
    ``own_drugs`` gives the IRI, status and rank of each drug known for this disease.
    """

    level: Level
    reason: str
    found: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    advice: str = ""
    hit_rate: float | None = None
    among: int = 0
    measured_on: int = 0
    own_drugs: tuple[tuple[str, str, int], ...] = ()


@dataclass(frozen=True)
class Scores:
    """Arrays with a row per disease and a column per drug.

    ``score`` is NaN where there is no evidence. ``parts`` become columns of the ranking table.
    ``replicates`` stacks the scores of resampled models, from which rank intervals follow.
    ``unscored`` says why a score is NaN, and ``warnings`` what speaks against a drug, as one text
    or an array of them. ``confidence`` has an entry per disease, if the method measures it.
    """

    score: NDArray[np.float64]
    parts: Mapping[str, NDArray[Any]]
    replicates: NDArray[np.float32] | None = None
    unscored: str | NDArray[np.object_] = "no path or precedent connects it to the disease"
    warnings: str | NDArray[np.object_] = ""
    confidence: Sequence[Confidence] = ()


class Pool(Protocol):
    """A fitted method, ready to score one list of drugs. It is safe across threads, and pickles.

    Each call takes the neighbourhoods of its diseases, and needs nothing else in them.
    """

    def score(self, subgraph: Neighbourhoods, diseases: Sequence[str]) -> Scores:
        """Score every drug of the pool for every disease."""

    def explain(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]:
        """For some of its drugs, up to ``limit`` pieces of evidence, the weightiest first."""


class Scorer(Protocol):
    """A fitted method. A pair's score never depends on which other pairs are scored."""

    method: ClassVar[str]
    # What it reads of a graph.
    needs: ClassVar[Needs]
    # The reference set's statuses that it learns from.
    statuses: ClassVar[tuple[str, ...]]
    # Whether training measures it on held-out diseases, so that a report needs no evaluation.
    self_evaluating: ClassVar[bool]
    # A sentence for the score and for each of its parts, by column name.
    meanings: ClassVar[Mapping[str, str]]

    @property
    def anchors(self) -> Sequence[str]:
        """The drugs and diseases that it knows by their IRIs, and needs a graph to know so too."""

    @classmethod
    def connected(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        """The pairs that the graph says enough about to learn from. ``fit`` drops the others."""

    @classmethod
    def fit(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame, *, seed: int) -> Self:
        """Learn from a table of ``drug``, ``disease`` (IRIs), ``approved`` and ``status``."""

    def prepare(self, subgraph: Neighbourhoods, drugs: Sequence[str]) -> Pool:
        """Do once all the work on these drugs that is the same for any disease."""

    def state(self) -> State:
        """Everything that :meth:`from_state` needs."""

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the scorer from a file's contents, which may have been tampered with."""
