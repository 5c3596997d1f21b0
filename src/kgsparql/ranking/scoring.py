"""From neighbourhoods and a scorer to the rows of a ranking table. No graph is needed here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.graph.neighbourhoods import Neighbourhoods, Role
from kgsparql.methods import registry
from kgsparql.methods.counts import Paths
from kgsparql.methods.scorer import Scorer
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.results import COLUMNS

STATED_TREATMENT = "Treatment in the graph"
_WARNINGS = (
    "",
    "the graph lists this disease as a side effect",
    "the graph lists this disease as a contraindication",
    "the graph lists this disease as a side effect and as a contraindication",
)
_REASONS = (
    "",
    "no path or precedent connects it to the disease",
    "no direct or two-step path to the disease",
    "connected only through concepts that have no semantic type",
)
_INTERVAL = (0.05, 0.95)
_PAIRS_AT_ONCE = 100_000
# Each part reads the edges of all drugs, which fewer diseases than this don't repay.
_DISEASES_AT_ONCE = 30


@dataclass(frozen=True, eq=False)
class Job:
    """All that it takes to rank the drugs for any of the diseases, in any process.

    ``known`` gives the status of drugs by disease, both as IRIs. With ``by_drug``, the diseases
    are put in order for each drug.
    """

    scorer: Scorer
    subgraph: Neighbourhoods
    drugs: Sequence[Candidate]
    diseases: Sequence[Candidate]
    known: Mapping[str, Mapping[str, str]]
    top: int | None = None
    new_only: bool = False
    by_drug: bool = False

    def chunks(self) -> list[Sequence[Candidate]]:
        """The diseases in parts that are each quick to score and fit in memory."""
        size = max(_DISEASES_AT_ONCE, _PAIRS_AT_ONCE // len(self.drugs))
        size = len(self.diseases) if self.by_drug else size
        return [self.diseases[start : start + size] for start in range(0, len(self.diseases), size)]

    def rows(self, diseases: Sequence[Candidate]) -> pd.DataFrame:
        """The table for some of the diseases."""
        grids, replicates = self._grids(diseases)
        hidden = grids.pop("is_treatment") & self.new_only
        axis = 0 if self.by_drug else 1
        grids["rank"] = _ranks(np.where(hidden, np.nan, grids["score"]), axis)
        if replicates is not None:
            ranks = _ranks(np.where(np.isnan(grids["rank"]), np.nan, replicates), axis + 1)
            low, high = np.quantile(ranks, _INTERVAL, axis=0)
            grids["rank_low"] = np.minimum(np.floor(low), grids["rank"])
            grids["rank_high"] = np.maximum(np.ceil(high), grids["rank"])

        row, column = np.nonzero(~hidden)
        group, within = (column, row) if self.by_drug else (row, column)
        names = [item.identifier for item in (diseases if self.by_drug else self.drugs)]
        # Ties go by identifier, so that the order doesn't depend on the order of the list.
        tie = np.where(np.isnan(grids["rank"][row, column]), within, _order(names)[within])
        order = np.lexsort((tie, grids["rank"][row, column], group))
        if self.top is not None:
            order = order[
                np.arange(len(order)) - np.searchsorted(group[order], group[order]) < self.top
            ]
        row, column = row[order], column[order]

        table = pd.DataFrame({name: grid[row, column] for name, grid in grids.items()})
        for role, items, at in (("drug", self.drugs, column), ("disease", diseases, row)):
            table[role] = _texts([item.identifier for item in items])[at]
            table[f"{role}_name"] = _texts([item.name for item in items])[at]
        whole = table.columns.intersection(
            ["rank", "rank_low", "rank_high", "intermediates", "direct"]
        )
        table = table.astype(dict.fromkeys(whole, "Int32"))
        return table[[*COLUMNS, *table.columns.drop([*COLUMNS, "warning"]), "warning"]]

    def _grids(
        self, diseases: Sequence[Candidate]
    ) -> tuple[dict[str, NDArray[Any]], NDArray[np.float32] | None]:
        """Each column of the table, with a row per disease and a column per candidate."""
        usable = np.array([bool(drug.iri) for drug in self.drugs])
        drugs, targets = [d.iri for d in self.drugs if d.iri], [d.iri for d in diseases]
        subgraph = self.subgraph.around([*drugs, *targets])
        scores = self.scorer.score(subgraph, drugs, targets)
        paths = Paths(subgraph)

        def linked(role: Role) -> NDArray[np.bool_]:
            edges = subgraph.edges[subgraph.has_role(role)]
            return Paths(Neighbourhoods(edges, {})).direct(drugs, targets)

        def spread(grid: NDArray[Any]) -> NDArray[Any]:
            """With columns for the candidates that can't be scored."""
            blank, kind = {"O": ("", object), "b": (False, bool)}.get(
                grid.dtype.kind, (np.nan, float)
            )
            full = np.full((*grid.shape[:-1], len(usable)), blank, dtype=kind)
            full[..., usable] = grid
            return full

        intermediates = paths.intermediates(drugs, targets)
        treats = linked(Role.TREATMENT)
        status = _texts(["", STATED_TREATMENT])[1 * treats]
        position = {iri: column for column, iri in enumerate(drugs)}
        for row, target in enumerate(targets):
            for drug, outcome in self.known.get(target, {}).items():
                if drug in position:
                    status[row, position[drug]] = outcome
        reason = 2 + (intermediates > 0) if self.scorer.method == registry.PAPER else 1
        reasons = spread(_texts(_REASONS)[reason * np.isnan(scores.score)])
        notes = np.broadcast_to(_texts([drug.note for drug in self.drugs]), reasons.shape)
        grids = {
            "score": scores.score,
            "intermediates": intermediates,
            "direct": 1 * paths.direct(drugs, targets),
            "known_status": status,
            "is_treatment": treats | (status == "Approved"),
            **scores.parts,
            "warning": _texts(_WARNINGS)[
                linked(Role.SIDE_EFFECT) + 2 * linked(Role.CONTRAINDICATION)
            ],
        }
        full = {name: spread(grid) for name, grid in grids.items()}
        full["note"] = np.where(reasons == "", notes, reasons)
        both = (reasons != "") & (notes != "")
        full["note"][both] += "; " + notes[both]
        return full, None if scores.replicates is None else spread(scores.replicates)


def _texts(values: Sequence[str]) -> NDArray[np.object_]:
    return np.array(values, dtype=object)


def _order(names: Sequence[str]) -> NDArray[np.intp]:
    return np.argsort(np.argsort(names, kind="stable"))


def _ranks(scores: NDArray[Any], axis: int) -> NDArray[np.float64]:
    """1 for the best along an axis. Equal scores share the better rank, and NaN has none."""
    lines = np.moveaxis(scores, axis, -1)
    ranks = pd.DataFrame(lines.reshape(-1, lines.shape[-1]).T).rank(method="min", ascending=False)
    return np.moveaxis(ranks.to_numpy().T.reshape(lines.shape), -1, axis)
