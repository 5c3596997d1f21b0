"""How good held-out scores are. NaN is no score, and comes last. Ties share the mean rank."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata
from sklearn import metrics

from kgsparql.tables.reference import DECIDED

Floats = NDArray[np.float64]

SOUGHT = ("Approved", "Trial")
"""The statuses of the pairs that a ranking should find."""


def decided(pairs: pd.DataFrame) -> pd.DataFrame:
    """The Approved and Terminated pairs. Their ``score`` is any ``outcome`` that is given."""
    rows = pairs[pairs["status"].isin(DECIDED)]
    return rows.assign(score=rows["outcome"]) if "outcome" in rows else rows


def ordinal(scores: ArrayLike) -> Floats:
    """Numbers in the order of the scores, along the last axis, with the unscored lowest."""
    ranks: Floats = rankdata(np.nan_to_num(scores, nan=-np.inf), axis=-1)
    return ranks


def auroc(approved: ArrayLike, scores: ArrayLike) -> float:
    """The chance that an approved pair outscores a terminated one; NaN without both."""
    labels = np.asarray(approved, dtype=bool)
    yes, no = labels.sum(), (~labels).sum()
    return float(_area(ordinal(scores)[labels].sum(), yes, no)) if yes and no else np.nan


def _area(rank_sum: Any, yes: Any, no: Any) -> Any:
    """Mann and Whitney's U as a share. Unlike ``roc_auc_score``, it takes all diseases at once."""
    return (rank_sum - yes * (yes + 1) / 2) / (yes * no)


def pair_metrics(held_out: pd.DataFrame) -> dict[str, float]:
    """The metrics of one fold's ``approved``, ``score`` and ``probability``.

    A fold with one outcome has none. A pair is called approved above a probability of 0.5.
    """
    approved, order = held_out["approved"].to_numpy(), ordinal(held_out["score"])
    probability = held_out["probability"].to_numpy()
    if approved.all() or not approved.any():
        return {}
    found = {
        "auroc": auroc(approved, order),
        "auprc": metrics.average_precision_score(approved, order),
    }
    if not np.isnan(probability).all():
        called = probability > 0.5
        found["f1"] = metrics.f1_score(approved, called)
        found["accuracy"] = (approved == called).mean()
        found["kappa"] = metrics.cohen_kappa_score(approved, called)
        found["brier"] = np.nanmean((probability - approved) ** 2)
    return found


def pool_ranks(scores: ArrayLike) -> Floats:
    """Each drug's rank, 1 for the best, from scores with a row per disease."""
    return ordinal(-ordinal(scores))


def rank_metrics(sought: pd.DataFrame, recall_at: Sequence[int], per: str) -> pd.DataFrame:
    """Recall and MRR for each disease, or each drug, from the ``rank`` of the pairs to find."""
    rank = sought["rank"].dropna()
    found = {f"recall@{k}": (rank <= k).groupby(sought[per]).mean() for k in recall_at}
    return pd.DataFrame({**found, "mrr": 1 / rank.groupby(sought[per]).min()})


def disease_metrics(held_out: pd.DataFrame, recall_at: Sequence[int] = (50,)) -> pd.DataFrame:
    """A row per disease, from Approved and Terminated pairs with a ``score`` and any ``rank``.

    One model must have scored all of a disease's pairs. ``within_auroc`` is NaN for a disease
    without both outcomes; ``recall@k`` and ``mrr`` for one without an approved drug.
    """
    disease, approved = held_out["disease"], held_out["approved"]
    order = held_out["score"].groupby(disease).rank(na_option="top")
    yes, no = approved.groupby(disease).sum(), (~approved).groupby(disease).sum()
    found = pd.DataFrame(
        {"within_auroc": _area((order * approved).groupby(disease).sum(), yes, no)}
    )
    if "rank" not in held_out:
        return found
    return found.join(rank_metrics(held_out[approved], recall_at, "disease"))


def calibration(held_out: pd.DataFrame) -> pd.DataFrame:
    """The mean ``predicted`` and ``observed`` approval, and the ``pairs``, per tenth of 0 to 1."""
    tenth = (held_out["probability"] * 10).clip(upper=9) // 1
    return held_out.groupby(tenth).agg(
        predicted=("probability", "mean"), observed=("approved", "mean"), pairs=("approved", "size")
    )
