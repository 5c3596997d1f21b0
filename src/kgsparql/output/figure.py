"""One pair's evidence as a figure for a paper."""

import textwrap
import warnings
from collections.abc import Sequence

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch
from matplotlib.path import Path

from kgsparql.errors import UsageError
from kgsparql.files import StrPath, atomic
from kgsparql.output import plots, wording
from kgsparql.output.network import COLOURS, Lane, Link, Network, Node, drawn
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking

# In inches, with y running down the page. Each lane has a left and a right edge.
_WIDTH, _ROW, _TOP, _LINE = 10.0, 0.56, 0.75, 0.19
_LANES: dict[Lane, tuple[float, float]] = {
    "drug": (0.1, 1.3),
    "near": (2.7, 4.5),
    "between": (3.7, 6.3),
    "far": (5.5, 7.3),
    "disease": (8.7, 9.9),
}
_BEND = 0.5
_INK, _MUTED = "#1e2933", "#58646f"
_FONTS = ["Helvetica", "Arial", "DejaVu Sans"]


def _wrapped(text: str, width: int, lines: int) -> str:
    text = wording.printable(text)[: 2 * width * lines]
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")


def _place(links: Sequence[Link]) -> tuple[dict[Node, float], float]:
    """Each box's height on the page, and where the network ends. A direct link runs on top."""
    nodes = list(dict.fromkeys(node for link in links for node in (link.left, link.right)))
    lanes = {lane: [node for node in nodes if node.lane == lane] for lane in _LANES}
    direct = any((link.left.lane, link.right.lane) == ("drug", "disease") for link in links)
    between, paired = len(lanes["between"]), max(len(lanes["near"]), len(lanes["far"]))
    rows = direct + between + paired
    bands = dict.fromkeys(_LANES, (direct + between, paired))
    bands |= {"drug": (0, rows), "between": (direct, between), "disease": (0, rows)}
    heights = {
        node: _TOP + _ROW * (start + length * (number + 0.5) / len(lanes[lane]))
        for lane, (start, length) in bands.items()
        for number, node in enumerate(lanes[lane])
    }
    return heights, _TOP + _ROW * rows


def _draw_link(axes: Axes, link: Link, heights: dict[Node, float], fans_out: bool) -> None:
    x1, x2 = _LANES[link.left.lane][1], _LANES[link.right.lane][0]
    y1, y2 = heights[link.left], heights[link.right]
    # A line has one level stretch, for its label. It bends where it meets other lines.
    level = y2 if fans_out else y1
    if (link.left.lane, link.right.lane) == ("drug", "disease"):
        level = _TOP + _ROW / 2
    start, end = x1 + _BEND * (level != y1), x2 - _BEND * (level != y2)
    if not link.edges and link.left.lane == "near":
        start, end, level = x2, x2, y2
    out, back = (x1 + start) / 2, (end + x2) / 2
    points = [(x1, y1), (out, y1), (out, level), (start, level)]
    points += [(end, level), (back, level), (back, y2), (x2, y2)]
    curve = [Path.CURVE4] * 3
    forward = {edge.subject == link.left.iri for edge in link.edges}
    line = FancyArrowPatch(
        path=Path(points, [Path.MOVETO, *curve, Path.LINETO, *curve]),
        arrowstyle="-",
        color="#ccd3d8" if link.left.hub or link.right.hub else "#8c98a1",
        linewidth=min(0.9 * link.weight, 5) or 0.9,
        linestyle="-" if link.edges else (0, (3, 3)),
    )
    axes.add_patch(line)
    if not link.edges:
        return
    middle = (start + end) / 2
    if len(forward) == 1:
        marker = ">" if True in forward else "<"
        size = 3.5 + line.get_linewidth()
        axes.plot(middle, level, marker, color=line.get_edgecolor(), markersize=size)
    label = _wrapped(link.label, int((end - start) * 19), 2)
    axes.text(middle, level - 0.06, label, size=6.5, color=_MUTED, ha="center", va="bottom")


def _draw_node(axes: Axes, node: Node, y: float) -> None:
    left, right = _LANES[node.lane]
    end, colour = node.lane in ("drug", "disease"), COLOURS[node.group]
    letters = int((right - left) * (11.5 if end else 15))
    label = _wrapped(node.label, letters, 5 if end else 2)
    caption = _wrapped(node.caption, int(letters * 1.4), 1)
    height = (0.15 if end else 0.125) * (label.count("\n") + 1) + 0.11 * bool(caption) + 0.13
    box = FancyBboxPatch(
        (left, y - height / 2), right - left, height, "round,pad=0,rounding_size=.05"
    )
    tint = tuple(0.89 + 0.11 * part for part in to_rgb(colour))
    box.set(facecolor="white" if node.hub else tint, zorder=3)
    box.set(edgecolor=(colour, 0.35 if node.hub else 1))
    axes.add_patch(box)
    shift = 0.055 * bool(caption)
    text = axes.text(*((left + right) / 2, y - shift), label, size=7.5, ha="center", va="center")
    text.set(color=_MUTED if node.hub else _INK, zorder=4)
    if end:
        box.set_color(_INK)
        text.set(color="white", weight="bold", size=8.5)
    bottom = ((left + right) / 2, y + height / 2 - 0.1)
    axes.text(*bottom, caption, size=6, color=_MUTED, ha="center", va="center", zorder=4)


def _draw(ranking: Ranking) -> Figure:
    [row] = records(ranking.table)
    pieces = ranking.evidence.get((row["drug"], row["disease"]), ())
    if not pieces:
        reason = row["note"] or "no single path or precedent moves its score"
        raise UsageError(f"There is no evidence to draw for {row['drug']}: {reason}")
    drug, disease = (ranking.iris[row[end]] for end in ("drug", "disease"))
    network = Network(ranking)
    lines = (link for piece in drawn(pieces) for link in network.links(drug, disease, piece))
    links = list({(link.left, link.right): link for link in lines}.values())
    heights, bottom = _place(links)
    notes = [wording.remarks(row), wording.caveat(row)]
    key = [
        ("Fall", "Evidence, and how far the score falls without it (below zero, it counts against)")
    ]
    key += [(wording.figure(p.fall), wording.summary(ranking, drug, p)) for p in pieces]
    key += [("Note", note) for note in notes if note]
    height = bottom + 0.95 + _LINE * len(key)

    figure = Figure(figsize=(_WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    title = f"{wording.name(ranking, drug)} for {wording.name(ranking, disease)}"
    axes.text(0.1, 0.28, _wrapped(title, 95, 1), size=12, weight="bold", color=_INK)
    subtitle = f"Score {wording.figure(row['score'])}. A hypothesis for research."
    axes.text(0.1, 0.5, subtitle, size=8.5, color=_MUTED)
    for link in links:
        _draw_link(axes, link, heights, sum(other.left == link.left for other in links) > 1)
    for node, y in heights.items():
        _draw_node(axes, node, y)

    groups = dict.fromkeys(node.group for node in heights if node.lane not in ("drug", "disease"))
    axes.legend(
        handles=[Patch(color=COLOURS[group], label=group) for group in groups],
        loc=(0.005, 1 - (bottom + 0.4) / height),
        ncols=len(COLOURS),
        fontsize=7.5,
        handlelength=0.8,
        frameon=False,
    )
    reading = "Arrows give the direction of the statements, and thicker lines have more sources."
    reading += " Dashed lines are precedents." * any(not link.edges for link in links)
    reading += " Pale boxes are hubs, which say less." * any(node.hub for node in heights)
    axes.text(0.1, bottom + 0.55, reading, size=7.5, color=_MUTED)
    for number, (fall, summary) in enumerate(key):
        y, weight = bottom + 0.9 + _LINE * number, "normal" if number else "bold"
        axes.text(0.1, y, fall, size=7.5, color=_INK, weight=weight)
        axes.text(0.75, y, _wrapped(summary, 160, 1), size=7.5, color=_INK, weight=weight)
    return figure


def write_figure(ranking: Ranking, path: StrPath) -> None:
    """Draw the evidence of a ranking that has one row, as SVG whose text can be edited."""
    style = mpl.rc_context({"text.parse_math": False, "font.sans-serif": _FONTS})
    with style, warnings.catch_warnings(), atomic(path) as draft:
        # The viewer's fonts draw the text, so a letter that matplotlib's lack is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draft.write_text(plots.svg(_draw(ranking)), encoding="utf-8")
