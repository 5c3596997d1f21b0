"""The benchmark's data and folds, and what a contender makes of a fold."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyoxigraph as ox

import kgsparql
from kgsparql.evaluation import folds, metrics
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods import families
from kgsparql.methods.discovery import DiscoveryScorer
from kgsparql.ranking.reference_set import gather_pairs, pairs_in
from kgsparql.tables import read_reference

OTHER_SEED = 2


@dataclass(frozen=True, eq=False)
class Benchmark:
    """``pairs`` and ``indications`` have IRIs. The reference set lacks the indications."""

    subgraph: Neighbourhoods
    pairs: pd.DataFrame
    indications: pd.DataFrame

    @classmethod
    def read(cls, store: Path, pairs: Path, indications: Path) -> "Benchmark":
        with kgsparql.open_store(store) as graph:
            known = pairs_in(graph, read_reference(pairs).select(("Approved", "Terminated"))).pairs
            subgraph = gather_pairs(graph, known, DiscoveryScorer.needs, pairs.name)
        with gzip.open(indications) as file:
            quads = ox.parse(file, ox.RdfFormat.N_QUADS)
            stated = {(quad.subject.value, quad.object.value) for quad in quads}
        new = stated - set(zip(known["drug"], known["disease"], strict=True))
        extra = pd.DataFrame(sorted(new), columns=["drug", "disease"]).assign(approved=True)
        inside = extra["drug"].isin(known["drug"]) & extra["disease"].isin(known["disease"])
        return cls(subgraph, known, extra[inside])

    def split(self, split: str) -> list[folds.Fold]:
        """The pairs' own folds for ``given``, or else five drawn by disease, family or drug."""
        if split == "given":
            return folds.given_folds(self.pairs, "disease")
        pairs = self.pairs
        if split == "family":
            family = families.families(pairs["disease"], self.subgraph)
            pairs = pairs.assign(family=pairs["disease"].map(family))
        return folds.random_folds(pairs, split, folds=5, seed=OTHER_SEED)

    def held_out(self, split: str, fold: folds.Fold, contender) -> pd.DataFrame:
        """The ``score`` and ``rank`` of a fold's pairs, and of its diseases' indications.

        ``contender(subgraph, train, drugs, diseases)`` gives one grid of scores or more, by name.
        Unseen drugs are ranked among themselves, and otherwise among all drugs.
        """
        train, test = self.pairs.iloc[fold.train], self.pairs.iloc[fold.test]
        drugs = pd.Index(sorted(set((test if split == "drug" else self.pairs)["drug"])))
        diseases = pd.Index(sorted(set(test["disease"])))
        asked = test[["drug", "disease", "approved"]].assign(indication=False)
        if split == "given":
            extra = self.indications[self.indications["disease"].isin(diseases)]
            asked = pd.concat([asked, extra.assign(indication=True)])
        at = diseases.get_indexer(asked["disease"]), drugs.get_indexer(asked["drug"])
        grids = contender(self.subgraph, train, drugs.tolist(), diseases.tolist())
        return pd.concat(
            asked.assign(
                part=part, fold=fold.number, score=grid[at], rank=metrics.pool_ranks(grid)[at]
            )
            for part, grid in grids.items()
        )


def calibration_error(rows: pd.DataFrame) -> float:
    """The gap between predicted and observed approval, over ten bins weighted by their pairs."""
    bins = metrics.calibration(rows.assign(probability=rows["score"]).reset_index(drop=True))
    return np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["pairs"])
