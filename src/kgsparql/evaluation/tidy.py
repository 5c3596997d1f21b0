"""From held-out scores to the rows of the tidy table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgsparql.evaluation.bootstrap import Bootstrap, interval
from kgsparql.evaluation.metrics import Floats, auroc, disease_metrics, pair_metrics
from kgsparql.evaluation.results import BASELINES, COLUMNS


@dataclass(frozen=True, eq=False)
class _Figure:
    metric: str
    mean: float
    sd: float
    n: int
    draws: Floats | None = None


def tidy(
    held_out: pd.DataFrame, *, within: bool, recall_at: Sequence[int], seed: int
) -> pd.DataFrame:
    """The rows for one split. ``within`` says that its folds keep each disease whole."""
    bootstrap = Bootstrap(held_out["disease"].unique(), seed=seed)
    figures = {}
    for model, rows in held_out.groupby("model", sort=False):
        found = list(_over_pairs(rows, bootstrap))
        if within:
            found += _over_diseases(rows, bootstrap, recall_at)
        figures[model] = found

    judged = {"auroc", "within_auroc", "mrr", f"recall@{max(recall_at, default=0)}"}
    baselines = [figure for model in figures if model in BASELINES for figure in figures[model]]
    table = [
        (
            held_out["split"].iloc[0],
            model,
            figure.metric,
            figure.mean,
            figure.sd,
            *((np.nan, np.nan) if figure.draws is None else interval(figure.draws)),
            figure.n,
            ""
            if model in BASELINES or figure.metric not in judged
            else _standing(figure, baselines),
        )
        for model, found in figures.items()
        for figure in found
    ]
    return pd.DataFrame(table, columns=list(COLUMNS))


def _over_pairs(rows: pd.DataFrame, bootstrap: Bootstrap) -> Iterator[_Figure]:
    folds = [fold for _, fold in rows.groupby(["repeat", "fold"])]
    for metric, values in pd.DataFrame(map(pair_metrics, folds)).items():
        draws = bootstrap.auroc(folds) if metric == "auroc" else None
        yield _Figure(str(metric), values.mean(), values.std(), values.count(), draws)
    pooled = pd.Series([auroc(one["approved"], one["score"]) for _, one in rows.groupby("repeat")])
    # With one fold it repeats the AUROC. Where no fold has both outcomes, it would compare only
    # scores of different models.
    if len(folds) > 1 and any(fold["approved"].nunique() == 2 for fold in folds):
        yield _Figure("pooled_auroc", pooled.mean(), pooled.std(), pooled.count())
    coverage = pd.Series([fold["score"].notna().mean() for fold in folds])
    if coverage.min() < 1:
        yield _Figure("coverage", coverage.mean(), coverage.std(), len(folds))


def _over_diseases(
    rows: pd.DataFrame, bootstrap: Bootstrap, recall_at: Sequence[int]
) -> Iterator[_Figure]:
    found = pd.concat({n: disease_metrics(one, recall_at) for n, one in rows.groupby("repeat")})
    found = found.rename_axis(["repeat", "disease"]).dropna(axis="columns", how="all")
    fold = rows.groupby(["repeat", "disease"])["fold"].first()
    by_folds, by_diseases = found.groupby(["repeat", fold]).mean(), found.groupby("disease").mean()
    for metric, by_disease in by_diseases.items():
        sd = by_folds[metric].std()
        draws = bootstrap.mean(by_disease)
        yield _Figure(str(metric), by_disease.mean(), sd, by_disease.count(), draws)


def _standing(figure: _Figure, baselines: Sequence[_Figure]) -> str:
    """Ahead or behind only where the interval of the paired difference leaves out zero."""
    if figure.draws is None or np.isnan(figure.draws).all():
        return ""
    gaps = [
        interval(figure.draws - rival.draws)
        for rival in baselines
        if rival.metric == figure.metric and rival.draws is not None
    ]
    if any(high < 0 for _, high in gaps):
        return "behind"
    return "ahead" if all(low > 0 for low, _ in gaps) else "level"
