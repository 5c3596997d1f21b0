"""From a prepared pool and the diseases' neighbourhoods to rows. No graph is needed here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.graph.gathering import NARROW_PARENT, SUBTYPE_LEVELS
from kgsparql.graph.neighbourhoods import Neighbourhoods, Role, stacked
from kgsparql.methods.scorer import Confidence, Level, Pool
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.connections import Connections
from kgsparql.ranking.known import APPROVED, STATED_TREATMENT, Statuses
from kgsparql.ranking.results import COLUMNS

_WARNINGS = (
    "",
    "the graph lists this disease as a side effect",
    "the graph lists this disease as a contraindication",
    "the graph lists this disease as a side effect and as a contraindication",
)
_INTERVAL = (0.05, 0.95)
_PAIRS_AT_ONCE = 100_000
# A method may read the edges of all drugs for each part, which fewer diseases don't repay.
_FEWEST_DISEASES = 30
_MOST_DISEASES = 500


@dataclass(frozen=True)
class Ceiling:
    """The most confidence that a disease may have, whatever the method says, and why.

    If it ``overrules``, its reason also stands where the method came to the same level.
    """

    level: Level
    reason: str
    overrules: bool = False

    def lower(self, found: Confidence) -> Confidence:
        """The confidence under this ceiling. Its hit rate was measured on other cases, and goes."""
        best_first = get_args(Level)
        below = best_first.index(found.level) - best_first.index(self.level)
        if below > 0 or (below == 0 and not self.overrules):
            return found
        return replace(found, level=self.level, reason=self.reason, hit_rate=None, measured_on=0)


@dataclass(frozen=True, eq=False)
class Grids:
    """The table's columns, each with a row per disease and a column per candidate."""

    columns: Mapping[str, NDArray[Any]]
    replicates: NDArray[np.float32] | None
    confidence: Mapping[str, Confidence]

    @classmethod
    def stacked(cls, parts: Sequence["Grids"]) -> Self:
        """The grids of consecutive diseases as one."""
        columns = {n: np.concatenate([p.columns[n] for p in parts]) for n in parts[0].columns}
        replicates = [part.replicates for part in parts if part.replicates is not None]
        confidence = {key: value for part in parts for key, value in part.confidence.items()}
        return cls(columns, np.concatenate(replicates, axis=1) if replicates else None, confidence)


@dataclass(frozen=True, eq=False)
class Job:
    """All that it takes to score the drugs for the diseases, in any process.

    With ``by_drug``, the diseases are put in order for each drug. With ``new_only``, known
    treatments take no rank.
    """

    pool: Pool
    connections: Connections
    drugs: Sequence[Candidate]
    subgraph: Neighbourhoods
    diseases: Sequence[Candidate]
    known: Statuses
    new_only: bool = False
    by_drug: bool = False
    ceilings: Mapping[str, Ceiling] = field(default_factory=dict)

    def batches(self) -> list[Sequence[Candidate]]:
        """The diseases in batches that are each quick to score and fit in memory."""
        size = min(max(_FEWEST_DISEASES, _PAIRS_AT_ONCE // len(self.drugs)), _MOST_DISEASES)
        return [self.diseases[start : start + size] for start in range(0, len(self.diseases), size)]

    def part(self, diseases: Sequence[Candidate]) -> Self:
        """The job for some of the diseases, with only what they need."""
        if len(diseases) == len(self.diseases):
            return self
        iris = [disease.iri for disease in diseases]
        known = {iri: self.known[iri] for iri in iris if iri in self.known}
        return replace(self, subgraph=_cut(self.subgraph, iris), diseases=diseases, known=known)

    def grids(self) -> Grids:
        """Score every drug for every disease."""
        usable = np.array([bool(drug.iri) for drug in self.drugs])
        drugs, targets = [d.iri for d in self.drugs if d.iri], [d.iri for d in self.diseases]
        scores = self.pool.score(self.subgraph, targets)

        def linked(*roles: Role) -> NDArray[np.bool_]:
            return self.connections.direct(self.subgraph, targets, *roles)

        def spread(grid: NDArray[Any]) -> NDArray[Any]:
            """With columns for the candidates that can't be scored."""
            blanks = {"O": ("", object), "U": ("", object), "b": (False, bool)}
            blank, kind = blanks.get(grid.dtype.kind, (np.nan, float))
            full = np.full((*grid.shape[:-1], len(usable)), blank, dtype=kind)
            full[..., usable] = grid
            return full

        treats = self.connections.treats(self.subgraph, targets)
        status = _texts(["", STATED_TREATMENT])[1 * treats]
        position = {iri: column for column, iri in enumerate(drugs)}
        for row, target in enumerate(targets):
            for drug, outcome in self.known.get(target, {}).items():
                if drug in position:
                    status[row, position[drug]] = outcome
        warnings = scores.warnings
        if isinstance(warnings, str):
            listed = linked(Role.SIDE_EFFECT) + 2 * linked(Role.CONTRAINDICATION)
            warnings = _texts([warnings] * len(_WARNINGS) if warnings else _WARNINGS)[listed]
        confidence = [
            self.ceilings[iri].lower(found) if iri in self.ceilings else found
            for iri, found in zip(targets, scores.confidence, strict=False)
        ]
        columns = {
            "score": scores.score,
            "intermediates": self.connections.intermediates(self.subgraph, targets),
            "direct": 1 * (linked() | treats),
            "known_status": status,
            "is_treatment": treats | (status == APPROVED),
            **scores.parts,
            "warning": warnings,
        }
        full = {name: spread(grid) for name, grid in columns.items()}
        unscored = np.asarray(scores.unscored, dtype=object)
        reasons = spread(np.where(np.isnan(scores.score), unscored, _texts([""])))
        notes = np.broadcast_to(_texts([drug.note for drug in self.drugs]), reasons.shape)
        full["note"] = np.where(reasons == "", notes, reasons)
        both = (reasons != "") & (notes != "")
        full["note"][both] += "; " + notes[both]
        if confidence:
            levels = _texts([found.level for found in confidence])
            full = {"confidence": np.broadcast_to(levels[:, None], reasons.shape), **full}
        if confidence and not self.by_drug:
            ranks = _ranks(scores.score, 1)
            for row, found in enumerate(confidence):
                (own,) = np.nonzero((status[row] != "") & ~np.isnan(ranks[row]))
                places = [(drugs[at], status[row, at], int(ranks[row, at])) for at in own]
                places.sort(key=lambda place: (place[2], place[0]))
                confidence[row] = replace(found, own_drugs=tuple(places))
        return Grids(
            full,
            None if scores.replicates is None else spread(scores.replicates),
            {d.identifier: found for d, found in zip(self.diseases, confidence, strict=False)},
        )

    def rows(self, grids: Grids) -> pd.DataFrame:
        """Every pair, each list in order of score, with ``is_treatment`` as an extra column."""
        columns = dict(grids.columns)
        hidden = columns["is_treatment"] & self.new_only
        axis = 0 if self.by_drug else 1
        rank = columns["rank"] = _ranks(np.where(hidden, np.nan, columns["score"]), axis)
        if grids.replicates is not None:
            ranks = _ranks(np.where(np.isnan(rank), np.nan, grids.replicates), axis + 1)
            low, high = np.quantile(ranks, _INTERVAL, axis=0)
            columns["rank_low"] = np.minimum(np.floor(low), rank)
            columns["rank_high"] = np.maximum(np.ceil(high), rank)

        row, column = np.indices(rank.shape).reshape(2, -1)
        group, within = (column, row) if self.by_drug else (row, column)
        names = [item.identifier for item in (self.diseases if self.by_drug else self.drugs)]
        # Ties go by identifier, so that the order doesn't depend on the order of the list.
        tie = np.where(np.isnan(rank.ravel()), within, _order(names)[within])
        order = np.lexsort((tie, rank.ravel(), group))
        row, column = row[order], column[order]

        table = pd.DataFrame({name: grid[row, column] for name, grid in columns.items()})
        for role, items, at in (("drug", self.drugs, column), ("disease", self.diseases, row)):
            table[role] = _texts([item.identifier for item in items])[at]
            table[f"{role}_name"] = _texts([item.name for item in items])[at]
        whole = table.columns.intersection(
            ["rank", "rank_low", "rank_high", "intermediates", "direct"]
        )
        table = table.astype(dict.fromkeys(whole, "Int32"))
        return table[[*COLUMNS, *table.columns.drop([*COLUMNS, "warning"]), "warning"]]


def _cut(whole: Neighbourhoods, diseases: Sequence[str]) -> Neighbourhoods:
    """The diseases' part, whose cost to a method must not grow with the number of other parts."""
    above = {parent for iri in diseases for parent in whole.parents.get(iri, ())}
    children = {iri: whole.children[iri] for iri in above if iri in whole.children}
    level = below = set(diseases)
    for _ in range(SUBTYPE_LEVELS):
        step = {iri: whole.children[iri] for iri in level if iri in whole.children}
        children, level = children | step, set().union(*step.values())
        below = below | level
    narrow = {parent for parent in above if len(children.get(parent, ())) <= NARROW_PARENT}
    edges = stacked(whole.around(below | narrow).edges)
    level = near = below.union(edges["neighbour"].cat.categories)
    while level := {parent for iri in level for parent in whole.parents.get(iri, ())} - near:
        near = near | level
    return replace(
        whole,
        edges=edges,
        children=children,
        parents={iri: whole.parents[iri] for iri in near if iri in whole.parents},
        types={iri: whole.types[iri] for iri in near if iri in whole.types},
        names={iri: whole.names[iri] for iri in near if iri in whole.names},
        synonyms={iri: whole.synonyms[iri] for iri in diseases if iri in whole.synonyms},
    )


def _texts(values: Sequence[str]) -> NDArray[np.object_]:
    return np.array(values, dtype=object)


def _order(names: Sequence[str]) -> NDArray[np.intp]:
    return np.argsort(np.argsort(names, kind="stable"))


def _ranks(scores: NDArray[Any], axis: int) -> NDArray[np.float64]:
    """1 for the best along an axis. Equal scores share the better rank, and NaN has none."""
    lines = np.moveaxis(scores, axis, -1)
    ranks = pd.DataFrame(lines.reshape(-1, lines.shape[-1]).T).rank(method="min", ascending=False)
    return np.moveaxis(ranks.to_numpy().T.reshape(lines.shape), -1, axis)
