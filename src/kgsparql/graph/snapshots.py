"""A store that holds only what some runs needed, and refuses to answer beyond that."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.errors import InputError, StoreError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.member import Member
from kgsparql.graph.neighbourhoods import Background
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile

# Inside the store's own folder: the file of contents, and a folder for the reference set.
FOLDER = "kgsparql-snapshot"
_CONTENTS = "contents.json"


@dataclass(frozen=True)
class Contents:
    """How to read a snapshot, and how far it is whole.

    ``settings`` are the keys by which its profile differs from the default. ``whole`` lists the
    concepts that have all their "edges", "parents" and "children". ``absence`` is None if the
    background network was not saved.
    """

    settings: Mapping[str, Any]
    whole: Mapping[str, Sequence[str]]
    absence: str | None

    @classmethod
    def read(cls, store: Path) -> Self | None:
        """The contents of a store that is a snapshot, or None for any other."""
        if not (store / FOLDER).exists():
            return None
        try:
            return cls(**json.loads((store / FOLDER / _CONTENTS).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise StoreError(f"The snapshot at {store} is damaged ({error}).") from error

    def write(self, store: Path) -> None:
        """Make a store a snapshot."""
        (store / FOLDER).mkdir()
        (store / FOLDER / _CONTENTS).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @property
    def profile(self) -> Profile:
        """The profile that keeps the meaning which the members gave each predicate."""

        def frozen(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: frozen(item) for key, item in value.items()}
            return tuple(value) if isinstance(value, list) else value

        return replace(load_profile(), **frozen(dict(self.settings)))


def reference_folder(store: Path) -> Path:
    """Where a snapshot keeps the reference set that it was taken with."""
    return store / FOLDER / "reference"


class Snapshot(KnowledgeGraph):
    """A neighbour has only some of its edges here, so ranking by it would look right and not be."""

    def __init__(self, member: Member, contents: Contents, **options: Any) -> None:
        super().__init__([member], **options)
        self._contents = contents
        self._whole = {part: frozenset(iris) for part, iris in contents.whole.items()}

    def edges(self, concepts: Iterable[str]) -> pd.DataFrame:
        return super().edges(self._saved("edges", concepts))

    def parents(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        return super().parents(self._saved("parents", concepts))

    def children(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        return super().children(self._saved("children", concepts))

    def subtypes(self, concept: str) -> set[str]:
        return self._saved("children", {concept, *super().subtypes(concept)}) - {concept}

    def background(self) -> Background:
        if self._contents.absence is None:
            raise self._lack("the network of genes")
        return replace(super().background(), absence=self._contents.absence)

    def _saved(self, part: str, concepts: Iterable[str]) -> set[str]:
        asked = set(concepts)
        if missing := asked - self._whole[part]:
            iri = min(missing)
            raise self._lack(f"all the {part} of {self.names([iri]).get(iri) or compact(iri)}")
        return asked

    def _lack(self, what: str) -> InputError:
        return InputError(
            f"This snapshot holds only what its own run needed, and that didn't include {what}. "
            "Give the diseases, drugs and method that it was taken with, or take another."
        )
