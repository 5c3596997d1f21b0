"""The one reader of tables: a header, then rows of trimmed text with their line numbers."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import numpy as np
import pandas as pd

from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.layout import COMMENT, Layout, find_header, split
from kgsparql.tables.sheets import MAX_LINE, Source, describe, open_sheets, problem

Row = tuple[int, list[str]]
Guess = Callable[[Sequence[str]], Layout]

HEADER_LINES = 30
MAX_COMMENT_LINES = 5_000
MAX_GAP = 2**20  # a spreadsheet may save every one of its empty rows
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_ROWS = 5_000_000

_ESCAPED_FORMULA = re.compile(r"^'(?=[=+\-@])")


@dataclass(frozen=True)
class Table:
    """A table being read. Under a header, every row has as many cells as the header."""

    name: str
    header: list[str]
    """Expected headings as the caller spells them, others as they stand. Empty without one."""
    rows: Iterator[Row]
    preamble: list[str]
    """The lines above the table."""


@contextmanager
def stream_table(
    source: Source, *, expected: Collection[str], headerless: Guess | None = None
) -> Iterator[Table]:
    """Open a table of any size.

    The header is the line with the most ``expected`` headings, in any letter case and
    punctuation. A table with none is an error, unless ``headerless`` (such as ``guess_layout``)
    can lay it out.
    """
    name = describe(source)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    with open_sheets(source) as sheets:
        head, rest, layout = _choose_sheet(sheets, expected, name)
        if layout is None:
            if headerless is None:
                raise InputError(
                    f"{name} has no header row. Name its columns in the first line; known "
                    f"headings include {', '.join(islice(expected, 8))}."
                )
            layout = headerless(head)
        lines = chain(head[layout.start :], rest)
        rows = _rows(lines, layout, name)
        header: list[str] = []
        if layout.headings:
            line, written = next(rows)
            header = _header(written, expected, name, line)
            below = [split(text, layout.delimiter) for text in head[line:] if text.strip()]
            if below and all(_width(row) == len(written) + 1 and row[0].isdigit() for row in below):
                header.insert(0, "")  # R gives its row numbers no heading
            rows = _under_header(rows, written, len(header), name)
        yield Table(name, header, rows, head[: layout.start])


def read_table(source: Source, *, expected: Collection[str]) -> pd.DataFrame:
    """A whole table as text, indexed by line number."""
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
    yield from islice(table.rows, limit)
    if next(table.rows, None):
        raise InputError(f"{table.name} has over {limit:,} rows, the limit. Split it.")


def _choose_sheet(
    sheets: dict[str, Iterator[str]], expected: Collection[str], name: str
) -> tuple[list[str], Iterator[str], Layout | None]:
    heads = {title: head for title, lines in sheets.items() if (head := _head(lines))}
    if not heads:
        raise InputError(f"{name} is empty. Check that it is the right file, and saved.")
    layouts = {title: find_header(head, expected) for title, head in heads.items()}
    headings = {title: layout.headings if layout else 0 for title, layout in layouts.items()}
    title, *rivals = (title for title in heads if headings[title] == max(headings.values()))
    if rivals:
        raise InputError(
            f"{name} has several sheets that could be the table ({title!r}, {rivals[0]!r}). "
            "Hide the others, or save the one you mean as CSV."
        )
    if len(heads) > 1:
        log.info("Reading the sheet %r of %s.", title, name)
    return heads[title], sheets[title], layouts[title]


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


def _rows(lines: Iterable[str], layout: Layout, name: str) -> Iterator[Row]:
    """Split lines into cells, passing over comments and empty rows."""
    record: list[str] = []  # the lines of the row being read
    number = last_row = layout.start
    reader = partial(csv.reader, delimiter=layout.delimiter, skipinitialspace=True)
    header_line = layout.start + 1 if layout.headings else None

    def feed() -> Iterator[str]:
        nonlocal number
        for line in lines:
            number += 1
            if number - last_row > MAX_GAP:
                raise problem(name, number, f"no row in the last {MAX_GAP:,} lines. Remove them.")
            if record or number == header_line or not COMMENT.match(line):
                record.append(line)
                yield line

    try:
        for cells in reader(feed()):
            if len(record) > 1:
                # Fine for a cell of several lines; but a stray quote would swallow rows unseen.
                next(reader(record, strict=True))
                if layout.delimiter == "\t" and _joins_rows(record, cells):
                    raise csv.Error
                cells = [" ".join(cell.split()) for cell in cells]
            cells = list(map(str.strip, cells))
            if "'" in record[0] or len(record) > 1:
                cells = [_ESCAPED_FORMULA.sub("", cell) for cell in cells]
            if any(cells):
                last_row = number
                yield number - len(record) + 1, cells
            record.clear()
    except csv.Error as error:
        raise problem(
            name, number - len(record) + 1, 'a quotation mark (") is never closed. Remove it.'
        ) from error


def _joins_rows(lines: list[str], cells: list[str]) -> bool:
    """Whether whole rows became one cell. Most tab-separated files leave their quotes bare."""
    return "\t" in "".join(cells) and len({line.count("\t") for line in lines}) == 1


def _header(cells: list[str], expected: Collection[str], name: str, line: int) -> list[str]:
    if len(cells) > MAX_COLUMNS:
        raise problem(name, line, f"over {MAX_COLUMNS:,} columns, the limit. Remove some.")
    known = {spelling_key(heading): heading for heading in expected}
    header: dict[str, int] = {}
    for index, cell in enumerate(cells):
        heading = known.get(spelling_key(cell), cell)
        if header.setdefault(heading, index) != index and spelling_key(cell) in known:
            raise problem(name, line, f"two columns are headed {heading!r}. Remove one.")
    by_index = {index: heading for heading, index in header.items()}
    return [by_index.get(index, "") for index in range(_width(cells))]


def _width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _under_header(rows: Iterator[Row], written: list[str], width: int, name: str) -> Iterator[Row]:
    for line, cells in rows:
        if cells == written:  # files that were joined end to end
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
