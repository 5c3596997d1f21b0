"""Where a table comes from: a path, a DataFrame, or a file with the options for reading it."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from kgsparql import files
from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath


@dataclass(frozen=True)
class TableFile:
    """A path, with what the user knows about reading it. Any reader takes one for a path.

    ``sheets`` names the sheets to read, should the file be a workbook of several. With
    ``content``, such as an upload or pasted text, nothing is opened and ``path`` is only a name.
    """

    path: StrPath
    encoding: str | None = None
    sheets: Sequence[str] = ()
    content: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        sheets = (self.sheets,) if isinstance(self.sheets, str) else tuple(self.sheets)
        object.__setattr__(self, "sheets", sheets)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise UsageError(
                f"{self.encoding!r} is no known encoding. Give one such as utf-8 or cp1251."
            ) from error

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)

    def sheet(self, title: str) -> "TableFile":
        """One sheet of the same workbook."""
        return replace(self, sheets=(title,))


Source = StrPath | pd.DataFrame


def table_file(path: StrPath) -> TableFile:
    """A path with its options, which are the defaults unless it brings its own."""
    return path if isinstance(path, TableFile) else TableFile(path)


def describe(source: Source) -> str:
    """What messages call the source."""
    return "The DataFrame" if isinstance(source, pd.DataFrame) else str(source)


def problem(name: str, line: object, text: str) -> InputError:
    """The error for one line of a table."""
    return InputError(f"{name}, line {line}: {text}")


def can_reopen(source: Source) -> bool:
    """Whether it is a file that can be read twice, as a pipe can't."""
    if isinstance(source, pd.DataFrame):
        return False
    return table_file(source).content is not None or Path(source).is_file()


def checksum(path: StrPath) -> str:
    """The SHA-256 of a file's bytes."""
    content = table_file(path).content
    return files.sha256(path) if content is None else hashlib.sha256(content).hexdigest()
