"""Lists of drugs, diseases or other concepts."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import pandas as pd

from kgsparql.concepts.identifiers import tidy
from kgsparql.concepts.mention import Mention
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.headings import CANDIDATE, CONCEPT, DISEASE, DRUG, MISSING, PLAIN, Headings
from kgsparql.tables.layout import COMMENT, Layout, guess_layout, is_identifier, split
from kgsparql.tables.sheets import each_sheet
from kgsparql.tables.source import Source, describe, problem
from kgsparql.tables.table import Table, bounded, stream_table

Kind = Literal["drug", "disease", "concept"]

_HEADINGS: dict[Kind, Headings] = {"drug": DRUG + CANDIDATE, "disease": DISEASE, "concept": CONCEPT}
BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
# In a list of one line. The names of diseases often hold commas, and "2,4-dinitrophenol" does.
_SEPARATORS = {
    "drug": re.compile(r";|,(?!\d)"),
    "disease": re.compile(";"),
    "concept": re.compile(";"),
}
_MAX_TITLE_LINES = 5


def read_list(source: Source | Iterable[str], *, kind: Kind) -> list[Mention]:
    """The distinct entries of a list, in order.

    The source is a file with one entry a line, a table with a column of identifiers or names, or
    the entries themselves.
    """
    if isinstance(source, pd.DataFrame) and source.shape[1] == 1 and not source.index.name:
        source = source.iloc[:, 0].dropna()  # whatever its heading
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        name = describe(source)
        expected = (_HEADINGS[kind] + PLAIN).all
        entries = []
        for sheet in each_sheet(source):
            with stream_table(sheet, expected=expected, headerless=_list_layout) as table:
                entries += _headed(table, kind) if table.header else _headerless(table, kind)
    else:
        name = "The list"
        entries = [e if isinstance(e, Mention) else Mention(str(e).strip()) for e in source]
    distinct: dict[str, Mention] = {}
    for text, label in entries:
        label = "" if label in MISSING else label
        text = tidy(BULLET.sub("", label if text in MISSING else text))
        if text:
            distinct.setdefault(text if is_identifier(text) else text.lower(), Mention(text, label))
    if not distinct:
        raise InputError(f"{name} names no {kind}. Give one a line.")
    return list(distinct.values())


def _list_layout(lines: Sequence[str]) -> Layout:
    """A comma is part of a name, unless it sets an identifier apart."""
    layout = guess_layout(lines)
    rows = [split(line, layout.delimiter) for line in lines if not COMMENT.match(line)]
    if any(len(row) > 1 and any(map(is_identifier, row)) for row in rows):
        return Layout(layout.delimiter, 0)
    return Layout("\t", 0)


def _headed(table: Table, kind: Kind) -> list[Mention]:
    check_titles(table, is_identifier)
    headings = _HEADINGS[kind] + PLAIN
    rows = [cells for _, cells in bounded(table)]
    main, label = headings.choose(table.header)
    if main is None:
        raise InputError(
            f"{table.name} has several columns that could be its {kind}s. Head one {kind!r}."
        )
    columns = {h: [row[i] for row in rows] for i, h in enumerate(table.header) if h}
    if main in PLAIN.identifiers and label and not any(map(is_identifier, columns[main])):
        main, label = headings.choose(columns.keys() - {main})  # row numbers, or a lab's own codes
    texts = columns.get(main or "", [])
    return list(map(Mention, texts, columns[label] if label else [""] * len(texts)))


def check_titles(table: Table, is_entry: Callable[[str], object]) -> None:
    """Entries above a word that looks like a heading must not be lost unseen."""
    lines = (line.strip(' \t\n,;"') for line in table.preamble if not COMMENT.match(line))
    titles = [line for line in lines if line]
    if len(table.header) == 1 and (len(titles) > _MAX_TITLE_LINES or any(map(is_entry, titles))):
        raise problem(
            table.name,
            len(table.preamble) + 1,
            "this reads as a heading, but entries stand above it. Move it up, or remove it.",
        )
    if titles:
        log.warning("%s: passed over %r, above the header.", table.name, " / ".join(titles)[:200])


def _headerless(table: Table, kind: Kind) -> list[Mention]:
    rows = [
        (line, [text for cell in cells if (text := cell.rstrip(",; "))])
        for line, cells in bounded(table)
    ]
    if len(rows) == 1 and all(map(is_identifier, rows[0][1])):
        return list(map(Mention, rows[0][1]))
    if len(rows) == 1 and not any(map(is_identifier, rows[0][1])):
        names = [name for cell in rows[0][1] for name in _SEPARATORS[kind].split(cell)]
        if len(names) > 1:
            log.info("%s: read its one line as %s entries.", table.name, len(names))
        return [Mention(name.strip()) for name in names]
    entries: list[Mention] = []
    for line, cells in rows:
        identifiers = list(filter(is_identifier, cells))
        if len(cells) < 2:
            entries += map(Mention, cells)
        elif len(identifiers) == 1:
            cells.remove(identifiers[0])
            entries.append(Mention(identifiers[0], cells[0] if len(cells) == 1 else ""))
        else:
            raise problem(
                table.name, line, f"several columns, and none is headed {kind!r}. Add a header row."
            )
    return entries
