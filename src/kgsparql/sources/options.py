"""What a user can say about how files are to be read, where the files leave it open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """The fields of ``Options``, as keywords."""

    skip_invalid: bool
    encoding: str | None
    sheet: str | Sequence[str]
    no_header: bool
    subject: str | None
    predicate: str | None
    object: str | None
    prefix: str | None
    min_score: int


@dataclass(frozen=True)
class Options:
    """``subject``, ``predicate`` and ``object`` name columns, by heading or by number from 1.

    A ``predicate`` that names no column is the predicate of every row. ``prefix`` goes before
    bare numbers, and ``min_score`` is the least of STRING's combined scores that makes an edge.
    """

    skip_invalid: bool = False
    encoding: str | None = None
    sheet: str | Sequence[str] = ()
    no_header: bool = False
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    prefix: str | None = None
    min_score: int = 700
    quiet: bool = False  # ``fetch`` knows what its ontologies hold that it has no use for

    @property
    def sheets(self) -> tuple[str, ...]:
        return (self.sheet,) if isinstance(self.sheet, str) else tuple(self.sheet)
