"""The one reader of tables: a header, then rows of trimmed text with their line numbers."""

import csv
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.cells import Row, split_rows
from kgsparql.tables.headings import loose_keys, typed_key
from kgsparql.tables.layout import COMMENT, DELIMITERS, Layout, find_header, is_identifier, split
from kgsparql.tables.sheets import MAX_LINE, Sheet, each_sheet, open_sheets
from kgsparql.tables.source import Source, can_reopen, describe, problem, table_file
from kgsparql.tables.streams import has_more_lines

Guess = Callable[[Sequence[str]], Layout]

HEADER_LINES = 30
MAX_COMMENT_LINES = 5_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_ROWS = 5_000_000

_TOTALS = {"Total", "TOTAL", "total", "Totals", "Total:", "Grand Total", "Sum"}


@dataclass(frozen=True)
class Table:
    """A table being read. Under a header, every row has as many cells as the header."""

    name: str
    header: list[str]
    """Expected headings as the caller spells them, others as they stand. Empty without one."""
    rows: Iterator[Row]
    preamble: list[str]
    """The lines above the table."""
    source: Source


class _Start(NamedTuple):
    """A sheet with its first lines, and its header if it has one."""

    sheet: Sheet
    head: list[str]
    layout: Layout | None


@contextmanager
def stream_table(
    source: Source,
    *,
    expected: Collection[str],
    headerless: Guess | None = None,
    row_names: bool = False,
) -> Iterator[Table]:
    """Open a table of any size.

    The header is the line with the most ``expected`` headings, in any letter case and
    punctuation. A table with none is an error, unless ``headerless`` (such as ``guess_layout``)
    can lay it out. ``row_names`` admits R's ``write.table``, which separates cells by spaces
    and gives the first column no heading.
    """
    name = describe(source)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    with open_sheets(source) as sheets:
        delimiters = DELIMITERS + " " * row_names
        heads = [(sheet, _head(sheet.lines)) for sheet in sheets]
        starts = [_Start(s, head, find_header(head, expected, delimiters)) for s, head in heads]
        sheet, head, layout = _choose_sheet(starts, name, may_lack_header=bool(headerless))
        if sheet.title and not isinstance(source, pd.DataFrame) and table_file(source).sheets:
            name = f"{name} ({sheet.title})"
        if layout is None:
            if headerless is None:
                raise InputError(
                    f"{name} has no header row. Name its columns in the first line; known "
                    f"headings include {', '.join(islice(expected, 8))}."
                )
            layout = headerless(head)
        rows = split_rows(chain(head[layout.start :], sheet.lines), layout, name)
        header: list[str] = []
        if layout.headings:
            line, written = next(rows)
            header = _header(written, expected, name, line)
            below = [split(text, layout.delimiter) for text in head[line:] if text.strip()]
            wider = [_width(row) == len(written) + 1 for row in below]
            if any(wider) if row_names else below and all(wider) and _are_numbered(below):
                header.insert(0, "")  # R gives its row numbers no heading
            rows = _under_header(rows, written, len(header), name)
        _check_unseen(sheet, header, expected, layout.start, name)
        yield Table(name, header, rows, head[: layout.start], source)


def read_table(source: Source, *, expected: Collection[str]) -> pd.DataFrame:
    """A whole table as text, indexed by line number. Sheets that were asked for are joined."""
    sheets = each_sheet(source)
    frames = [_read_sheet(sheet, expected) for sheet in sheets]
    if len(frames) == 1:
        return frames[0]
    for sheet, frame in zip(sheets, frames, strict=True):
        title = "" if isinstance(sheet, pd.DataFrame) else table_file(sheet).sheets[0]
        frame.index = pd.Index([f"{line} of {title!r}" for line in frame.index])
    return pd.concat(frames).fillna("")


def _read_sheet(source: Source, expected: Collection[str]) -> pd.DataFrame:
    # One flat list: with a list for each row, the garbage collector would take half the time.
    lines, cells = [], []
    with stream_table(source, expected=expected) as table:
        for line, row in bounded(table):
            lines.append(line)
            cells += row
    # Margins and row numbers have no heading, and go. Other such columns must not pass unseen.
    names = [heading or f"column {n}" for n, heading in enumerate(table.header, 1)]
    grid = np.array(cells, dtype=object).reshape(len(lines), len(names))
    frame = pd.DataFrame(grid, np.array(lines, dtype=int), names, dtype=object)
    wanted = [bool(h) or _holds_data(grid[:, n], n) for n, h in enumerate(table.header)]
    return frame.loc[:, wanted]


def _holds_data(cells: np.ndarray, position: int) -> bool:
    filled = [cell for cell in cells if cell]
    is_numbering = all(map(str.isdigit, filled)) and len(set(filled)) == len(filled)
    return bool(filled) and not (position == 0 and is_numbering)


def bounded(table: Table) -> Iterator[Row]:
    """The rows of a table that is to be held in memory."""
    limit = min(MAX_ROWS, MAX_CELLS // max(len(table.header), 1))
    refusal = InputError(f"{table.name} has over {limit:,} rows, the limit. Split it.")
    source, lines = table.source, limit + len(table.preamble) + bool(table.header)
    if (
        not isinstance(source, pd.DataFrame)
        and can_reopen(source)
        and has_more_lines(source, lines)
    ):
        raise refusal
    yield from islice(table.rows, limit)
    if next(table.rows, None):
        raise refusal


def _choose_sheet(starts: list[_Start], name: str, *, may_lack_header: bool) -> _Start:
    """The one sheet that can be the table. Which of several is meant is for the user to say."""
    filled = [start for start in starts if start.head or start.sheet.unsaved]
    if not filled:
        raise InputError(f"{name} is empty. Check that it is the right file, and saved.")
    headings = [start.layout.headings if start.layout else 0 for start in filled]
    # A legend names one heading a row, where a table of pairs has two in one.
    enough = max(1, min(max(headings), 1 if may_lack_header else 2))
    tables = [
        start
        for start, found in zip(filled, headings, strict=True)
        if found >= enough or _looks_like_data(start.head, may_be_names=may_lack_header)
    ] or filled
    if len(tables) > 1:
        raise InputError(
            f"{name} has several sheets that could be the table: {_titles(tables)}. Name the one "
            "that you mean with `sheet=`, or each of those that belong together."
        )
    if others := [start for start in filled if start is not tables[0]]:
        log.warning(
            "%s: read the sheet %s, and not %s. To choose, use `sheet=`.",
            *(name, _titles(tables), _titles(others)),
        )
    return tables[0]


def _titles(starts: list[_Start]) -> str:
    return ", ".join(repr(start.sheet.title) for start in starts)


def _looks_like_data(head: list[str], *, may_be_names: bool) -> bool:
    """Whether a sheet without a header holds entries, rather than notes in sentences."""
    rows = [cells for line in head if any(cells := split(line, "\t"))]
    if 2 * sum(any(map(is_identifier, row)) for row in rows) > len(rows):
        return True
    are_short = [
        all(cell.count(" ") < 4 and cell[-1:] not in ".:" for cell in filter(None, row))
        for row in rows
    ]
    return may_be_names and len(rows) > 1 and all(are_short)


def _check_unseen(
    sheet: Sheet, header: list[str], expected: Collection[str], start: int, name: str
) -> None:
    """Say where a workbook holds other than what Excel shows of it."""
    keys = set(map(spelling_key, expected))
    used = {n for n, heading in enumerate(header, 1) if keys & loose_keys(heading)}
    for line, column in sheet.unsaved:
        if line > start and (column in used or not header):
            raise problem(
                name,
                line,
                "the file holds a formula but not its value. Open it in a spreadsheet and save it.",
            )
    if sheet.hidden_rows:
        log.warning(
            "%s: left out %s hidden or filtered %s. Show them and save, to have them read.",
            *(name, f"{sheet.hidden_rows:,}", "row" if sheet.hidden_rows == 1 else "rows"),
        )


def _head(lines: Iterator[str]) -> list[str]:
    """The lines in which to look for the header, or none if all are blank."""
    head, left, size = [], HEADER_LINES, 0
    for line in islice(lines, MAX_COMMENT_LINES):
        head.append(line)
        left -= bool(line.strip(" \t\n,;")) and not COMMENT.match(line)
        size += len(line)
        if not left or size > MAX_LINE:
            break
    return head if "".join(head).strip() else []


def _header(cells: list[str], expected: Collection[str], name: str, line: int) -> list[str]:
    if len(cells) > MAX_COLUMNS:
        raise problem(name, line, f"over {MAX_COLUMNS:,} columns, the limit. Remove some.")
    known = {spelling_key(heading): heading for heading in sorted(expected, key=_is_plain)}
    spelt = set(expected)
    header: dict[str, int] = {}
    for index, cell in enumerate(cells):
        heading = cell if cell in spelt else known.get(typed_key(cell), cell)
        if header.setdefault(heading, index) != index and heading in spelt:
            raise problem(name, line, f"two columns are headed {heading!r}. Remove one.")
        if heading and header[heading] != index:
            log.warning("%s: only the first column headed %r is read.", name, heading[:40])
    by_index = {index: heading for heading, index in header.items()}
    return [by_index.get(index, "") for index in range(_width(cells))]


def _is_plain(heading: str) -> bool:
    """Whether it isn't one of Neo4j's, such as ":LABEL", which must not stand for "label"."""
    return not heading.startswith(":")


def _are_numbered(rows: list[list[str]]) -> bool:
    return all(row[0].isdigit() for row in rows)


def _width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _under_header(rows: Iterator[Row], written: list[str], width: int, name: str) -> Iterator[Row]:
    for line, cells in rows:
        if cells == written:  # files that were joined end to end
            continue
        if cells[0] in _TOTALS and not any(map(str.isalpha, "".join(cells[1:]))):
            log.info("%s: passed over the totals in line %s.", name, line)
            continue
        if len(cells) != width:
            # A cell that spills over means shifted columns; one further out is a side note.
            if any(cells[width : width + 1]):
                raise problem(
                    name,
                    line,
                    "more cells than headings. Give each column a heading, and "
                    "put quotation marks around a cell that holds the separator.",
                )
            cells = cells[:width] + [""] * (width - len(cells))
        yield line, cells
