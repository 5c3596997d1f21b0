"""The catalogue's TOML files as objects, and its tables as readers of facts."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from string import Formatter
from typing import Any

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.concepts.vocabulary import STY
from kgsparql.sources.facts import (
    NAME,
    RULE_TYPE,
    SAME,
    TEXTS,
    XREF,
    Fact,
    concept,
    predicate,
    xref,
)
from kgsparql.sources.formats import importer
from kgsparql.sources.rows import Format, Row

_VERBS = {"name": NAME, "xref": XREF, "same": SAME, "type": RULE_TYPE}


@cache
def read_toml(name: str) -> dict[str, Any]:
    """One of the catalogue's files."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Recipe:
    """How one file gives facts: by the templates in ``facts``, or else by its importer."""

    file: str
    facts: Sequence[str] = ()
    pick: Mapping[str, str] = field(default_factory=dict)
    columns: Sequence[str] = ()
    edges_of: str = ""

    def read(self, path: Path) -> Iterator[Fact]:
        """The facts of the file, with no denials."""
        fields = (name for text in self.facts for _, name, _, _ in Formatter().parse(text) if name)
        columns = self.columns or list(dict.fromkeys([*self.pick, *fields]))
        reader = Format(self._convert, columns, order=self.columns).read
        for fact in (reader if self.facts else importer(path))(path):
            if fact[1] in TEXTS or self._is_wanted(fact):
                yield fact

    def _is_wanted(self, fact: Fact) -> bool:
        if self.facts:
            return True
        return compact(fact[0]).startswith(self.edges_of) and local_name(fact[1])[:4] != "not_"

    @cached_property
    def _templates(self) -> list[list[str]]:
        return [template.split(" ", 2) for template in self.facts]

    def _convert(self, row: Row) -> Iterator[Fact]:
        matches = (
            [
                match.groupdict() or {column: match[match.re.groups]}
                for match in re.finditer(pattern, row[column])
            ]
            for column, pattern in self.pick.items()
        )
        for picks in product(*matches):
            cells = dict(row)
            for picked in picks:
                cells.update(picked)
            for template in self._templates:
                subject, verb, value = (part.format_map(cells) for part in template)
                if subject and value:
                    yield from _fact(concept(subject), _VERBS.get(verb) or predicate(verb), value)


def _fact(subject: str, verb: str, value: str) -> Iterator[Fact]:
    if verb == XREF:
        yield from xref(subject, value)
    elif verb == RULE_TYPE:
        yield subject, verb, STY + value
    else:
        yield subject, verb, value if verb in TEXTS else concept(value)


@dataclass(frozen=True)
class Entry:
    """A source of the catalogue. ``commercial`` says whether its licence allows such use."""

    name: str
    dataset: str
    licence: str
    citation: str
    recipes: tuple[Recipe, ...]
    commercial: bool = True


def entries(dataset: str) -> list[Entry]:
    """The sources of one of the graphs that ``fetch`` builds."""
    return [
        Entry(
            name=name,
            recipes=tuple(Recipe(**table) for table in entry["tables"]),
            **{key: value for key, value in entry.items() if key != "tables"},
        )
        for name, entry in read_toml("sources").items()
        if entry["dataset"] == dataset
    ]
