"""The report of an evaluation."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from kgsparql.evaluation.results import (
    BASELINES,
    LEVELS,
    MEANINGS,
    OVER_DISEASES,
    Evaluation,
    metric_label,
    split_label,
)
from kgsparql.graph.source_list import age
from kgsparql.output.evaluation_text import by_confidence, wide
from kgsparql.output.report.templates import render
from kgsparql.output.wording import capitalised
from kgsparql.sources.opening import EXAMPLE

# A table's columns: first how well drugs are ranked for a disease, then how pairs are classified.
_GROUPS = (OVER_DISEASES, ("auroc", "pooled", "auprc", "coverage"), ("",))


def _tables(table: pd.DataFrame, split: str) -> Iterator[pd.DataFrame]:
    rows = table[table["split"] == split]
    for metrics in _GROUPS:
        chosen = rows["metric"].str.startswith(metrics)
        if chosen.any():
            yield wide(rows[chosen], split)
        rows = rows[~chosen]
    if len(levels := by_confidence(table, split)):
        yield levels


def split_tables(evaluation: Evaluation) -> list[dict[str, object]]:
    """The title, verdict and tables of each split."""
    return [
        {
            "title": split_label(split),
            "verdict": evaluation.verdicts.get(split, ""),
            "tables": list(_tables(evaluation.table, split)),
        }
        for split in evaluation.table["split"].unique()
        if split.partition(":")[2] not in LEVELS
    ]


def _measures(table: pd.DataFrame) -> dict[str, str]:
    """The meaning of each measure in the table, by its heading."""
    return {
        capitalised(metric_label(start)) + "k" * start.endswith("@"): meaning
        for start, meaning in MEANINGS.items()
        if table["metric"].str.startswith(start).any()
    }


def evaluation_page(evaluation: Evaluation) -> str:
    """The whole page, with its plots inline."""
    from kgsparql.output import plots

    models = set(evaluation.table["model"])
    figures = plots.figures(evaluation)
    return render(
        "evaluation.html",
        evaluation=evaluation,
        is_example=evaluation.graph == EXAMPLE,
        age=age(evaluation.sources),
        splits=split_tables(evaluation),
        measures=_measures(evaluation.table),
        baselines={name: meaning for name, meaning in BASELINES.items() if name in models},
        plots={caption: Markup(plots.svg(figure)) for caption, figure in figures.items()},
    )
