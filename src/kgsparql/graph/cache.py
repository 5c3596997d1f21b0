"""Verified answers on disk, so that a run goes on where it stopped and asks for nothing twice."""

import json
import math
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from kgsparql.files import cache_home, digest
from kgsparql.graph.backend import Backend
from kgsparql.progress import log

LOCK_WAIT_SECONDS = 30
# However short the lifetime, one command's answers last to its end.
LEAST_LIFETIME_SECONDS = 3600

_T = TypeVar("_T")
# SQLite reports a damaged length as MemoryError.
_DAMAGE = (OSError, sqlite3.Error, zlib.error, ValueError, TypeError, LookupError, MemoryError)
# These say nothing against the file, which another process may be filling.
_PASSING = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS batch (id INTEGER PRIMARY KEY AUTOINCREMENT, rows BLOB);
CREATE TABLE IF NOT EXISTS entry (query TEXT, key TEXT, batch INTEGER, PRIMARY KEY (query, key))
    WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Batch:
    """All the rows for some keys, in categorical columns."""

    keys: Sequence[str]
    rows: pd.DataFrame


@dataclass(frozen=True)
class Answers:
    """The answers from one state of a backend. If the file is damaged, it is done without.

    An endpoint's have the time when they ``began`` to be fetched, and a store's have its ``state``.
    """

    file: Path | None
    began: float = math.inf
    state: str = ""

    def get(self, query: str, keys: Sequence[str]) -> list[Batch]:
        """The batches that hold any of the keys, each cut down to those."""
        name = digest(query)

        def read(database: sqlite3.Connection) -> list[Batch]:
            found = database.execute(
                "SELECT batch, json_group_array(key) FROM entry WHERE query = ? "
                "AND key IN (SELECT value FROM json_each(?)) GROUP BY batch",
                (name, json.dumps(list(keys))),
            )
            return [
                _decode(blob, name, json.loads(wanted))
                for number, wanted in found.fetchall()
                for (blob,) in database.execute("SELECT rows FROM batch WHERE id = ?", (number,))
            ]

        return self._attempt(read) or []

    def put(self, query: str, batch: Batch) -> None:
        """Keep a complete batch."""
        name = digest(query)

        def write(database: sqlite3.Connection) -> None:
            sql = "INSERT INTO batch (rows) VALUES (?)"
            number = database.execute(sql, (_encode(batch, name),)).lastrowid
            entries = ((name, key, number) for key in batch.keys)
            database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?)", entries)

        self._attempt(write)

    def _attempt(self, work: Callable[[sqlite3.Connection], _T]) -> _T | None:
        if self.file is None:
            return None
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            connection = sqlite3.connect(self.file, timeout=LOCK_WAIT_SECONDS)
            with closing(connection) as database, database:
                database.executescript(_SCHEMA)
                return work(database)
        except _DAMAGE as error:
            log.debug("Doing without the cache %s: %s", self.file, error)
            if not getattr(error, "sqlite_errorname", "").startswith(_PASSING):
                with suppress(OSError):
                    self.file.unlink()
            return None


class Cache:
    """Finds a backend's answers. An endpoint's all expire together, so old and new never mix."""

    def __init__(self, backend: Backend, *, refresh: bool) -> None:
        self._backend = backend
        self._folder, self._place = cache_home() / "answers", digest(backend.address)
        self._refresh, self._made = refresh, time.time_ns()
        self._latest: tuple[str, float, Answers] | None = None
        self._lock = threading.Lock()

    def current(self) -> Answers:
        """The answers that hold for the backend as it is now."""
        key = self._backend.cache_key
        if key is None:
            return Answers(None)
        with self._lock:
            if self._latest is None or self._latest[0] != key or self._latest[1] < time.time():
                expires = math.isfinite(self._backend.cache_lifetime)
                answers = self._of_endpoint(key) if expires else self._of_store(key)
                expiry = answers.began + self._backend.cache_lifetime
                self._latest = key, max(expiry, time.time() + LEAST_LIFETIME_SECONDS), answers
                self._refresh = False
            return self._latest[2]

    def _of_store(self, state: str) -> Answers:
        file = self._folder / f"{self._place}-{digest(state)}.sqlite"
        if self._refresh or not file.exists():
            self._discard(self._place)  # the answers of states that have passed
        return Answers(file, state=state)

    def _of_endpoint(self, credentials: str) -> Answers:
        stem = f"{self._place}-{digest(credentials)}"
        times = [file.stem.rpartition("-")[2] for file in self._folder.glob(f"{stem}-*.sqlite")]
        began = max((int(text) for text in times if text.isdecimal()), default=0)
        lifetime = 0 if self._refresh else self._backend.cache_lifetime
        # Answers that began after this graph was opened are new enough, whoever fetched them.
        is_new = self._latest is None and began > self._made
        if not is_new and time.time() - began / 1e9 >= lifetime:
            self._discard(stem)
            began = time.time_ns()
            # Another member at the same address then shares these answers.
            Answers(self._folder / f"{stem}-{began}.sqlite").get("", ())
        elif not is_new:
            log.info(
                "Reusing answers fetched on %s from %s. `refresh=True` asks it again.",
                time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(began / 1e9)),
                self._backend.address,
            )
        return Answers(self._folder / f"{stem}-{began}.sqlite", began=began / 1e9)

    def _discard(self, stem: str) -> None:
        for file in self._folder.glob(f"{stem}*"):
            with suppress(OSError):
                file.unlink()


def _encode(batch: Batch, query: str) -> bytes:
    columns = {name: batch.rows[name].cat for name in batch.rows.columns}
    values = {name: column.categories.tolist() for name, column in columns.items()}
    header = json.dumps([query, list(batch.keys), values]).encode()
    codes = np.array([column.codes for column in columns.values()], dtype="<i4")
    # zlib's checksum is what notices a damaged batch.
    return zlib.compress(header + b"\n" + codes.tobytes(), level=1)


def _decode(blob: bytes, query: str, wanted: list[str]) -> Batch:
    header, _, body = zlib.decompress(blob).partition(b"\n")
    answered, keys, values = json.loads(header)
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
    return Batch(wanted, rows)
