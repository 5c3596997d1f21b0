"""A ranking, with all that an export or a report says about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module

import pandas as pd

from kgsparql.graph.source_list import Source
from kgsparql.methods.model import Model
from kgsparql.methods.scorer import Evidence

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
class Ranking:
    """Drugs in order for each disease, unscored candidates last.

    ``table`` has :data:`COLUMNS`, then the method's own: ``predicted_class`` for ``paper``;
    the score's parts, ``rank_low``, ``rank_high`` and ``thin_evidence`` for the default; and
    ``warning``. ``iris`` maps the identifiers in its ``drug`` and ``disease`` columns to the
    graph's IRIs, and lacks unknown candidates. ``evidence`` is keyed by those two identifiers.
    ``concepts`` describes, by IRI, every drug, disease and concept in the evidence.
    ``unmapped`` lists what the graph lacks: ``role``, ``text``, ``name`` and ``reason``.
    """

    table: pd.DataFrame
    iris: Mapping[str, str]
    evidence: Mapping[tuple[str, str], tuple[Evidence, ...]]
    concepts: Mapping[str, Concept]
    unmapped: pd.DataFrame
    model: Model
    run: Run

    def _repr_html_(self) -> str:
        # Notebooks call this by name, so the output layer is found by name too.
        return str(import_module("kgsparql.output.report").notebook_html(self))
