"""From held-out scores to the rows of the tidy table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgsparql.evaluation.bootstrap import Bootstrap, interval
from kgsparql.evaluation.metrics import (
    SOUGHT,
    Floats,
    auroc,
    decided,
    disease_metrics,
    pair_metrics,
    rank_metrics,
)
from kgsparql.evaluation.plan import Split
from kgsparql.evaluation.results import BASELINES, COLUMNS, LEVELS


@dataclass(frozen=True, eq=False)
class _Figure:
    metric: str
    mean: float
    sd: float
    n: int
    draws: Floats | None = None


def tidy(
    held_out: pd.DataFrame, split: Split, *, recall_at: Sequence[int], seed: int
) -> pd.DataFrame:
    """The rows for one split, and then recall at each level of confidence that a model gave."""
    bootstrap = Bootstrap(held_out[split.per].unique(), seed=seed)
    figures = {}
    for model, rows in held_out.groupby("model", sort=False):
        found: list[_Figure] = []
        if split.per == "disease":
            found += _over_pairs(rows, bootstrap)
        if split.within:
            found += _over_units(
                decided(rows).drop(columns="rank", errors="ignore"),
                disease_metrics,
                "disease",
                bootstrap,
            )
        if split.pool:
            found += _ranked(rows, recall_at, split.per, bootstrap)
        figures[str(model)] = found
    tables = [_table(split.name, figures, recall_at)]

    # The baselines are measured on the same diseases as the model.
    keys = ["repeat", "disease"]
    levels = held_out[held_out["confidence"] != ""].drop_duplicates(keys)[[*keys, "confidence"]]
    for level in LEVELS if split.within and split.pool else ():
        chosen = held_out.merge(levels.loc[levels["confidence"] == level, keys])
        figures = {
            str(model): list(_ranked(rows, recall_at, "disease", bootstrap))
            for model, rows in chosen.groupby("model", sort=False)
        }
        tables.append(_table(f"{split.name}:{level}", figures, recall_at))
    return pd.concat([tables[0], *(table for table in tables[1:] if len(table))])


def _table(
    split: str, figures: Mapping[str, Sequence[_Figure]], recall_at: Sequence[int]
) -> pd.DataFrame:
    judged = {"auroc", "within_auroc", "mrr", f"recall@{max(recall_at, default=0)}"}
    baselines = [figure for model in figures if model in BASELINES for figure in figures[model]]
    table = [
        (
            split,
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
    coverage = rows["score"].notna().groupby([rows["repeat"], rows["fold"]]).mean()
    rows = decided(rows)
    folds = [fold for _, fold in rows.groupby(["repeat", "fold"])]
    for metric, values in pd.DataFrame(map(pair_metrics, folds)).items():
        draws = bootstrap.auroc(folds) if metric == "auroc" else None
        yield _Figure(str(metric), values.mean(), values.std(), values.count(), draws)
    pooled = pd.Series([auroc(one["approved"], one["score"]) for _, one in rows.groupby("repeat")])
    # With one fold it repeats the AUROC. Where no fold has both outcomes, it would compare only
    # scores of different models.
    if len(folds) > 1 and any(fold["approved"].nunique() == 2 for fold in folds):
        yield _Figure("pooled_auroc", pooled.mean(), pooled.std(), pooled.count())
    if coverage.min() < 1:
        yield _Figure("coverage", coverage.mean(), coverage.std(), len(coverage))


def _ranked(
    rows: pd.DataFrame, recall_at: Sequence[int], per: str, bootstrap: Bootstrap
) -> Iterator[_Figure]:
    sought = rows[rows["status"].isin(SOUGHT)]
    return _over_units(sought, lambda one: rank_metrics(one, recall_at, per), per, bootstrap)


def _over_units(
    rows: pd.DataFrame,
    measure: Callable[[pd.DataFrame], pd.DataFrame],
    per: str,
    bootstrap: Bootstrap,
) -> Iterator[_Figure]:
    """Figures that give each disease, or each drug, one vote."""
    if rows.empty:
        return
    found = pd.concat({n: measure(one) for n, one in rows.groupby("repeat")})
    found = found.rename_axis(["repeat", per]).dropna(axis="columns", how="all")
    fold = rows.groupby(["repeat", per])["fold"].first().reindex(found.index)
    by_folds, by_units = found.groupby(["repeat", fold]).mean(), found.groupby(per).mean()
    for metric, by_unit in by_units.items():
        sd = by_folds[metric].std()
        yield _Figure(str(metric), by_unit.mean(), sd, by_unit.count(), bootstrap.mean(by_unit))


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
