"""The catalogue's TOML files as objects, and its tables as readers of facts."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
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
        if self.facts:
            return Format(self._convert, columns, order=self.columns).read(path)
        return filter(self._is_wanted, importer(path)(path))

    def _is_wanted(self, fact: Fact) -> bool:
        subject, verb, _ = fact
        return verb in TEXTS or (
            compact(subject).startswith(self.edges_of) and not local_name(verb).startswith("not_")
        )

    def _convert(self, row: Row) -> Iterator[Fact]:
        for picks in product(*(_picks(name, self.pick[name], row[name]) for name in self.pick)):
            cells = dict(row)
            for picked in picks:
                cells.update(picked)
            for template in self.facts:
                subject, verb, value = template.split(" ", 2)
                verb = _VERBS.get(verb) or predicate(verb.format_map(cells))
                yield from _fact(subject.format_map(cells), verb, value.format_map(cells))


@lru_cache(4096)
def _picks(column: str, pattern: str, cell: str) -> list[dict[str, str]]:
    matches = re.finditer(pattern, cell)
    return [match.groupdict() or {column: match[match.re.groups]} for match in matches]


def _fact(subject: str, verb: str, value: str) -> Iterable[Fact]:
    if not subject or not value:
        return []
    if verb == XREF:
        return xref(concept(subject), value)
    if verb not in TEXTS:
        value = STY + value if verb == RULE_TYPE else concept(value)
    return [(concept(subject), verb, value)]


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
