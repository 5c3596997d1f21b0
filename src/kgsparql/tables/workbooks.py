"""An Excel workbook as its user sees it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple
from xml.etree import ElementTree

from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.streams import damaged

MAX_WORKBOOK_BYTES = 128 * 2**20
MAX_WORKBOOK_RATIO = 100


class Worksheet(NamedTuple):
    """A sheet's values. A hidden row is left empty, so that the others keep their numbers."""

    rows: list[Sequence[object]]
    title: str
    hidden_rows: int
    unsaved: list[tuple[int, int]]


def read_workbook(content: bytes, name: str, titles: Sequence[str]) -> list[Worksheet]:
    """The sheets with these titles, or else the visible ones that hold anything."""
    from openpyxl.reader.excel import ExcelReader

    with _reading(name):
        limit = min(MAX_WORKBOOK_BYTES, max(2**20, MAX_WORKBOOK_RATIO * len(content)))
        if len(content) == MAX_WORKBOOK_BYTES or _unpacked_size(content) > limit:
            raise _too_large(name)
        reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
        reader.read()
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        wanted = {title.strip().casefold() for title in titles}
        named = [s for s in reader.wb.worksheets if s.title.strip().casefold() in wanted]
        absent = wanted - {sheet.title.strip().casefold() for sheet in named}
        unread = [s.title for s in reader.wb.worksheets if s not in named]
        sheets = []
        size = 0  # counted again, since a few bytes can stand for a long text or many empty cells
        for sheet in named or [s for s in reader.wb.worksheets if s.sheet_state == "visible"]:
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
            hidden, unsaved = _unseen(reader.archive.read(members[sheet.title]))
            rows: list[Sequence[object]] = []
            hidden_rows = 0
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                size += 100 + 8 * len(row) + sum(len(v) for v in row if isinstance(v, str))
                if size > MAX_WORKBOOK_BYTES:
                    raise _too_large(name)
                hidden_rows += number in hidden and _is_filled(row)
                rows.append(() if number in hidden else row)
            if named or unsaved or any(map(_is_filled, rows)):
                sheets.append(Worksheet(rows, sheet.title, hidden_rows, unsaved))
    if absent and (unread if named else len(sheets) > 1):
        lacking = " or ".join(repr(title) for title in titles if title.strip().casefold() in absent)
        message = f"{name} has no sheet {lacking}. Choose among {', '.join(map(repr, unread))}."
        # A title may be meant for another file of the command, unless it looks like a slip.
        folded = [title.casefold() for title in unread]
        if not named or any(get_close_matches(title, folded, cutoff=0.75) for title in absent):
            raise InputError(message)
        log.warning(message)
    return sheets


def _is_filled(row: Sequence[object]) -> bool:
    return any(value is not None and str(value).strip() for value in row)


def _unseen(xml: bytes) -> tuple[set[int], list[tuple[int, int]]]:
    """Hidden rows and formulas without a value, which openpyxl's streaming reader passes over."""
    from openpyxl.utils.cell import coordinate_to_tuple

    hidden: set[int] = set()
    unsaved: list[tuple[int, int]] = []
    if not re.search(rb"""hidden=["'][1t]|<(?:\w+:)?f[ >/]""", xml):
        return hidden, unsaved
    number = 0
    for _, row in ElementTree.iterparse(io.BytesIO(xml)):
        if not row.tag.endswith("}row"):
            continue
        number = int(row.get("r", number + 1))
        if row.get("hidden") in ("1", "true"):
            hidden.add(number)
        else:
            unsaved += [
                coordinate_to_tuple(cell.attrib["r"]) if "r" in cell.attrib else (number, column)
                for column, cell in enumerate(row, 1)
                if cell.find("{*}f") is not None
                and not cell.findtext("{*}v")
                and cell.get("t") != "str"  # whose value may be the empty text
            ]
        row.clear()
    return hidden, unsaved


def _unpacked_size(content: bytes) -> int:
    return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we don't read
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets any exception out of a broken file
        raise damaged(name, error) from error


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to over {MAX_WORKBOOK_BYTES >> 20} MB or {MAX_WORKBOOK_RATIO} times its "
        "size, the limit for a workbook. Save the sheet as CSV."
    )
