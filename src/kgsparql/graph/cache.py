"""Verified answers on disk, so that a run goes on where it stopped and asks for nothing twice."""

import hashlib
import json
import math
import sqlite3
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from kgsparql.files import cache_home
from kgsparql.graph.backend import Backend
from kgsparql.progress import log

_T = TypeVar("_T")
# SQLite reports a damaged length as MemoryError.
_DAMAGE = (OSError, sqlite3.Error, zlib.error, ValueError, TypeError, LookupError, MemoryError)
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS batch (id INTEGER PRIMARY KEY AUTOINCREMENT, fetched REAL, rows BLOB);
CREATE TABLE IF NOT EXISTS entry (query TEXT, key TEXT, batch INTEGER, PRIMARY KEY (query, key))
    WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Batch:
    """All the rows for some keys, in categorical columns, and when they were fetched."""

    keys: Sequence[str]
    rows: pd.DataFrame
    fetched: float


class Cache:
    """The answers of one backend. A cache that is damaged or can't be written is done without."""

    def __init__(self, backend: Backend, *, refresh: bool) -> None:
        self._backend = backend
        self._oldest = time.time() if refresh else -math.inf

    def get(self, query: str, keys: Sequence[str]) -> list[Batch]:
        """The fresh batches that hold any of the keys, each cut down to those."""
        name = digest(query)
        oldest = max(self._oldest, time.time() - self._backend.cache_lifetime)

        def read(database: sqlite3.Connection) -> list[Batch]:
            found = database.execute(
                "SELECT batch, json_group_array(key) FROM entry WHERE query = ? "
                "AND key IN (SELECT value FROM json_each(?)) GROUP BY batch",
                (name, json.dumps(list(keys))),
            )
            sql = "SELECT rows FROM batch WHERE id = ? AND fetched >= ?"
            return [
                _decode(blob, name, json.loads(wanted))
                for number, wanted in found.fetchall()
                for (blob,) in database.execute(sql, (number, oldest))
            ]

        return self._attempt(read) or []

    def put(self, query: str, batch: Batch) -> None:
        """Keep a complete batch, and drop those past their lifetime."""
        name = digest(query)

        def write(database: sqlite3.Connection) -> None:
            expired = batch.fetched - self._backend.cache_lifetime
            database.execute("DELETE FROM batch WHERE fetched < ?", (expired,))
            sql = "INSERT INTO batch (fetched, rows) VALUES (?, ?)"
            number = database.execute(sql, (batch.fetched, _encode(batch, name))).lastrowid
            entries = ((name, key, number) for key in batch.keys)
            database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?)", entries)

        self._attempt(write)

    def _attempt(self, work: Callable[[sqlite3.Connection], _T]) -> _T | None:
        key = self._backend.cache_key
        if key is None:
            return None
        place = digest(self._backend.address)
        file = cache_home() / "answers" / f"{place}-{digest(key)}.sqlite"
        try:
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not file.exists() and self._backend.cache_lifetime == math.inf:
                # Answers that never expire belong to a state of the store that has passed.
                for earlier in file.parent.glob(f"{place}-*"):
                    earlier.unlink(missing_ok=True)
            with closing(sqlite3.connect(file, timeout=30)) as database, database:
                database.executescript(_SCHEMA)
                return work(database)
        except _DAMAGE as error:
            log.debug("Doing without the cache %s: %s", file, error)
            with suppress(OSError):
                file.unlink()
            return None


def digest(text: str) -> str:
    """A short name for a long text."""
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _encode(batch: Batch, query: str) -> bytes:
    columns = {name: batch.rows[name].cat for name in batch.rows.columns}
    values = {name: column.categories.tolist() for name, column in columns.items()}
    header = json.dumps([query, list(batch.keys), batch.fetched, values]).encode()
    codes = np.array([column.codes for column in columns.values()], dtype="<i4")
    # zlib's checksum is what notices a damaged batch.
    return zlib.compress(header + b"\n" + codes.tobytes(), level=1)


def _decode(blob: bytes, query: str, wanted: list[str]) -> Batch:
    header, _, body = zlib.decompress(blob).partition(b"\n")
    answered, keys, fetched, values = json.loads(header)
    if answered != query or not set(wanted) <= set(keys):
        raise ValueError("the index points to another batch")
    codes = np.frombuffer(body, dtype="<i4").reshape(len(values), -1)
    rows = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(column, pd.Index(values[name], dtype=object))
            for name, column in zip(values, codes, strict=True)
        }
    )
    if len(wanted) < len(keys):
        rows = rows[rows.iloc[:, 0].isin(wanted)]
    return Batch(wanted, rows, fetched)
