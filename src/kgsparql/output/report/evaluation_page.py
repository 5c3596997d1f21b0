"""The report of an evaluation."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from kgsparql.evaluation.results import BASELINES, OVER_DISEASES, Evaluation, split_label
from kgsparql.output.evaluation_text import wide
from kgsparql.output.report.templates import render

# A table's columns: first how well drugs are ranked for a disease, then how pairs are classified.
_GROUPS = (OVER_DISEASES, ("auroc", "pooled", "auprc", "coverage"), ("",))


def _tables(table: pd.DataFrame, split: str) -> Iterator[pd.DataFrame]:
    rows = table[table["split"] == split]
    for metrics in _GROUPS:
        chosen = rows["metric"].str.startswith(metrics)
        if chosen.any():
            yield wide(rows[chosen], split)
        rows = rows[~chosen]


def split_tables(evaluation: Evaluation) -> list[dict[str, object]]:
    """The title, verdict and tables of each split."""
    return [
        {
            "title": split_label(split),
            "verdict": evaluation.verdicts.get(split, ""),
            "tables": list(_tables(evaluation.table, split)),
        }
        for split in evaluation.table["split"].unique()
    ]


def evaluation_page(evaluation: Evaluation) -> str:
    """The whole page, with its plots inline."""
    from kgsparql.output import plots

    models = set(evaluation.table["model"])
    figures = plots.figures(evaluation)
    return render(
        "evaluation.html",
        evaluation=evaluation,
        splits=split_tables(evaluation),
        baselines={name: meaning for name, meaning in BASELINES.items() if name in models},
        plots={caption: Markup(plots.svg(figure)) for caption, figure in figures.items()},
    )
