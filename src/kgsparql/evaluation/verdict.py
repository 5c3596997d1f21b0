"""One plain sentence on whether a model beats the baselines."""

from collections.abc import Iterable

import pandas as pd

from kgsparql.evaluation.results import BASELINES, metric_label, split_label
from kgsparql.methods.classifiers import FOREST

_STANDINGS = {"ahead": "ahead", "level": "too close to call", "behind": "behind"}


def main_model(models: Iterable[str]) -> str:
    """The model that verdicts are about: the forest, or else the first. Never the luckiest."""
    named = [model for model in models if model not in BASELINES]
    return FOREST if FOREST in named else named[0]


def verdict(table: pd.DataFrame, split: str) -> str:
    """How the main model stands on one split of an evaluation's table."""
    rows = table[table["split"] == split]
    model = main_model(table["model"])
    own = rows[rows["model"] == model]
    judged = own[own["standing"].isin(_STANDINGS)]
    opening = f"On {split_label(split)},"
    if judged.empty:
        units = "drugs" if split == "indication" else "diseases"
        return f"{opening} there are too few {units} to tell whether {model} beats the baselines."

    best = rows[rows["model"].isin(BASELINES)].sort_values("mean", kind="stable")
    best = best.drop_duplicates("metric", keep="last").set_index("metric")
    clauses = []
    for standing, words in _STANDINGS.items():
        found = judged[judged["standing"] == standing]
        figures = [
            f"{metric_label(metric)} ({mean:.3f} against {best['mean'][metric]:.3f} "
            f"for {best['model'][metric]})"
            for metric, mean in zip(found["metric"], found["mean"], strict=True)
        ]
        if figures:
            clauses.append(f"{words} on {_listed(figures)}")
    if "within_auroc" in set(own["metric"]) - set(judged["metric"]):
        clauses.append("too few diseases have both outcomes to judge within-disease AUROC")
    ahead = judged["standing"] == "ahead"
    claim = "does not beat the baselines"
    if ahead.any():
        claim = "beats every baseline" if ahead.all() else "beats the baselines only in part"
    return f"{opening} {model} {claim}: it is {'; '.join(clauses)}."


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
