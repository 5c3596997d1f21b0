"""An evaluation's figures, drawn without pyplot and so without a display."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from kgsparql.errors import InputError
from kgsparql.evaluation.metrics import calibration, decided, ordinal
from kgsparql.evaluation.results import (
    BASELINES,
    OVER_DISEASES,
    Evaluation,
    metric_label,
    split_label,
)
from kgsparql.evaluation.verdict import main_model
from kgsparql.files import StrPath, atomic
from kgsparql.output.wording import capitalised, printable

_Panel = Callable[[Axes], None]
_PANEL_INCHES = (5.6, 4.4)
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_GREY = "#777777"
_DASHES = ("--", "-.", (0, (1, 1)), (0, (6, 1, 1, 1, 1, 1)), (0, (2, 4)))
# A tenth with fewer pairs would draw noise as miscalibration.
_FEWEST_PAIRS = 10


def figures(evaluation: Evaluation) -> dict[str, Figure]:
    """Every figure that the evaluation has data for, by caption."""
    return {caption: _sheet([panel]) for _, caption, panel in _panels(evaluation)}


def save(evaluation: Evaluation, path: StrPath) -> None:
    """Write all the figures as one SVG or PNG picture."""
    _write(_sheet([panel for _, _, panel in _panels(evaluation)]), Path(path))


def save_each(evaluation: Evaluation, folder: StrPath) -> None:
    """Write each figure to the folder, as SVG and as PNG."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, _, panel in _panels(evaluation):
        figure = _sheet([panel])
        for extension in ("svg", "png"):
            _write(figure, Path(folder) / f"{name}.{extension}")


def svg(figure: Figure) -> str:
    """A figure as an element to put in a page."""
    text = _render(figure, "svg").decode()
    return text[text.index("<svg") :]


def _write(figure: Figure, path: Path) -> None:
    with atomic(path) as draft:
        draft.write_bytes(_render(figure, path.suffix[1:].lower()))


def _render(figure: Figure, kind: str) -> bytes:
    picture = io.BytesIO()
    # Without a date or random identifiers, the same figures give the same file.
    with mpl.rc_context({"svg.hashsalt": "kgsparql", "svg.fonttype": "none"}):
        figure.savefig(picture, format=kind, dpi=150, metadata={"Date": None, "Creator": None})
    return picture.getvalue()


def _sheet(panels: list[_Panel]) -> Figure:
    if not panels:
        raise InputError("This evaluation has no figures to draw. Write it as a table.")
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down = -(-len(panels) // across)
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width * across, height * down), layout="constrained")
    # Subfigures, so that one panel's long labels don't squeeze those above and below it.
    cells = figure.subfigures(down, across, squeeze=False, hspace=0.03, wspace=0.03)
    for cell, panel in zip(cells.flat, panels, strict=False):
        axes = cell.add_subplot()
        axes.spines[["top", "right"]].set_visible(False)
        panel(axes)
    return figure


def _panels(evaluation: Evaluation) -> Iterator[tuple[str, str, _Panel]]:
    """Each figure's file name, caption and drawing."""
    for split, table in evaluation.table.groupby("split", sort=False):
        label, name = split_label(str(split)), str(split).replace(":", "-")
        held_out = decided(evaluation.predictions[evaluation.predictions["split"] == split])
        areas = table[table["metric"] == "auroc"].set_index("model")["mean"]
        if len(areas):
            title = f"ROC curves on {label}"
            yield f"roc-{name}", title, partial(_roc, title, held_out, areas)
        # The cancer subsets are there to be compared with the whole, which the curves show.
        if ":" in str(split):
            continue
        for metric in table["metric"].unique():
            if metric.startswith(("auroc", *OVER_DISEASES)):
                title = f"{capitalised(metric_label(metric))} on {label}"
                panel = partial(_comparison, title, table[table["metric"] == metric])
                stem = f"{metric.replace('@', '-at-').replace('_', '-')}-{name}"
                yield stem, f"{title}, beside the baselines", panel
        # Repeats score the same pairs again, and would pass for more evidence.
        own = held_out[
            (held_out["model"] == main_model(table["model"])) & (held_out["repeat"] == 0)
        ]
        tenths = calibration(own).query(f"pairs >= {_FEWEST_PAIRS}")
        if len(areas) and len(tenths):
            title = f"Calibration on {label}"
            panel = partial(_calibration, title, tenths, main_model(table["model"]))
            yield f"calibration-{name}", title, panel
    if len(evaluation.importance):
        title = "The forest's most important features"
        yield "importance", title, partial(_importance, title, evaluation.importance.head(20))


def _roc(title: str, held_out: pd.DataFrame, areas: "pd.Series[float]", axes: Axes) -> None:
    """Curves are averaged over folds, so that the area under each is the table's AUROC."""
    steps = np.linspace(0, 1, 201)
    colours, dashes = cycle(_COLOURS), cycle(_DASHES)
    for model, rows in held_out.groupby("model", sort=False):
        curves = [
            np.interp(steps, *roc_curve(fold["approved"], ordinal(fold["score"]))[:2])
            for _, fold in rows.groupby(["repeat", "fold"])
            if fold["approved"].nunique() == 2
        ]
        line = axes.plot(
            [0, *steps], [0, *np.mean(curves, axis=0)], label=f"{model} {areas[model]:.3f}"
        )[0]
        if model in BASELINES:
            line.set(color=_GREY, linestyle=next(dashes), linewidth=1.1)
        else:
            line.set(color=next(colours), zorder=3)
    axes.set(xlabel="Terminated pairs called approved", ylabel="Approved pairs called approved")
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01))
    axes.set_title(title, fontsize=10)
    axes.legend(title="AUROC", loc="lower right", fontsize=8, title_fontsize=8, handlelength=3)


def _comparison(title: str, rows: pd.DataFrame, axes: Axes) -> None:
    colours = [_GREY if model in BASELINES else _COLOURS[0] for model in rows["model"]]
    axes.hlines(rows["model"], rows["low"], rows["high"], colors=colours)
    axes.scatter(rows["mean"], rows["model"], c=colours, zorder=3)
    ends = rows["high"].fillna(rows["mean"])
    for model, mean, end in zip(rows["model"], rows["mean"], ends, strict=True):
        axes.annotate(
            f"{mean:.3f}", (end, model), (6, 0), textcoords="offset points", va="center", size=8
        )
    widest = ends.max() or 1
    if "auroc" in rows["metric"].iloc[0]:
        axes.axvline(0.5, color="#CCCCCC", linewidth=1, zorder=0)
        widest = 1
    few = "Mean, over too few diseases for an interval"
    spread = "Mean, with a 95% interval over diseases" if rows["low"].notna().any() else few
    axes.set(xlabel=spread, xlim=(0, 1.13 * widest), ylim=(len(rows) - 0.5, -0.5))
    axes.set_title(title, fontsize=10)


def _calibration(title: str, tenths: pd.DataFrame, model: str, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle="--", linewidth=1, label="perfect")
    axes.plot(tenths["predicted"], tenths["observed"], "o-", color=_COLOURS[0], label=model)
    for x, y, pairs in tenths.itertuples(index=False):
        axes.annotate(f"{pairs:,}", (x, y), (-4, 5), textcoords="offset points", ha="right", size=8)
    axes.set(xlim=(-0.05, 1.03), ylim=(-0.03, 1.06), ylabel="Share that was approved")
    axes.set_xlabel("Predicted probability of approval (numbers: pairs)")
    axes.set_title(title, fontsize=10)
    axes.legend(loc="lower right", fontsize=8)


def _importance(title: str, rows: pd.DataFrame, axes: Axes) -> None:
    places = np.arange(len(rows))
    axes.barh(places, rows["mean"], xerr=rows["sd"].fillna(0), color=_COLOURS[0])
    # A graph's own class names are text, even with dollar signs in them.
    names = [printable(name)[:40] for name in rows["feature"]]
    axes.set_yticks(places, names, fontsize=8, parse_math=False)
    axes.set(xlabel="Share of the fall in impurity", ylim=(len(rows) - 0.4, -0.6))
    axes.set_title(title, fontsize=10)
