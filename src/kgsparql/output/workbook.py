"""Rows as an Excel workbook in which text stays text."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from kgsparql.errors import LimitError
from kgsparql.files import StrPath, atomic
from kgsparql.output.wording import printable

# Excel's own limits: rows under a header, letters in a cell, and well under its links in a sheet.
MAX_ROWS = 2**20 - 1
_MAX_TEXT = 32_767
_LINKED_ROWS = 2_500
_MAX_WIDTH = 70
# Excel reads "_x0041_" as the letter A.
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class Link(str):
    """A web address of our own making, which a click may open."""


def check_size(*rows: int) -> None:
    """Refuse sheets that Excel would cut short."""
    if max(rows) > MAX_ROWS:
        raise LimitError(
            f"A sheet would have {max(rows):,} rows, and Excel shows {MAX_ROWS:,}. Keep fewer "
            "with `top=`, or write a .csv file.",
            asked=max(rows),
            limit=MAX_ROWS,
        )


def write_workbook(sheets: Mapping[str, Sequence[Any]], path: StrPath) -> None:
    """Write each sheet, given as its rows by heading or, if it has none, as its headings."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for title, rows in sheets.items():
        is_empty = isinstance(rows[0], str)
        header = list(dict.fromkeys(rows if is_empty else chain.from_iterable(rows)))
        _fill(book.create_sheet(title), header, [] if is_empty else rows)
    with atomic(path) as draft:
        book.save(draft)


def _fill(sheet: Any, header: list[str], rows: Sequence[Mapping[str, Any]]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    bold, blue = Font(bold=True), Font(color="0563C1", underline="single")

    def cell(value: object, number: int) -> object:
        if isinstance(value, float) and not value.is_integer():
            figure = WriteOnlyCell(sheet, value)
            figure.number_format = "0.000"
            return figure
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = _ESCAPE.sub("_x005F_", printable(value))[:_MAX_TEXT]
        is_link = isinstance(value, Link) and number <= _LINKED_ROWS
        if number and not is_link and text[0].isalpha():
            return text
        written = WriteOnlyCell(sheet, text)
        # Not a formula or an error code, even once the user has edited the cell.
        written.data_type, written.quotePrefix = "s", True
        if is_link:
            written.hyperlink, written.font = text, blue
        elif not number:
            written.font = bold
        return written

    for index, heading in enumerate(header, 1):
        texts = (value for row in rows[:100] if type(value := row.get(heading)) is str)
        width = max([len(heading) + 2, *map(len, texts)]) + 2
        sheet.column_dimensions[get_column_letter(index)].width = min(width, _MAX_WIDTH)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows) + 1}"
    sheet.append([cell(heading, 0) for heading in header])
    for number, row in enumerate(rows, 1):
        sheet.append([cell(row.get(heading), number) for heading in header])
