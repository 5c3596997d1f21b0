"""Where a table starts and what separates its cells, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from kgsparql.concepts.identifiers import is_iri, parse
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.tables.headings import loose_keys, typed_key

# In order of preference: names often hold commas, and seldom tabs.
DELIMITERS = "\t;|,"
# A remark (but not "#1" or a spreadsheet's "#REF!"), a Markdown fence, or Excel's hint.
COMMENT = re.compile(r'\s*"?(?:#(?!\d|N/A|[A-Z/0]+[!?])|```|sep=.$)')
# "Disease:" starts a remark, and "drug;name" was split at the wrong character.
_HEADING = re.compile(r"[^\t;,|]{0,60}[^\t;,|:]")
_CURIE = re.compile(r"[A-Za-z][\w.]*::?\S+")


class Layout(NamedTuple):
    """A delimiter, the index of the table's first line, and how many known headings that has."""

    delimiter: str
    start: int
    headings: int = 0


def split(line: str, delimiter: str) -> list[str]:
    """The trimmed cells of one line."""
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def is_identifier(text: str) -> bool:
    """Whether the text is an IRI, a CURIE with any prefix, or a bare code that we know."""
    return bool(_CURIE.fullmatch(text) or is_iri(text) or parse(text))


def find_header(
    lines: Sequence[str], expected: Collection[str], delimiters: str = DELIMITERS
) -> Layout | None:
    """The line and delimiter that give the most of the expected headings."""
    keys = set(map(spelling_key, expected))
    used = [d for d in delimiters if d == "\t" or any(d in line for line in lines)]
    tables = {delimiter: [split(line, delimiter) for line in lines] for delimiter in used}
    best, best_rank = None, (0, 0, False, False)
    for delimiter, rows in tables.items():
        for index, cells in enumerate(rows):
            headings = list(filter(_HEADING.fullmatch, cells))
            exact = keys.intersection(map(typed_key, headings))
            found = len(exact | keys.intersection(chain(*map(loose_keys, headings))))
            below = rows[index + 1 :]
            # Among equals, a title is narrower than a header, or has an empty row below it.
            rank = (found, len(exact), _filled(cells) > 1, any(map(any, below[:1])))
            if not found or rank <= best_rank or _recurs(cells, rows, keys):
                continue
            if any(_splits_better(tables[d], len(cells), index) for d in used if d != " "):
                continue
            if found > 1 or (delimiter != " " and _heads(lines[index], cells, below)):
                best, best_rank = Layout(delimiter, index, found), rank
    return best


def _splits_better(rows: list[list[str]], width: int, index: int) -> bool:
    """Whether another delimiter makes more columns, so that ours is only part of a heading."""
    widths = {len(row) for row in rows[index : index + 2]}
    return len(widths) == 1 and _filled(rows[index]) > width


def _recurs(cells: list[str], rows: list[list[str]], keys: Collection[str]) -> bool:
    """Whether the would-be headings are values, as "target" is in a column of predicates."""
    others = [row for row in rows if row != cells and _filled(row) > 1]
    return all(
        any(row[n : n + 1] == [cell] for row in others)
        for n, cell in enumerate(cells)
        if typed_key(cell) in keys or not loose_keys(cell).isdisjoint(keys)
    )


def _heads(line: str, cells: list[str], below: list[list[str]]) -> bool:
    """Tell a header with one known heading from a remark, or a name such as "Eruption, Drug"."""
    if COMMENT.match(line) or any(map(_is_value, cells)):
        return False
    return len(cells) == 1 or ", " not in line or all(len(row) > 1 for row in below if any(row))


def _is_value(cell: str) -> bool:
    return is_identifier(cell) and typed_key(cell) == spelling_key(cell)


def guess_layout(lines: Sequence[str]) -> Layout:
    """The layout of a table without a header: the delimiter that splits most lines alike."""
    best, best_count = Layout("\t", 0), 0
    for delimiter in DELIMITERS:
        widths = [0 if COMMENT.match(line) else _filled(split(line, delimiter)) for line in lines]
        count = max(Counter(width for width in widths if width > 1).values(), default=0)
        if count > best_count:
            start = next(index for index, width in enumerate(widths) if width > 1)
            best, best_count = Layout(delimiter, start), count
    return best


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
