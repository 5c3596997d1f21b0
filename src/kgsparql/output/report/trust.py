"""How a model did on unseen diseases, in words for a reader who doesn't know the metrics."""

from dataclasses import dataclass

from kgsparql.evaluation.verdict import main_model, verdict
from kgsparql.methods.model import Model

_BASELINES = {
    "approval-count": "No graph: most approvals first",
    "approval-rate": "No graph: best trial record first",
}
# The stricter test comes first.
_SPLITS = ("family", "disease")


@dataclass(frozen=True)
class Measure:
    """One question, and the share that the model and each baseline got right."""

    title: str
    explanation: str
    bars: list[tuple[str, float]]


@dataclass(frozen=True)
class Trust:
    """The one verdict, and the figures behind it."""

    verdict: str
    measures: list[Measure]


def _question(metric: str) -> tuple[str, str] | None:
    if metric.startswith("recall@"):
        top = metric.removeprefix("recall@")
        share = f"The share of a disease's known drugs that came in its top {top} ({metric})."
        return "Does it find the right drugs?", share
    if metric == "within_auroc":
        return "Does it tell success from failure?", (
            "How often an approved drug outscored one whose trial for the same disease was "
            "stopped (within-disease AUROC). Chance is 50%."
        )
    return None


def trust(model: Model) -> Trust | None:
    """None for a model that wasn't tested on unseen diseases."""
    table = model.evaluation
    if table is None or not (splits := [s for s in _SPLITS if (table["split"] == s).any()]):
        return None
    figures = table[table["split"] == splits[0]].dropna(subset="mean")
    own = main_model(figures["model"])
    # Of several cut-offs for recall, the last stays: it is the one that the verdict is about.
    measures = {}
    for metric, rows in figures.groupby("metric", sort=False):
        means = dict(zip(rows["model"], rows["mean"], strict=True))
        others = [(label, means[name]) for name, label in _BASELINES.items() if name in means]
        if own in means and (question := _question(str(metric))):
            measures[question[0]] = Measure(*question, [("This model", means[own]), *others])
    return Trust(verdict(table, splits[0]), sorted(measures.values(), key=lambda m: m.title))
