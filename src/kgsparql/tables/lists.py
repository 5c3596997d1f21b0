"""Lists of drugs, diseases or other concepts."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.mention import Mention
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.headings import CANDIDATE, CONCEPT, DISEASE, DRUG, MISSING, PLAIN, Headings
from kgsparql.tables.layout import COMMENT, Layout, guess_layout, is_identifier, split
from kgsparql.tables.sheets import Source, describe
from kgsparql.tables.table import Row, Table, bounded, problem, stream_table

Kind = Literal["drug", "disease", "concept"]

_HEADINGS: dict[Kind, Headings] = {"drug": DRUG + CANDIDATE, "disease": DISEASE, "concept": CONCEPT}


def read_list(source: "Source | Iterable[str]", *, kind: Kind) -> list[Mention]:
    """The distinct entries of a list, in order.

    The source is a file with one entry a line, a table with a column of identifiers or names, or
    the entries themselves.
    """
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        name = describe(source)
        expected = (_HEADINGS[kind] + PLAIN).all
        with stream_table(source, expected=expected, headerless=_list_layout) as table:
            entries = _headed(table, kind) if table.header else _headerless(table, kind)
    else:
        name = "The list"
        entries = [e if isinstance(e, Mention) else Mention(str(e).strip()) for e in source]
    distinct: dict[str, Mention] = {}
    for text, label in entries:
        label = "" if label in MISSING else label
        text = compact(label if text in MISSING else text)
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
    if above := [text for line in table.preamble if (text := line.strip(' \t\n,;"'))]:
        log.info("%s: passed over %r, above the header.", table.name, " / ".join(above)[:200])
    rows = [cells for _, cells in bounded(table)]
    main, label = (_HEADINGS[kind] + PLAIN).choose(table.header)
    if main in PLAIN.identifiers:
        column = table.header.index(main)
        if not any(is_identifier(row[column]) for row in rows):  # row numbers, or a lab's codes
            others = [heading for heading in table.header if heading != main]
            if (named := (_HEADINGS[kind] + PLAIN).choose(others))[0]:
                main, label = named
    columns = [dict(zip(table.header, row, strict=True)) for row in rows]
    return [Mention(row[main or ""], row[label] if label else "") for row in columns]


def _headerless(table: Table, kind: Kind) -> list[Mention]:
    return [entry for row in bounded(table) for entry in _entries(row, table.name, kind)]


def _entries(row: Row, name: str, kind: Kind) -> list[Mention]:
    line, cells = row
    cells = [text for cell in cells if (text := cell.rstrip(",; "))]
    identifiers = [cell for cell in cells if is_identifier(cell)]
    if len(cells) < 2 or len(identifiers) == len(cells):
        return [Mention(cell) for cell in cells]
    if len(identifiers) == 1:
        cells.remove(identifiers[0])
        return [Mention(identifiers[0], cells[0] if len(cells) == 1 else "")]
    raise problem(name, line, f"several columns, and none is headed {kind!r}. Add a header row.")
