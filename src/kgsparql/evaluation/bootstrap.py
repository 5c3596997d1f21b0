"""How far a figure would move with another sample of diseases."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from kgsparql.evaluation.metrics import Floats, ordinal

DRAWS = 1000
# With fewer, a percentile interval is far narrower than the truth.
FEWEST_DISEASES = 10


class Bootstrap:
    """Resamples of some diseases. Every figure uses the same ones, so differences are paired.

    Each method gives a figure's value in each resample, or NaN where it has none.
    """

    def __init__(self, diseases: Iterable[str], *, seed: int) -> None:
        self._diseases = pd.Index(sorted(set(diseases)))
        size = len(self._diseases)
        counts = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), DRAWS)
        self._weights = np.ascontiguousarray(counts.T, dtype=np.float64)

    def mean(self, values: "pd.Series[float]") -> Floats:
        """The mean of values that are indexed by disease."""
        values = values.dropna()
        if len(values) < FEWEST_DISEASES:
            return np.full(DRAWS, np.nan)
        weights = self._weights[self._diseases.get_indexer(values.index)]
        return _ratio(values.to_numpy() @ weights, weights.sum(axis=0))

    def auroc(self, folds: Iterable[pd.DataFrame]) -> Floats:
        """The mean AUROC of folds, each with ``disease``, ``approved`` and ``score``."""
        total, count = np.zeros(DRAWS), np.zeros(DRAWS)
        seen: dict[bool, set[str]] = {True: set(), False: set()}
        for fold in folds:
            if fold["approved"].nunique() == 2:
                area = self._fold_auroc(fold)
                total += np.nan_to_num(area)
                count += ~np.isnan(area)
                for outcome, diseases in seen.items():
                    diseases.update(fold["disease"][fold["approved"] == outcome].unique())
        if min(map(len, seen.values())) < FEWEST_DISEASES:
            return np.full(DRAWS, np.nan)
        return _ratio(total, count)

    def _fold_auroc(self, fold: pd.DataFrame) -> Floats:
        levels, level = np.unique(ordinal(fold["score"]), return_inverse=True)
        places = (level, self._diseases.get_indexer(pd.Index(fold["disease"])))
        shape = (len(levels), len(self._diseases))
        approved = fold["approved"].to_numpy(dtype=float)
        # The weight of each outcome at each distinct score, in each resample.
        yes, no = (
            sparse.csr_array((outcome, places), shape=shape) @ self._weights
            for outcome in (approved, 1 - approved)
        )
        wins = (yes * (no.cumsum(axis=0) - no / 2)).sum(axis=0)
        return _ratio(wins, yes.sum(axis=0) * no.sum(axis=0))


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)


def interval(draws: ArrayLike) -> tuple[float, float]:
    """The middle 95% of a figure's resampled values; NaN if it has none."""
    low, high = pd.Series(np.asarray(draws)).quantile([0.025, 0.975])
    return low, high
