"""A ranking, with all that an export or a report says about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import pandas as pd

from kgsparql.display import Displayed
from kgsparql.errors import UnknownConceptError
from kgsparql.graph.source_list import Source
from kgsparql.methods.model import Model
from kgsparql.methods.scorer import Confidence, Evidence
from kgsparql.ranking.request import Options

COLUMNS = (
    "rank",
    "drug",
    "drug_name",
    "disease",
    "disease_name",
    "score",
    "intermediates",
    "direct",
    "known_status",
    "note",
)
LEFT_OUT_COLUMNS = ("rank", "drug", "drug_name", "disease", "disease_name", "score", "reason")


@dataclass(frozen=True)
class Concept:
    """How to show a concept. ``degree`` counts its neighbours among the fetched edges."""

    iri: str
    identifier: str
    name: str
    types: tuple[str, ...] = ()
    group: str | None = None
    degree: int = 0
    # The other IRIs that a lens made one with it.
    merged: tuple[str, ...] = ()


@dataclass(frozen=True)
class Target:
    """A gene through which a drug acts. ``action`` is "inhibits", "activates" or "targets"."""

    iri: str
    name: str
    action: str


@dataclass(frozen=True)
class Drug:
    """What the graph says of a candidate, whatever the disease. A fact that it lacks is empty.

    ``targets`` has the main one first. ``atc`` holds codes.
    ``withdrawn`` names the countries that withdrew a product of the drug.
    Where a source knows only a year before which it was approved, that is ``approved_before``.
    """

    iri: str
    identifier: str
    name: str
    synonyms: tuple[str, ...] = ()
    targets: tuple[Target, ...] = ()
    approved: bool | None = None
    first_approval: int | None = None
    routes: tuple[str, ...] = ()
    atc: tuple[str, ...] = ()
    withdrawn: str = ""
    approved_before: int | None = None

    @property
    def approval_year(self) -> str:
        """The year of first approval as text, such as "2009" or "before 1982"."""
        return (
            f"before {self.approved_before}"
            if self.approved_before
            else str(self.first_approval or "")
        )

    @cached_property
    def mechanism(self) -> str:
        """What the drug does to its main target. Without a known action, all targets must do."""
        if self.targets and self.targets[0].action != "targets":
            return f"{self.targets[0].action} {self.targets[0].name}"
        names = ", ".join(sorted(target.name for target in self.targets))
        return names and f"targets {names}"


@dataclass(frozen=True)
class Tally:
    """What became of the candidates for one disease, or of the diseases for one drug.

    ``ranked`` got a score and ``unscored`` did not, before any was left out. ``removed`` counts
    the rows left out, by a phrase for the reason, such as "not oral".
    """

    ranked: int
    unscored: int = 0
    removed: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class ListedGene:
    """A gene of a user's list. ``direction`` is 1 for up, -1 for down, and 0 if not given."""

    iri: str
    name: str
    text: str
    direction: int = 0


@dataclass(frozen=True)
class Comparison:
    """A gene list beside ``lists`` random ones of the same size and connectivity.

    ``observed`` is the mean score of the list's best drugs, and ``typical`` the median of that
    figure among the random lists. ``as_good`` of them did at least as well.
    """

    lists: int
    as_good: int
    observed: float
    typical: float
    is_better: bool

    @property
    def summary(self) -> str:
        """The result as a sentence."""
        verdict = "better than" if self.is_better else "no better than"
        return (
            f"The list does {verdict} chance: {self.as_good} of {self.lists} random lists of the "
            "same size and connectivity gave top scores as high."
        )


@dataclass(frozen=True)
class Signature:
    """A user's gene list, as it was ranked. ``unmapped`` has each lost entry and the reason.

    ``checksum`` is the SHA-256 of the genes and directions as they were read. ``iri`` names the
    list itself, and is the source of its edges in the evidence.
    """

    iri: str
    name: str
    checksum: str
    genes: tuple[ListedGene, ...]
    unmapped: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    comparison: Comparison | None = None


@dataclass(frozen=True)
class Run:
    """The provenance of a ranking. ``queries`` maps each named query used to its checksum."""

    software: str
    started: datetime
    ended: datetime
    graph: str
    profile: str
    sources: tuple[Source, ...]
    queries: Mapping[str, str]
    # When the oldest of the graph's answers was fetched.
    fetched: datetime
    command: str = ""


@dataclass(frozen=True, eq=False)
class Ranking(Displayed):
    """Drugs in order for each disease or, with ``by_drug``, diseases in order for each drug.

    ``table`` has :data:`COLUMNS`, then ``confidence`` if the method measures it, the parts of the
    score, and ``warning``. Further columns appear where they apply: see docs/ranking.md. Unscored
    rows come last.

    Keyed by the identifiers in the table's ``drug`` and ``disease`` columns are ``iris``, which
    lacks unknown candidates; ``evidence``, by both; ``confidence`` and ``signatures``, by disease;
    and ``tallies``, by whichever of the two heads each list.

    Keyed by IRI are ``concepts``, for every drug, disease and concept in the table, the evidence
    and a disease's own drugs; and ``drugs``, for every candidate, including those left out.
    ``predicate_names`` and ``source_names`` have words for the IRIs in the evidence's edges.

    ``left_out`` has the rows that the ``options`` removed, in :data:`LEFT_OUT_COLUMNS`.
    ``unmapped`` lists what the graph lacks: ``role``, ``text``, ``name`` and ``reason``.
    ``failures`` has an error for each name of a batch that could not be ranked. ``notes`` are
    sentences that a reader of the result should see.
    """

    table: pd.DataFrame
    iris: Mapping[str, str]
    evidence: Mapping[tuple[str, str], tuple[Evidence, ...]]
    concepts: Mapping[str, Concept]
    unmapped: pd.DataFrame
    model: Model
    run: Run
    confidence: Mapping[str, Confidence] = field(default_factory=dict)
    signatures: Mapping[str, Signature] = field(default_factory=dict)
    drugs: Mapping[str, Drug] = field(default_factory=dict)
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    left_out: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEFT_OUT_COLUMNS))
    by_drug: bool = False
    options: Options = field(default_factory=Options)
    failures: tuple[UnknownConceptError, ...] = ()
    notes: tuple[str, ...] = ()
    predicate_names: Mapping[str, str] = field(default_factory=dict)
    source_names: Mapping[str, str] = field(default_factory=dict)

    def only(self, rows: Sequence[int], reason: str) -> "Ranking":
        """The ranking with these rows of its table, in this order. The others are left out."""
        gone = self.table.drop(index=list(rows)).assign(reason=reason)[list(LEFT_OUT_COLUMNS)]
        table = self.table.iloc[list(rows)].reset_index(drop=True)
        tallies = dict(self.tallies)
        for head, count in gone["drug" if self.by_drug else "disease"].value_counts().items():
            tally = tallies[str(head)]
            removed = {**tally.removed, reason: tally.removed.get(reason, 0) + count}
            tallies[str(head)] = replace(tally, removed=removed)
        pairs = set(zip(table["drug"].tolist(), table["disease"].tolist(), strict=True))
        return replace(
            self,
            table=table,
            evidence={pair: pieces for pair, pieces in self.evidence.items() if pair in pairs},
            tallies=tallies,
            left_out=pd.concat([self.left_out, gone], ignore_index=True),
        )
