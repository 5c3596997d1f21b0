"""The catalogue's TOML files as objects."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any


@cache
def read_toml(name: str) -> dict[str, Any]:
    """One of the catalogue's files."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Recipe:
    """How one file gives facts: by the templates in ``facts``, or else as an ontology.

    docs/open-graph.md explains the fields.
    """

    file: str
    facts: Sequence[str] = ()
    pick: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    edges_of: str = ""
    best: Mapping[str, Any] = field(default_factory=dict)
    largest: int = 0
    supersedes: bool = False


@dataclass(frozen=True)
class Entry:
    """A source of the catalogue. ``commercial`` says whether its licence allows such use."""

    name: str
    dataset: str
    licence: str
    citation: str
    released: str
    recipes: tuple[Recipe, ...]
    commercial: bool = True


def entries(dataset: str) -> list[Entry]:
    """The sources of one of the datasets that ``fetch`` builds."""
    return [
        Entry(
            name=name,
            recipes=tuple(Recipe(**table) for table in entry["tables"]),
            **{key: value for key, value in entry.items() if key != "tables"},
        )
        for name, entry in read_toml("sources").items()
        if entry["dataset"] == dataset
    ]
