"""One pair's evidence as a figure for a paper: a row for each path or precedent."""

import textwrap
import warnings
from collections.abc import Sequence
from itertools import accumulate

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Patch, PathPatch
from matplotlib.path import Path

from kgsparql.errors import UsageError
from kgsparql.files import StrPath, atomic
from kgsparql.output import plots, sentences, wording
from kgsparql.output.network import COLOURS, Chain, Link, Network, Node, supports
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking

# In inches, with y running down the page.
_WIDTH, _MARGIN, _END, _BEND, _TOP = 10.0, 0.1, 1.15, 0.3, 0.75
_BOX, _SHORTEST_LINK, _LINE = 1.15, 0.85, 0.125
# Letters per inch, on the safe side, and the most lines, of a box and of a line's label.
_BOX_TEXT, _LINK_TEXT = (15, 6), (17, 4)
_INK, _MUTED, _STROKE, _CAUTION = "#1e2933", "#58646f", "#8c98a1", "#8f3a10"
_FONTS = ["Helvetica", "Arial", "DejaVu Sans"]


def _wrapped(text: str, inches: float, letters: float, lines: int) -> str:
    width = int(inches * letters)
    text = wording.printable(text)[: 2 * width * lines]
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")


def _height(text: str) -> float:
    return _LINE * (text.count("\n") + 1)


class _Row:
    """A chain, spread evenly between the drug's box and the disease's."""

    def __init__(self, number: int, chain: Chain, width: float) -> None:
        self.number, self.chain = number, chain
        self.start = _MARGIN + _END + _BEND
        span, boxes = width - 2 * self.start, len(chain.nodes) - 2
        self.box = _BOX if boxes > 2 else 1.45 * _BOX
        self.link = (span - boxes * self.box) / (boxes + 1)

    def _texts(self, link: Link) -> list[str]:
        return [_wrapped(text, self.link, *_LINK_TEXT) for text in (link.label, link.note)]

    @property
    def height(self) -> float:
        """Enough for its longest text."""
        boxes = (_wrapped(node.label, self.box, *_BOX_TEXT) for node in self.chain.nodes[1:-1])
        labels = (text for link in self.chain.links for text in self._texts(link))
        return 0.3 + max([*map(_height, boxes), *(2 * _height(text) for text in labels)])

    def draw(self, axes: Axes, y: float, middle: float) -> None:
        """Draw it at the height ``y``, joined to the two ends at ``middle``."""
        for place, link in enumerate(self.chain.links):
            left = self.start + place * (self.link + self.box)
            right = left + self.link
            path = [(left, y), (right, y)]
            codes = [Path.MOVETO, Path.LINETO]
            if place == 0:
                bend = left - _BEND / 2
                path[:0] = [(left - _BEND, middle), (bend, middle), (bend, y)]
                codes[1:1] = [Path.CURVE4] * 3
            if place == len(self.chain.links) - 1:
                bend = right + _BEND / 2
                path += [(bend, y), (bend, middle), (right + _BEND, middle)]
                codes += [Path.CURVE4] * 3
            else:
                _draw_box(axes, self.chain.nodes[place + 1], right, self.box, y)
            dashes = (0, (3, 3)) if link.kind == "inferred" else "-"
            axes.add_patch(PathPatch(Path(path, codes), fill=False, color=_STROKE, ls=dashes))
            if link.arrow:
                x, head = (right - 0.04, ">") if link.arrow == "forward" else (left + 0.04, "<")
                axes.plot(x, y, head, color=_STROKE, markersize=4.5)
            label, note = self._texts(link)
            centre = (left + right) / 2
            axes.text(centre, y - 0.04, label, size=7, color=_INK, ha="center", va="bottom")
            axes.text(centre, y + 0.05, note, size=6.5, color=_MUTED, ha="center", va="top")
        disc = {"boxstyle": "circle,pad=.2", "facecolor": "white", "edgecolor": _STROKE}
        axes.text(
            self.start - 0.07, y, str(self.number), size=6, ha="center", va="center", bbox=disc
        )


def _draw_box(axes: Axes, node: Node, left: float, width: float, y: float) -> None:
    label, colour = _wrapped(node.label, width, *_BOX_TEXT), COLOURS[node.group]
    box = _box(axes, left, width, y, _height(label) + 0.14)
    tint = tuple(0.89 + 0.11 * part for part in to_rgb(colour))
    box.set(facecolor="white" if node.hub else tint, edgecolor=(colour, 0.35 if node.hub else 1))
    ink = _MUTED if node.hub else _INK
    axes.text(left + width / 2, y, label, size=7.5, color=ink, ha="center", va="center", zorder=4)


def _draw_end(axes: Axes, name: str, left: float, y: float) -> None:
    label = _wrapped(name, _END, 12.5, 6)
    _box(axes, left, _END, y, 1.15 * _height(label) + 0.2).set_color(_INK)
    text = axes.text(left + _END / 2, y, label, size=8, ha="center", va="center", zorder=4)
    text.set(color="white", weight="bold")


def _box(axes: Axes, left: float, width: float, y: float, height: float) -> FancyBboxPatch:
    box = FancyBboxPatch((left, y - height / 2), width, height, "round,pad=0,rounding_size=.05")
    box.set_zorder(3)
    axes.add_patch(box)
    return box


def _draw_legend(axes: Axes, rows: Sequence[_Row], y: float) -> None:
    nodes = [node for row in rows for node in row.chain.nodes[1:-1]]
    groups = dict.fromkeys(node.group for node in nodes)
    axes.legend(
        handles=[Patch(color=COLOURS[group], label=group) for group in groups],
        loc="center left",
        bbox_to_anchor=(0, y),
        bbox_transform=axes.transData,
        ncols=len(COLOURS),
        fontsize=7.5,
        handlelength=0.8,
        frameon=False,
    )
    reading = "A label reads along its arrow, and its sources stand under the line."
    if any(link.kind == "inferred" for row in rows for link in row.chain.links):
        reading += " A dashed line is a likeness, and no statement of the graph."
    reading += " Pale boxes are hubs, which say less." * any(node.hub for node in nodes)
    axes.text(_MARGIN, y + 0.25, reading, size=7.5, color=_MUTED)


def _draw(ranking: Ranking) -> Figure:
    [row] = records(ranking.table)
    pieces = ranking.evidence.get((row["drug"], row["disease"]), ())
    if not pieces:
        reason = row["note"] or "no single path or precedent moves its score"
        raise UsageError(f"There is no evidence to draw for {row['drug']}: {reason}")
    drug, disease = (ranking.iris[row[end]] for end in ("drug", "disease"))
    pieces = tuple(sorted(pieces, key=lambda piece: piece.precedent is not None))
    network = Network(ranking)
    # A line reads as support, so what counts against the drug is only listed.
    chains = {n: network.chain(drug, disease, p) for n, p in enumerate(pieces, 1) if supports(p)}
    longest = max((len(chain.links) for chain in chains.values()), default=0)
    width = max(_WIDTH, 2 * (_MARGIN + _END + _BEND) + longest * (_SHORTEST_LINK + _BOX) - _BOX)
    rows = [_Row(number, chain, width) for number, chain in chains.items()]
    tops = list(accumulate((one.height for one in rows), initial=_TOP + 0.25 * (len(rows) < 2)))
    bottom = tops[-1] + 0.25 * (len(rows) < 2)

    key = [("", "Adds", "Evidence, and what it adds to the score (below zero, it counts against)")]
    for number, piece in enumerate(pieces, 1):
        texts = [wording.summary(ranking, drug, piece)]
        if case := piece.precedent:
            texts.append(sentences.full_citation(case))
        key.append((str(number), wording.figure(piece.fall), ". ".join(filter(None, texts))))
    key += [("", "Note", note) for note in (wording.remarks(row), wording.caveat(row)) if note]
    key = [(number, fall, _wrapped(text, width - 1.1, 17, 4)) for number, fall, text in key]
    lines = list(accumulate((_height(text) + 0.07 for *_, text in key), initial=bottom + 0.65))

    figure = Figure(figsize=(width, lines[-1] + _MARGIN))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(lines[-1] + _MARGIN, 0))
    axes.set_axis_off()
    names = [wording.name(ranking, iri) for iri in (drug, disease)]
    title = _wrapped(" for ".join(names), width, 10, 1)
    axes.text(_MARGIN, 0.28, title, size=12, weight="bold", color=_INK)
    subtitle, colour = f"Score {wording.figure(row['score'])}. A hypothesis for research.", _MUTED
    if confidence := ranking.confidence.get(row["disease"]):
        subtitle += f" {sentences.HEADLINES[confidence.level]}."
        colour = _CAUTION if confidence.level == "weak" else colour
    axes.text(_MARGIN, 0.5, subtitle, size=8.5, color=colour)

    middle = (_TOP + bottom) / 2
    for one, top in zip(rows, tops, strict=False):
        one.draw(axes, top + one.height / 2, middle)
    _draw_end(axes, names[0], _MARGIN, middle)
    _draw_end(axes, names[1], width - _MARGIN - _END, middle)
    _draw_legend(axes, rows, bottom + 0.2)
    for cells, y in zip(key, lines, strict=False):
        weight = "bold" if cells is key[0] else "normal"
        for x, cell in zip((_MARGIN, 0.35, 0.95), cells, strict=True):
            axes.text(x, y, cell, size=7.5, color=_INK, weight=weight, va="top")
    return figure


def write_figure(ranking: Ranking, path: StrPath) -> None:
    """Draw the evidence of a ranking that has one row, as SVG whose text can be edited."""
    style = mpl.rc_context({"text.parse_math": False, "font.sans-serif": _FONTS})
    with style, warnings.catch_warnings(), atomic(path) as draft:
        # The viewer's fonts draw the text, so a letter that matplotlib's lack is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draft.write_text(plots.svg(_draw(ranking)), encoding="utf-8")
