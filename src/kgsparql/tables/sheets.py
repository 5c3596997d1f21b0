"""Text files, workbooks and DataFrames, all as lines of delimited text."""

import io
import os
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import charset_normalizer

from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.tables.streams import PEEK_BYTES, damaged, open_bytes

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "StrPath | pd.DataFrame"

MAX_LINE = 2**20
MAX_WORKBOOK_BYTES = 256 * 2**20
MAX_WORKBOOK_CELLS = 20_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# What pasting from a web page or joining files leaves behind, unseen.
_INVISIBLE = str.maketrans({"\ufeff": None, "\u200b": None, "\xa0": " ", "\u202f": " "})


def describe(source: Source) -> str:
    """What messages call the source."""
    return str(source) if isinstance(source, str | os.PathLike) else "the DataFrame"


@contextmanager
def open_sheets(source: Source) -> Iterator[dict[str, Iterator[str]]]:
    """The lines of each sheet, by its title. Anything but a workbook is one sheet."""
    if not isinstance(source, str | os.PathLike):
        yield {"": _frame_lines(source)}
        return
    name = describe(source)
    with open_bytes(source) as stream:
        start = stream.peek()
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{name} is an old or password-protected workbook. Save it as .xlsx or CSV."
            )
        if start.startswith(b"PK\x03\x04"):
            yield _workbook_sheets(stream.read(MAX_WORKBOOK_BYTES), name)
        else:
            yield {"": _text_lines(stream, _encoding(start, name), name)}


def _encoding(start: bytes, name: str) -> str:
    if len(start) == PEEK_BYTES:  # end the sample between two characters
        end = max(start.rfind(b"\n"), start.rfind(b"\r"))
        start = start[: end + end % 2] if end > 0 else start
    match = charset_normalizer.from_bytes(
        start, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"{name} isn't text in a known encoding. Save it as UTF-8 CSV or .xlsx.")
    return match.encoding


def _text_lines(stream: io.BufferedReader, encoding: str, name: str) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding)
    number = 0
    try:
        while line := text.readline(MAX_LINE + 1):
            number += 1
            if len(line) > MAX_LINE or "\0" in line:
                raise InputError(
                    f"{name}, line {number}: this isn't a row of a table (it holds binary data, "
                    f"or over {MAX_LINE:,} characters). Save the table as CSV or .xlsx."
                )
            yield _plain(line)
    except UnicodeError as error:
        raise InputError(
            f"{name} stops being {encoding} text after line {number}. Save it as UTF-8."
        ) from error


def _plain(line: str) -> str:
    return line if line.isascii() else unicodedata.normalize("NFC", line.translate(_INVISIBLE))


def _line(values: Iterable[object]) -> str:
    return _plain("\t".join(map(_cell, values)).rstrip("\t") + "\n")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = " ".join(str(value).split())
    return '"' + text.replace('"', '""') + '"' if text else ""


def _frame_lines(frame: "pd.DataFrame") -> Iterator[str]:
    frame = frame.reset_index([n for n in frame.index.names if n and n not in frame.columns])
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    named = any(isinstance(column, str) for column in frame.columns)
    return map(_line, chain([frame.columns] if named else [], rows))


def _workbook_sheets(content: bytes, name: str) -> dict[str, Iterator[str]]:
    import openpyxl

    with _reading_workbook(name):
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > MAX_WORKBOOK_BYTES:
            raise _too_large(name)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets: dict[str, Iterator[str]] = {}
        cells = 0
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
            lines = []
            for row in sheet.iter_rows(values_only=True):
                cells += max(len(row), 10)
                if cells > MAX_WORKBOOK_CELLS:
                    raise _too_large(name)
                lines.append(_line(row))
            sheets[sheet.title] = iter(lines)
        return sheets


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
        f"{name} is too large for a workbook (over {MAX_WORKBOOK_BYTES >> 20} MB unpacked, or "
        f"{MAX_WORKBOOK_CELLS:,} cells). Save the sheet as CSV."
    )
