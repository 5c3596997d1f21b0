"""Where a table starts and what separates its cells, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kgsparql.concepts.identifiers import is_iri, parse
from kgsparql.concepts.semantic_types import spelling_key

# In order of preference: names often hold commas, and seldom tabs.
DELIMITERS = "\t;|,"
COMMENT = re.compile(r"\s*#(?!\d|N/A|[A-Z/0]+[!?])")  # but not "#1" or a spreadsheet's "#REF!"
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


def find_header(lines: Sequence[str], expected: Collection[str]) -> Layout | None:
    """The line and delimiter that give the most of the expected headings."""
    keys = set(map(spelling_key, expected))
    best, best_rank = None, (0, False)
    for delimiter in DELIMITERS:
        if delimiter != "\t" and not any(delimiter in line for line in lines):
            continue
        rows = [split(line, delimiter) for line in lines]
        for index, cells in enumerate(rows):
            # "Disease:" starts a remark, and "drug;name" was split at the wrong character.
            words = (
                cell for cell in cells if len(cell) < 60 and not re.search(r":$|[\t;,|]", cell)
            )
            found = len(keys.intersection(map(spelling_key, words)))
            rank = (found, _filled(cells) > 1)
            if found and rank > best_rank and (found > 1 or _heads(cells, rows[index + 1 :])):
                best, best_rank = Layout(delimiter, index, found), rank
    return best


def _heads(cells: list[str], below: list[list[str]]) -> bool:
    """Tell a header with one known heading from data, such as the name "Eruption, Drug"."""
    widths = [len(row) for row in below if any(row)]
    split_alike = len(cells) == 1 or 2 * sum(width > 1 for width in widths) >= len(widths)
    return split_alike and not any(map(is_identifier, cells))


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
