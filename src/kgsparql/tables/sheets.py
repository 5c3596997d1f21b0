"""Text files, workbooks and DataFrames, all as lines of delimited text."""

import io
import math
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from unicodedata import normalize

import charset_normalizer
import pandas as pd

from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.tables.streams import PEEK_BYTES, damaged, open_bytes

Source = StrPath | pd.DataFrame

MAX_LINE = 2**20
MAX_WORKBOOK_BYTES = 128 * 2**20
MAX_WORKBOOK_RATIO = 100

# In order of preference: a short UTF-8 list is valid in a code page too, and may look tidier.
_ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252"]
# What pasting from a web page or joining files leaves behind, unseen.
_INVISIBLE = str.maketrans({"\ufeff": None, "\u200b": None, "\xa0": " ", "\u202f": " "})


def describe(source: Source) -> str:
    """What messages call the source."""
    return "The DataFrame" if isinstance(source, pd.DataFrame) else str(source)


def problem(name: str, line: object, text: str) -> InputError:
    """The error for one line of a table."""
    return InputError(f"{name}, line {line}: {text}")


@contextmanager
def open_sheets(source: Source) -> Iterator[dict[str, Iterator[str]]]:
    """The lines of each sheet, by its title. Anything but a workbook is one sheet."""
    name = describe(source)
    if isinstance(source, pd.DataFrame):
        yield {"": _checked(_frame_lines(source), name)}
        return
    with open_bytes(source) as stream:
        start = stream.peek()
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{name} is an old or password-protected workbook. Save it as .xlsx or CSV."
            )
        if start.startswith((b"ustar\0", b"ustar  \0"), 257):
            raise InputError(f"{name} is a tar archive. Unpack it, and name the files in it.")
        if start.startswith(b"PK\x03\x04"):
            yield _workbook_sheets(stream.read(MAX_WORKBOOK_BYTES), name)
        else:
            text = io.TextIOWrapper(stream, _encoding(start, name))
            yield {"": _checked(iter(lambda: text.readline(MAX_LINE + 1), ""), name)}


def _encoding(start: bytes, name: str) -> str:
    if len(start) == PEEK_BYTES:  # end the sample between two characters
        end = max(start.rfind(b"\n"), start.rfind(b"\r"))
        start = start[: end + end % 2] if end > 0 else start
    readings = charset_normalizer.from_bytes(
        start, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    possible = {encoding for reading in readings for encoding in reading.could_be_from_charset}
    if not possible:
        raise InputError(f"{name} isn't text in a known encoding. Save it as UTF-8 CSV or .xlsx.")
    return min(possible, key=_ENCODINGS.index).replace("ascii", "utf_8")


def _checked(lines: Iterator[str], name: str) -> Iterator[str]:
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE:
                raise problem(name, number, f"over {MAX_LINE:,} characters. Is this a table?")
            if "\0" in line:
                raise problem(name, number, "binary data. Save the table as UTF-8 CSV or .xlsx.")
            yield line if line.isascii() else normalize("NFC", line.translate(_INVISIBLE))
    except UnicodeError as error:
        raise InputError(
            f"{name} changes its encoding somewhere after line {number}. Save it as UTF-8."
        ) from error


def _line(values: Iterable[object]) -> str:
    return "\t".join(map(_cell, values)).rstrip("\t") + "\n"


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = " ".join(str(value).split())
    return '"' + text.replace('"', '""') + '"' if text else ""


def _frame_lines(frame: pd.DataFrame) -> Iterator[str]:
    frame = frame.reset_index([n for n in frame.index.names if n and n not in frame.columns])
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    named = any(isinstance(column, str) for column in frame.columns)
    return map(_line, chain([tuple(frame.columns)] if named else [], rows))


def _workbook_sheets(content: bytes, name: str) -> dict[str, Iterator[str]]:
    import openpyxl

    with _reading_workbook(name):
        limit = min(MAX_WORKBOOK_BYTES, max(2**20, MAX_WORKBOOK_RATIO * len(content)))
        if len(content) == MAX_WORKBOOK_BYTES or _unpacked_size(content) > limit:
            raise _too_large(name)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets: dict[str, Iterator[str]] = {}
        size = 0  # counted again, since a few bytes can stand for a long text or many empty cells
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
            lines = []
            for row in sheet.iter_rows(values_only=True):
                size += 100 + 8 * len(row) + sum(len(v) for v in row if isinstance(v, str))
                if size > MAX_WORKBOOK_BYTES:
                    raise _too_large(name)
                lines.append(_line(row))
            sheets[sheet.title] = _checked(iter(lines), name)
        return sheets


def _unpacked_size(content: bytes) -> int:
    return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())


@contextmanager
def _reading_workbook(name: str) -> Iterator[None]:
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
