"""An evaluation, and the words for its splits, models and metrics."""

from dataclasses import dataclass

import pandas as pd

from kgsparql.display import Displayed

COLUMNS = ("split", "model", "metric", "mean", "sd", "low", "high", "n", "standing")

SPLITS = {
    "pair": "random pairs",
    "drug": "unseen drugs",
    "disease": "unseen diseases",
    "both": "unseen drugs and diseases",
    "family": "unseen disease families",
    "test": "the test set",
}

BASELINES = {
    "approval-rate": "No graph: how often the drug and the disease were approved in training.",
    "approval-count": "No graph: the drug's number of approvals in training.",
    "degree": "The best-connected drugs and diseases first.",
    "degree-fitted": "A logistic regression that sees only how well connected they are.",
    "shuffled-labels": "A model trained on shuffled labels: what chance looks like.",
}

# How the names start of the metrics that give each disease one vote.
OVER_DISEASES = ("within_auroc", "recall@", "mrr")

_METRICS = {
    "auroc": "AUROC",
    "pooled_auroc": "pooled AUROC",
    "auprc": "AUPRC",
    "f1": "F1",
    "brier": "Brier score",
    "within_auroc": "within-disease AUROC",
    "mrr": "MRR",
}


def metric_label(metric: str) -> str:
    """A metric as a sentence names it: ``within_auroc`` is "within-disease AUROC"."""
    return _METRICS.get(metric, metric)


def split_label(split: str) -> str:
    """A split as a sentence names it: ``pair:cancers`` is "random pairs (cancers)"."""
    kind, _, subset = split.partition(":")
    return SPLITS[kind] + (f" ({subset})" if subset else "")


@dataclass(frozen=True, eq=False)
class Evaluation(Displayed):
    """How models did on pairs that they had not seen, beside the baselines.

    ``table`` has :data:`COLUMNS`. ``sd`` is between folds. ``low`` and ``high`` bound a 95%
    bootstrap interval over diseases. ``n`` counts the folds or diseases behind the mean.
    ``standing`` says whether a model is ``ahead`` of every baseline, ``behind`` one, or
    ``level``. A metric that the data can't give has no row.

    ``summary`` is the paper's Table 1: a row per count, and the columns ``approved``,
    ``terminated`` and ``all``. ``predictions`` has a row per held-out pair, model and repeat:
    ``split``, ``model``, ``repeat``, ``fold``, ``drug``, ``disease``, ``approved``, ``score``
    and ``probability``. ``importance`` has ``feature``, ``mean`` and ``sd``, largest first, and
    is empty without the paper's forest. ``verdicts`` has a sentence per split. ``protocol``
    says in sentences how the figures were made, and what was left out.
    """

    table: pd.DataFrame
    summary: pd.DataFrame
    predictions: pd.DataFrame
    importance: pd.DataFrame
    verdicts: dict[str, str]
    protocol: tuple[str, ...]
