"""Tables and evidence as aligned text for a terminal."""

import textwrap
import unicodedata
from collections.abc import Iterator
from typing import Any

import pandas as pd

from kgsparql.output import wording
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking

_NAME_WIDTH = 40


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        (unicodedata.east_asian_width(letter) in "WF") + (not unicodedata.combining(letter))
        for letter in text
    )


def format_table(frame: pd.DataFrame) -> str:
    """Every row of a table, with text to the left and numbers to the right."""
    columns = []
    for heading, column in frame.items():
        values = column.astype(object).where(column.notna(), None)
        cells = [wording.figure(heading), *map(wording.figure, values)]
        width = max(map(_width, cells))
        cells.insert(1, "-" * width)
        pad = str.rjust if pd.api.types.is_numeric_dtype(column.infer_objects()) else str.ljust
        columns.append([pad(cell, width + len(cell) - _width(cell)) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _short(name: str) -> str:
    return name if len(name) <= _NAME_WIDTH else name[: _NAME_WIDTH - 1] + "…"


def _scored(rows: pd.DataFrame) -> str:
    shown = pd.DataFrame({"rank": rows["rank"].astype("Int64")})
    shown["drug"] = rows["drug_name"].fillna("").map(_short)
    shown["identifier"] = rows["drug"]
    shown["score"] = rows["score"]
    if "rank_low" in rows:
        low, high = (
            rows[end].astype("Int64").astype("string") for end in ("rank_low", "rank_high")
        )
        shown["rank range"] = low + "-" + high
    shown["intermediates"] = rows["intermediates"].astype("Int64")
    shown["remarks"] = [wording.remarks(row) for row in records(rows)]
    return format_table(shown if shown["remarks"].any() else shown.drop(columns="remarks"))


def _titled(row: dict[str, Any], role: str) -> str:
    name, identifier = row[f"{role}_name"], row[role]
    both = name and identifier and name != identifier
    return wording.printable(f"{name} ({identifier})" if both else name or identifier)


def _blocks(rows: pd.DataFrame, limit: int) -> Iterator[str]:
    has_score = rows["score"].notna()
    scored, unscored = rows[has_score], rows[~has_score]
    best = f"the best {limit} of " if len(scored) > limit else ""
    count = f"{len(scored):,} ranked drug{'' if len(scored) == 1 else 's'}"
    yield f"{_titled(records(rows.head(1))[0], 'disease')}: {best}{count}"
    if len(scored):
        yield _scored(scored.head(limit))
    if len(unscored):
        lines = [f"  {_titled(r, 'drug')}: {wording.remarks(r)}" for r in records(unscored[:5])]
        if len(unscored) > len(lines):
            lines.append(f"  and {len(unscored) - len(lines):,} more, which -o FILE lists")
        yield "\n".join([f"No score for {len(unscored):,}:", *map(wording.printable, lines)])


def format_ranking(ranking: Ranking, limit: int = 20) -> str:
    """The best ``limit`` drugs for each disease, then the candidates that got no score."""
    diseases = ranking.table.groupby("disease", sort=False, observed=True)
    blocks = (block for _, rows in diseases for block in _blocks(rows, limit))
    return "\n\n".join(blocks) or "No candidates are left to rank."


def format_evidence(ranking: Ranking) -> str:
    """Each row's score, and the paths and precedents that made it, with their sources."""
    blocks = []
    for row in records(ranking.table):
        score = "no score" if row["score"] is None else f"score {wording.figure(row['score'])}"
        lines = [f"{_titled(row, 'drug')} for {_titled(row, 'disease')}: {score}"]
        for part, meaning in wording.parts(ranking).items():
            if row[part] is not None:
                text = f"{part} = {wording.figure(row[part])}. {meaning}"
                lines += textwrap.wrap(text, 98, initial_indent="  ", subsequent_indent="    ")
        notes = [wording.remarks(row), wording.caveat(row)]
        lines += [f"  Note: {note}" for note in notes if note]
        pieces = ranking.evidence.get((row["drug"], row["disease"]), ())
        if pieces:
            lines += [
                "",
                "   fall  evidence (how far the score falls without it; below 0: against)",
            ]
        for piece in pieces:
            summary = wording.summary(ranking, ranking.iris[row["drug"]], piece)
            lines.append(f"{wording.figure(float(piece.fall)):>7}  {summary}")
            for line in wording.statements(ranking, piece.edges):
                subject, target = (wording.name(ranking, i) for i in (line.subject, line.object))
                sources = line.sources and f"  [{line.sources}]"
                lines.append(f"{'':11}{subject} – {line.predicates} → {target}{sources}")
        blocks.append("\n".join(map(wording.printable, lines)))
    return "\n\n".join(blocks)


def format_runs(runs: pd.DataFrame) -> str:
    """The table of stored runs."""
    if runs.empty:
        return "No runs are stored. `kgsparql rank --write-back` stores one."
    others = runs["diseases"].map(lambda count: f" and {count - 1:,} more" if count > 1 else "")
    shown = runs.assign(
        time=runs["time"].str[:19].where(runs["complete"], "cut short"),
        disease=runs["first_disease"].map(_short) + others,
    )
    return format_table(shown[["run", "time", "method", "predictions", "disease"]])
