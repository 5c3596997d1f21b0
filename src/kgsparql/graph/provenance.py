"""What one request asked of a graph. Each thread keeps its own record."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Self

from kgsparql.errors import StoreError


class GraphChangedError(StoreError):
    """A store that changed in the middle of a request, which need only be made again."""

    def __init__(self, title: str) -> None:
        super().__init__(f"The data in {title} changed while it was being read. Try again.")


class Record:
    """The named queries behind a result, and the age of their answers."""

    def __init__(self) -> None:
        self._queries: dict[str, str] = {}
        self._started = time.time()
        self._oldest = math.inf

    @property
    def queries(self) -> dict[str, str]:
        """The checksum of each query, by its name."""
        return dict(sorted(self._queries.items()))

    @property
    def fetched(self) -> datetime:
        """When the oldest answer was fetched. A store's answers are always as good as new."""
        return datetime.fromtimestamp(int(min(self._oldest, self._started)), UTC)

    def include(self, other: "Record") -> None:
        """Add the record of earlier work that this result rests on."""
        self._queries.update(other._queries)
        self._oldest = min(self._oldest, other._oldest)

    def to_json(self) -> str:
        """The record as text, to keep beside a cached result."""
        return json.dumps([self.queries, self._oldest])

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The reverse of ``to_json``."""
        record = cls()
        record._queries, record._oldest = json.loads(text)
        return record


_records: ContextVar[tuple[Record, ...]] = ContextVar("records", default=())
_versions: ContextVar[dict[str, str] | None] = ContextVar("versions", default=None)


@contextmanager
def recording(*, apart: bool = False) -> Iterator[Record]:
    """Record the block's queries. Unless ``apart``, the enclosing records get them too."""
    record, seen = Record(), _versions.get()
    records = _records.set((record,) if apart else (*_records.get(), record))
    versions = _versions.set({} if seen is None else seen)
    try:
        yield record
    finally:
        _records.reset(records)
        _versions.reset(versions)


def note(name: str, checksum: str, fetched: float) -> None:
    """Put a query on the open records."""
    for record in _records.get():
        record._queries[name] = checksum
        record._oldest = min(record._oldest, fetched)


def include(earlier: Record) -> None:
    """Put earlier work on the open records."""
    for record in _records.get():
        record.include(earlier)


def check_unchanged(address: str, title: str, version: str) -> None:
    """Refuse to answer one request from two states of a store."""
    seen = _versions.get()
    if seen is not None and seen.setdefault(address, version) != version:
        raise GraphChangedError(title)
