"""From lines to rows of cells, however their quotation marks were written."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from kgsparql.tables.layout import COMMENT, Layout
from kgsparql.tables.source import problem

Row = tuple[int, list[str]]

MAX_GAP = 2**20  # a spreadsheet may save every one of its empty rows

_ESCAPED = re.compile(r'(?<!\\)\\"')
_ESCAPED_FORMULA = re.compile(r"^'(?=[=+\-@])")
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"\d\d?[-/. ]+{_MONTH}(?:ch|s|\w*ber|\.)?(?:[-/ ]\d{{2,4}})?|{_MONTH}[-/]\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T]00:00:00)?|\d\d?([/.])\d\d?\1(?:\d\d|\d{4})",
    re.IGNORECASE,
)


def is_date(cell: str) -> bool:
    """Whether a cell is a date, such as Excel makes of the gene symbols SEPT2 and MARCH1."""
    return _DATE.fullmatch(cell) is not None


def split_rows(lines: Iterable[str], layout: Layout, name: str) -> Iterator[Row]:
    """Each row's line number and trimmed cells, passing over comments and empty rows."""
    number = last_row = layout.start
    delimiter = layout.delimiter
    header_line = layout.start + 1 if layout.headings else None
    tabs = None  # in the table's first row
    ahead = pairwise(chain(lines, [""]))
    for line, following in ahead:
        number += 1
        if number - last_row > MAX_GAP:
            raise problem(name, number, f"no row in the last {MAX_GAP:,} lines. Remove them.")
        if number != header_line and COMMENT.match(line):
            continue
        record = [line]
        if '"' not in line:
            cells = line.split(None if delimiter == " " else delimiter)
        elif (quoted := _quoted(line, delimiter)) is not None:
            cells = quoted
        elif (
            delimiter == "\t" and "\t" in line and (following.count("\t") == tabs or not following)
        ):
            # The next row is whole, so no cell runs on: this file, like KGX, quotes nothing.
            cells = [_quoted_cell(cell.strip()) for cell in line.split("\t")]
        else:
            try:
                cells = _running_on(record, (line for line, _ in ahead), delimiter)
            except csv.Error as error:
                text = 'a quotation mark (") is never closed. Remove it.'
                raise problem(name, number, text) from error
        cells = list(map(str.strip, cells))
        if "'" in line or len(record) > 1:
            cells = [_ESCAPED_FORMULA.sub("", cell) for cell in cells]
        if any(cells):
            last_row, tabs = number, line.count("\t") if tabs is None else tabs
            yield number, cells
        number += len(record) - 1


def _parse(lines: Iterable[str], delimiter: str, *, strict: bool) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict), [])


def _quoted(line: str, delimiter: str) -> list[str] | None:
    r"""The cells of a line that is quoted by the standard, or by R, which writes ``\"``."""
    try:
        return _parse([line], delimiter, strict=True)
    except csv.Error:
        return _quoted(_ESCAPED.sub('""', line), delimiter) if _ESCAPED.search(line) else None


def _quoted_cell(cell: str) -> str:
    return (_quoted(cell, "\t") or [cell])[0]


def _running_on(record: list[str], rest: Iterator[str], delimiter: str) -> list[str]:
    """The cells of a row that may take more lines, which are added to ``record``."""

    def lines() -> Iterator[str]:
        yield record[0]
        for line in rest:
            record.append(line)
            yield line

    cells = _parse(lines(), delimiter, strict=False)
    if len(record) == 1:
        return cells
    _parse(record, delimiter, strict=True)  # or a stray quote would swallow rows unseen
    return [" ".join(cell.split()) for cell in cells]
