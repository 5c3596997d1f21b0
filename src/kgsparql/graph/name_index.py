"""A member's names under their keys, so that no spelling has to be searched for twice.

A store's index holds all its names, and is kept on disk until the store changes. An endpoint's
holds only those that the server can't compare for itself.
"""

import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from json import dumps
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

from kgsparql.concepts.names import name_keys
from kgsparql.concepts.vocabulary import SOURCE
from kgsparql.files import FileCache
from kgsparql.graph.member import Member
from kgsparql.graph.queries import shipped_queries

# Raise this whenever the keys or the table change.
_FORMAT = 1
_FILES = FileCache("names", ".sqlite", keep=4)
_TABLE = """CREATE TABLE names (key TEXT, synonym INTEGER, concept TEXT, name TEXT,
    PRIMARY KEY (key, synonym, concept, name)) WITHOUT ROWID"""
_SHORTEST = "ORDER BY length(name), synonym, name, concept LIMIT ?"


class Name(NamedTuple):
    """One name of a concept."""

    concept: str
    text: str
    is_synonym: bool


class NameIndex:
    """The names of one state of a member. ``is_whole`` if it holds them all."""

    def __init__(self, member: Member) -> None:
        self.version = member.version
        is_plain = all(
            member.profile.queries[name] is shipped_queries()[name]
            for name in ("concepts-by-name", "search")
        )
        self.is_whole = is_plain and not member.host
        self.query = "names" if self.is_whole else "unusual-names"
        self._member = ref(member)
        self._file = f"{_FORMAT} {self.version}" if self.is_whole and self.version else None
        self._database: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def having(self, keys: Collection[str]) -> list[tuple[str, Name]]:
        """The names that have one of these keys, each after its key."""
        rows = self._rows("key IN (SELECT value FROM json_each(?))", dumps(list(keys)))
        return [(key, Name(concept, text, bool(synonym))) for key, synonym, concept, text in rows]

    def starting(self, key: str, most: int) -> list[Name]:
        """The shortest names whose key begins with this one."""
        return _names(
            self._rows(f"key >= ? AND key < ? {_SHORTEST}", key, key + "\U0010ffff", most)
        )

    def containing(self, groups: Sequence[Sequence[str]], most: int) -> list[Name]:
        """The shortest names whose key holds some piece from each of the groups."""
        tests = (" OR ".join(["instr(key, ?)"] * len(group)) for group in groups)
        pieces = [piece for group in groups for piece in group]
        return _names(self._rows(f"({') AND ('.join(tests)}) {_SHORTEST}", *pieces, most))

    def with_initials(self, letters: str) -> list[Name]:
        """The labels whose words begin with these letters in turn, and perhaps some others."""
        start, pattern = letters[0].lower(), "% ".join(letters) + "%"
        condition = "key >= ? AND key < ? AND NOT synonym AND name LIKE ?"
        return _names(self._rows(condition, start, start + "\U0010ffff", pattern))

    def _rows(self, condition: str, *values: str | int) -> list[tuple[str, int, str, str]]:
        sql = f"SELECT * FROM names WHERE {condition}"
        with self._lock:
            if self._database is None:
                self._database = (self._file and _FILES.get(self._file, _open)) or self._build()
            try:
                return self._database.execute(sql, values).fetchall()
            except sqlite3.DatabaseError:
                self._database = self._build()
                return self._database.execute(sql, values).fetchall()

    def _build(self) -> sqlite3.Connection:
        rows = sorted(self._read())
        database = sqlite3.connect(":memory:", check_same_thread=False)
        with database:
            database.execute(_TABLE)
            database.executemany("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)", rows)

        def save(path: Path) -> None:
            path.write_bytes(database.serialize())

        if self._file:
            _FILES.put(self._file, save)
        return database

    def _read(self) -> Iterator[tuple[str, bool, str, str]]:
        member = self._member()
        assert member is not None
        for prop in (*member.profile.labels, *member.profile.synonyms):
            if not member.may_answer(self.query, prop):
                continue
            rows = member.select(self.query, property=prop)
            is_synonym = prop not in member.profile.labels
            for concept, text in zip(rows["concept"].tolist(), rows["name"].tolist(), strict=True):
                # Blank nodes and the records of sources have labels too, and are no concepts.
                if not concept.startswith(("_:", SOURCE)):
                    for key in name_keys(text):
                        yield key, is_synonym, concept, text

    def __del__(self) -> None:
        if self._database is not None:
            self._database.close()


_indexes: WeakKeyDictionary[Member, NameIndex] = WeakKeyDictionary()
_choosing = threading.Lock()


def index_of(member: Member) -> NameIndex:
    """The index of the member as it is now. It is filled when it is first asked."""
    with _choosing:
        if member not in _indexes or _indexes[member].version != member.version:
            _indexes[member] = NameIndex(member)
        index = _indexes[member]
    member.note(index.query)
    return index


def _open(path: Path) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    return sqlite3.connect(uri, uri=True, check_same_thread=False)


def _names(rows: list[tuple[str, int, str, str]]) -> list[Name]:
    return [Name(concept, text, bool(synonym)) for _, synonym, concept, text in rows]
