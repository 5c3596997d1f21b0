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


def find_header(lines: Sequence[str], expected: Collection[str]) -> Layout | None:
    """The line and delimiter that give the most of the expected headings."""
    keys = set(map(spelling_key, expected))
    best, best_rank = None, (0, False, False)
    for delimiter in DELIMITERS:
        if delimiter != "\t" and not any(delimiter in line for line in lines):
            continue
        rows = [split(line, delimiter) for line in lines]
        for index, cells in enumerate(rows):
            found = len(keys.intersection(map(spelling_key, filter(_HEADING.fullmatch, cells))))
            # Among equals, a title is narrower than a header, or has an empty row below it.
            rank = (found, _filled(cells) > 1, any(map(any, rows[index + 1 : index + 2])))
            if not found or rank <= best_rank:
                continue
            if found > 1 or (_heads(lines[index], cells, rows[index + 1 :])):
                best, best_rank = Layout(delimiter, index, found), rank
    return best


def _heads(line: str, cells: list[str], below: list[list[str]]) -> bool:
    """Tell a header with one known heading from a remark, or a name such as "Eruption, Drug"."""
    if COMMENT.match(line) or any(map(is_identifier, cells)):
        return False
    return len(cells) == 1 or ", " not in line or all(len(row) > 1 for row in below if any(row))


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
