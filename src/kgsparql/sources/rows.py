"""Turn the rows of a table into facts. Importers and the catalogue both describe a ``Format``."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from kgsparql import progress
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.concepts.vocabulary import BASE, RDFS
from kgsparql.sources.facts import Fact
from kgsparql.tables import guess_layout, problem, stream_table
from kgsparql.tables.headings import MISSING

T = TypeVar("T")
Row = Mapping[str, str]
Convert = Callable[[Row], Iterable[Fact]]

# Stands in for each row that is a prediction, so that a file of nothing else still loads.
PREDICTION: Fact = (BASE + "predictions", RDFS + "comment", "Predictions were left out.")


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
        return {
            column.split("|")[0]: header.index(heading)
            for column in (*self.required, *self.optional)
            for heading in reversed(column.split("|"))
            if heading in header
        }

    def fits(self, header: Sequence[str], cells: Sequence[str] = ()) -> bool:
        """Whether a table with this header, or else with this first row, is of this kind."""
        if not header:
            row = "\t".join(cell[:500] for cell in cells)  # the patterns crawl on a long cell
            return bool(self.first_row and re.fullmatch(self.first_row, row))
        keys = set(map(spelling_key, header))
        return all(keys & set(map(spelling_key, column.split("|"))) for column in self.required)

    def read(self, path: Path, *, skip_invalid: bool = False) -> Iterator[Fact]:
        """The facts of a table of this kind."""
        with stream_table(path, expected=self.headings, headerless=guess_layout) as table:
            positions = self.positions(table.header or self.order).items()

            def convert(cells: list[str]) -> Iterable[Fact]:
                if not table.header and any(cells[len(self.order) :]):
                    raise ValueError(f"the row has over {len(self.order)} cells")
                row = {column: cells[index] for column, index in positions if index < len(cells)}
                return self.convert({**self.blank, **row})

            yield from converted(path, table.rows, convert, skip_invalid=skip_invalid)


def filled(row: Row, column: str) -> str:
    """A cell that must not be empty."""
    if row[column] in MISSING:
        raise ValueError(f"the {column.removesuffix('_id')} is missing")
    return row[column]


def converted(
    path: Path,
    records: Iterable[tuple[int, T]],
    convert: Callable[[T], Iterable[Fact]],
    *,
    skip_invalid: bool,
) -> Iterator[Fact]:
    """The facts of numbered records. ``convert`` raises ``ValueError`` at a bad one."""
    skipped, predictions = Skipped(path), 0
    with progress.bar(f"Reading {path.name}", None, " rows") as bar:
        for line, record in records:
            bar.update()
            try:
                facts = list(convert(record))
            except ValueError as error:
                if not skip_invalid:
                    text = f"{error}. Correct it, or pass --skip-invalid."
                    raise problem(str(path), line, text) from error
                skipped.add(line)
            else:
                predictions += facts == [PREDICTION]
                yield from facts
    skipped.report()
    if predictions:
        progress.log.info(f"{path}: left out {predictions:,} rows that belong to predictions.")


@dataclass
class Skipped:
    """The count of a file's bad lines."""

    path: Path
    count: int = 0
    first: int = 0

    def add(self, line: int) -> None:
        self.count += 1
        self.first = self.first or line

    def report(self) -> None:
        if self.count:
            lines = "line" if self.count == 1 else "lines"
            progress.log.warning(
                f"{self.path}: skipped {self.count:,} invalid {lines}, from line {self.first}."
            )
