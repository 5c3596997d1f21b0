"""An evaluation, and the words for its splits, models and metrics."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import pandas as pd

from kgsparql.display import Displayed
from kgsparql.graph.source_list import Source

COLUMNS = ("split", "model", "metric", "mean", "sd", "low", "high", "n", "standing")

SPLITS = {
    "pair": "random pairs",
    "drug": "unseen drugs",
    "disease": "unseen diseases",
    "both": "unseen drugs and diseases",
    "family": "unseen disease families",
    "indication": "unseen diseases of known drugs",
    "test": "the test set",
}

BASELINES = {
    "approval-rate": "No graph: how often the drug and the disease were approved in training.",
    "approval-count": "No graph: the drug's number of approvals in training.",
    "drug-popularity": "No graph: the drug's number of pairs in training, of any status.",
    "disease-popularity": "No graph: the disease's number of pairs in training, of any status.",
    "diffusion": "No training: three steps over the gene network, from the disease's genes to the "
    "drug's targets.",
    "degree": "The best-connected drugs and diseases first.",
    "degree-fitted": "A logistic regression that sees only how well connected they are.",
    "shuffled-labels": "A model trained on shuffled labels: what chance looks like.",
}

LEVELS = ("strong", "moderate", "weak")

# By how a metric's name starts.
MEANINGS = {
    "recall@": "The share of a disease's held-out approved or tried drugs that came that high.",
    "mrr": "One divided by the rank of the best of those drugs.",
    "within_auroc": "The chance that a disease's approved drug outscores one whose trial stopped.",
    "auroc": "The chance that an approved pair outscores a terminated one. Guessing gives 0.5.",
    "pooled_auroc": "The AUROC of all folds' scores at once.",
    "auprc": "The average precision for approved pairs. Guessing gives their share.",
    "coverage": "The share of held-out pairs that got a score.",
    "f1": "The balance of precision and recall, calling a pair approved above a chance of 0.5.",
    "accuracy": "The share of those calls that were right.",
    "kappa": "How much better those calls were than guessing, from 0 to 1.",
    "brier": "The mean squared error of the chance of approval. Lower is better.",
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
    subset += " confidence" * (subset in LEVELS)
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
    ``split``, ``model``, ``repeat``, ``fold``, ``drug``, ``disease``, ``approved``, ``status``,
    ``score``, ``probability``, ``outcome`` (what AUROC is measured on), ``confidence`` and any
    ``rank``. ``importance`` has ``feature``, ``mean`` and ``sd``, largest first, and
    is empty without the paper's forest. ``verdicts`` has a sentence per split. ``protocol``
    says in sentences how the figures were made, and what was left out. ``graph`` is the graph's
    title, and empty for a feature table, whose name is then the ``reference``.
    """

    table: pd.DataFrame
    summary: pd.DataFrame
    predictions: pd.DataFrame
    importance: pd.DataFrame
    verdicts: dict[str, str]
    protocol: tuple[str, ...]
    method: str = ""
    reference: str = ""
    graph: str = ""
    sources: tuple[Source, ...] = ()
    command: str = ""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
