"""An evaluation as text for a terminal."""

import textwrap
from typing import Any

import pandas as pd

from kgsparql.evaluation.results import LEVELS, OVER_DISEASES, Evaluation, metric_label, split_label
from kgsparql.evaluation.verdict import main_model
from kgsparql.output.terminal import format_table
from kgsparql.output.wording import capitalised, printable

_OVER_PAIRS = ("auroc", "auprc", "f1", "accuracy", "kappa")


def wide(table: pd.DataFrame, split: str) -> pd.DataFrame:
    """One split's figures as text, with a row per model and a column per metric."""
    rows = table[table["split"] == split]
    cells = rows.assign(cell=[_cell(row) for row in rows.itertuples()])
    shown = cells.pivot(index="model", columns="metric", values="cell")
    shown = shown.reindex(index=rows["model"].unique(), columns=rows["metric"].unique())
    return shown.fillna("").rename(columns=metric_label).rename_axis(columns=None).reset_index()


def by_confidence(table: pd.DataFrame, split: str) -> pd.DataFrame:
    """The main model's figures as text, with a row for each level of confidence that it gave."""
    own = table[table["model"] == main_model(table["model"])]
    levels = own["split"].map({f"{split}:{level}": level for level in LEVELS})
    rows = own.assign(split=split, model=levels).dropna(subset="model")
    if rows.empty:
        return pd.DataFrame()
    shown = wide(rows, split).rename(columns={"model": "confidence"})
    shown.insert(1, "diseases", shown["confidence"].map(rows.groupby("model")["n"].max()))
    return shown


def _cell(row: Any) -> str:
    if row.metric.startswith(OVER_DISEASES):
        spread = "" if pd.isna(row.low) else f" [{row.low:.3f}, {row.high:.3f}]"
    else:
        spread = "" if pd.isna(row.sd) else f" ±{row.sd:.3f}"
    return f"{row.mean:.3f}{spread}"


def format_evaluation(evaluation: Evaluation) -> str:
    """The data, each split's figures and verdict, and how they were made."""
    table = evaluation.table
    blocks = [format_table(evaluation.summary.reset_index(names="data"))]
    for split, verdict in evaluation.verdicts.items():
        blocks.append(f"== {capitalised(split_label(split))} ==")
        for metrics in (_OVER_PAIRS, OVER_DISEASES):
            rows = table[(table["split"] == split) & table["metric"].str.startswith(metrics)]
            if len(rows):
                blocks.append(format_table(wide(rows, split)))
        blocks.append(_wrapped(verdict))
        if len(levels := by_confidence(table, split)):
            blocks.append(format_table(levels))
    if len(evaluation.importance):
        best = ", ".join(evaluation.importance["feature"].head(5))
        blocks.append(_wrapped(f"The forest's most important features: {best}."))
    blocks.append("\n".join(_wrapped(f"- {line}", "  ") for line in evaluation.protocol))
    return "\n\n".join(blocks)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(printable(text), 98, subsequent_indent=indent, break_on_hyphens=False)
