"""Text files, workbooks and DataFrames, all as lines of delimited text."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from unicodedata import normalize

import chardet
import pandas as pd

from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.progress import log
from kgsparql.tables.source import Source, TableFile, can_reopen, describe, problem, table_file
from kgsparql.tables.streams import PEEK_BYTES, open_bytes
from kgsparql.tables.workbooks import MAX_WORKBOOK_BYTES, read_workbook

MAX_LINE = 2**20

# What Excel saves in western Europe and the Americas. A short list can't tell code pages apart.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
# What pasting from a web page or joining files leaves behind, unseen.
_INVISIBLE = str.maketrans({"\ufeff": None, "\u200b": None, "\xa0": " ", "\u202f": " "})
_ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class Sheet:
    """The lines of a file, or of a workbook's sheet. Only the latter has the other fields."""

    lines: Iterator[str]
    title: str = ""
    hidden_rows: int = 0
    unsaved: Sequence[tuple[int, int]] = ()
    """The line and column, from 1, of each formula whose value the file doesn't hold."""


@contextmanager
def open_sheets(source: Source) -> Iterator[list[Sheet]]:
    """The sheets that were asked for, or else the visible ones. A text file is one sheet."""
    name = describe(source)
    if isinstance(source, pd.DataFrame):
        yield [Sheet(_checked(_frame_lines(source), name))]
        return
    file = table_file(source)
    with open_bytes(file) as stream:
        start = stream.peek()
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{name} is an old or password-protected workbook. Save it as .xlsx or CSV."
            )
        if start.startswith((b"ustar\0", b"ustar  \0"), 257):
            raise InputError(f"{name} is a tar archive. Unpack it, and name the files in it.")
        if start.startswith(_ZIP):
            yield [
                Sheet(_checked(map(_line, sheet.rows), name), *sheet[1:])
                for sheet in read_workbook(stream.read(MAX_WORKBOOK_BYTES), name, file.sheets)
            ]
        else:
            yield [Sheet(_decoded(stream, file))]


@contextmanager
def text_lines(path: StrPath) -> Iterator[Iterator[str]]:
    """The lines of a text file, unpacked and decoded."""
    with open_bytes(path) as stream:
        yield _decoded(stream, table_file(path))


def sheet_titles(source: Source) -> list[str]:
    """The sheets that were asked for, or else the visible ones that hold anything."""
    if isinstance(source, pd.DataFrame) or not can_reopen(source):
        return []
    with open_bytes(source) as stream:
        if not stream.peek().startswith(_ZIP):
            return []
    with open_sheets(source) as sheets:
        return [sheet.title for sheet in sheets]


def each_sheet(source: Source) -> list[Source]:
    """The source, or one for each sheet if several were asked for."""
    if isinstance(source, TableFile) and len(source.sheets) > 1:
        return [*map(source.sheet, sheet_titles(source))] or [source]
    return [source]


def _decoded(stream: io.BufferedReader, file: TableFile) -> Iterator[str]:
    text = io.TextIOWrapper(stream, file.encoding or _encoding(stream.peek(), str(file)))
    return _checked(iter(lambda: text.readline(MAX_LINE + 1), ""), str(file))


def _encoding(start: bytes, name: str) -> str:
    found = chardet.detect(start, max_bytes=PEEK_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{name} is binary data. Save the table as UTF-8 CSV or .xlsx.")
    if found == "Windows-1252" and (
        word := re.search(rb"[a-zA-Z]{0,20}[\x80-\xff]\S{0,20}", start)
    ):
        log.warning(
            "%s isn't Unicode, and was read as Windows-1252. If %r looks wrong, name the right "
            "encoding with `encoding=`, such as cp1251 for Cyrillic.",
            *(name, word[0].decode(found, "replace")),
        )
    return found.replace("ascii", "utf-8")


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
            f"{name} changes its encoding somewhere after line {number}, or is in another than "
            "was thought. Name the right one with `encoding=`, or save it as UTF-8."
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
