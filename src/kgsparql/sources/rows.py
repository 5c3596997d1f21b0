"""Turn the rows of a table into facts. Importers and the catalogue both describe a ``Format``."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from logging import INFO
from pathlib import Path
from typing import TypeVar

from kgsparql import progress
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.concepts.vocabulary import BASE, RDFS
from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.sources.facts import Fact
from kgsparql.tables import Table, guess_layout, stream_table
from kgsparql.tables.headings import MISSING


@dataclass(frozen=True)
class Remark:
    """Something done with a row that the user should know. ``{}`` in the text takes the count."""

    text: str
    example: str = ""
    level: int = INFO


T = TypeVar("T")
Row = Mapping[str, str]
Said = Fact | Remark
Convert = Callable[[Row], Iterable[Said]]

# Stands in for each row that is a prediction, so that a file of nothing else still loads.
PREDICTION: Fact = (BASE + "predictions", RDFS + "comment", "Predictions were left out.")
LEFT_OUT_PREDICTION = (PREDICTION, Remark("left out {} rows that belong to predictions."))


@dataclass(frozen=True)
class Format:
    """One kind of table.

    ``required`` and ``optional`` hold each column's headings, joined by "|" and best first;
    ``convert`` gets a row under the first of them. For a file without a header, ``order`` names
    the columns, and ``first_row`` is a pattern for its cells joined by tabs.
    """

    convert: Convert
    required: Sequence[str]
    optional: Sequence[str] = ()
    order: Sequence[str] = ()
    first_row: str = ""

    @cached_property
    def blank(self) -> Row:
        """A row with every column empty."""
        return {column.split("|")[0]: "" for column in (*self.required, *self.optional)}

    @property
    def headings(self) -> list[str]:
        return [name for column in (*self.required, *self.optional) for name in column.split("|")]

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        """Where each column is that the header has."""
        keys = list(map(spelling_key, header))
        return {
            column.split("|")[0]: keys.index(key)
            for column in (*self.required, *self.optional)
            for key in map(spelling_key, reversed(column.split("|")))
            if key in keys
        }

    def fits(self, header: Sequence[str], cells: Sequence[str] = ()) -> bool:
        """Whether a table with this header, or else with this first row, is of this kind."""
        if not header:
            row = "\t".join(cell[:500] for cell in cells)  # the patterns crawl on a long cell
            return bool(self.first_row and re.fullmatch(self.first_row, row))
        keys = set(map(spelling_key, header))
        return all(keys & set(map(spelling_key, column.split("|"))) for column in self.required)

    def read(self, path: StrPath, *, skip_invalid: bool = False) -> Iterator[Fact]:
        """The facts of a table of this kind."""
        with stream_table(path, expected=self.headings, headerless=guess_layout) as table:
            yield from self.facts(table, skip_invalid=skip_invalid)

    def facts(self, table: Table, *, skip_invalid: bool = False) -> Iterator[Fact]:
        """The facts of a table that is open."""
        positions = self.positions(table.header or self.order).items()

        def convert(cells: list[str]) -> Iterable[Said]:
            if not table.header and any(cells[len(self.order) :]):
                raise ValueError(f"the row has over {len(self.order)} cells")
            row = {column: cells[index] for column, index in positions if index < len(cells)}
            return self.convert({**self.blank, **row})

        return converted(table.name, table.rows, convert, skip_invalid=skip_invalid)


def filled(row: Row, column: str) -> str:
    """A cell that must not be empty."""
    if row[column] in MISSING:
        raise ValueError(f"the {column.removesuffix('_id')} is missing")
    return row[column]


def converted(
    path: StrPath,
    records: Iterable[tuple[int, T]],
    convert: Callable[[T], Iterable[Said]],
    *,
    skip_invalid: bool,
    unit: str = "line",
) -> Iterator[Fact]:
    """The facts of numbered records. ``convert`` raises ``ValueError`` at a bad one."""
    name = os.fspath(path)
    skipped = Skipped(name, unit)
    counts: Counter[str] = Counter()
    firsts: dict[str, Remark] = {}
    with progress.bar(f"Reading {Path(name).name}", None, " rows") as bar:
        for number, record in records:
            bar.update()
            try:
                said = list(convert(record))
            except InputError:
                raise
            except ValueError as error:
                if not skip_invalid:
                    advice = "Correct it, or pass `skip_invalid=True`."
                    raise InputError(f"{name}, {unit} {number}: {error}. {advice}") from error
                skipped.add(number)
                continue
            for item in said:
                if isinstance(item, Remark):
                    counts[item.text] += 1
                    firsts.setdefault(item.text, item)
                else:
                    yield item
    skipped.report()
    for text, first in firsts.items():
        example = f" The first is {first.example[:80]!r}." if first.example else ""
        progress.log.log(first.level, f"{name}: {text.format(f'{counts[text]:,}')}{example}")


@dataclass
class Skipped:
    """The count of a file's bad lines."""

    path: StrPath
    unit: str = "line"
    count: int = 0
    first: int = 0

    def add(self, line: int) -> None:
        self.count += 1
        self.first = self.first or line

    def report(self) -> None:
        if self.count:
            units, first = self.unit + "s" * (self.count > 1), f"{self.unit} {self.first}"
            progress.log.warning(
                f"{self.path}: skipped {self.count:,} invalid {units}, from {first}."
            )
