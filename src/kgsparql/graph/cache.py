"""Verified answers on disk, so that a run goes on where it stopped and asks for nothing twice."""

import hashlib
import json
import math
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgsparql.files import cache_home
from kgsparql.graph.backend import Backend
from kgsparql.progress import log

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
        batches = []
        oldest = max(self._oldest, time.time() - self._backend.cache_lifetime)
        with self._database() as database:
            if database is None:
                return []
            found = database.execute(
                "SELECT batch, json_group_array(key) FROM entry WHERE query = ? "
                "AND key IN (SELECT value FROM json_each(?)) GROUP BY batch",
                (digest(query), json.dumps(list(keys))),
            )
            for number, wanted in found.fetchall():
                sql = "SELECT rows FROM batch WHERE id = ? AND fetched >= ?"
                for (blob,) in database.execute(sql, (number, oldest)):
                    batches.append(_decode(blob, digest(query), json.loads(wanted)))
        return batches

    def put(self, query: str, batch: Batch) -> None:
        """Keep a complete batch, and drop those past their lifetime."""
        with self._database() as database:
            if database is None:
                return
            name = digest(query)
            expired = batch.fetched - self._backend.cache_lifetime
            database.execute("DELETE FROM batch WHERE fetched < ?", (expired,))
            sql = "INSERT INTO batch (fetched, rows) VALUES (?, ?)"
            number = database.execute(sql, (batch.fetched, _encode(batch, name))).lastrowid
            entries = ((name, key, number) for key in batch.keys)
            database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?)", entries)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection | None]:
        key = self._backend.cache_key
        if key is None:
            yield None
            return
        place = digest(self._backend.address)
        file = cache_home() / "answers" / f"{place}-{digest(key)}.sqlite"
        try:
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                # Answers that never expire belong to a state of a store that has passed.
                if self._backend.cache_lifetime == math.inf:
                    for earlier in file.parent.glob(f"{place}-*"):
                        earlier.unlink(missing_ok=True)
            database = sqlite3.connect(file, timeout=30)
        except (OSError, sqlite3.Error) as error:
            log.debug("Working without a cache: %s", error)
            yield None
            return
        with closing(database):
            usable = False
            with suppress(sqlite3.Error):
                database.executescript(_SCHEMA)
                usable = True
            try:
                with database:
                    yield database if usable else None
            except (sqlite3.Error, zlib.error, ValueError, TypeError, LookupError):
                usable = False
        if not usable:
            log.debug("Discarding the damaged cache %s", file)
            with suppress(OSError):
                file.unlink()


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
