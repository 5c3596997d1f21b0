"""One backend with its profile: named queries in batches, through the cache, on the record."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Literal, cast

import pandas as pd

from kgsparql.errors import LimitError, NoNamedGraphsError
from kgsparql.files import digest, sha256
from kgsparql.graph import columns, provenance
from kgsparql.graph.backend import Backend
from kgsparql.graph.cache import Answers, Batch, Cache
from kgsparql.graph.profile import Profile
from kgsparql.graph.queries import Value, shipped_queries
from kgsparql.graph.runner import T
from kgsparql.graph.store import MemoryStore
from kgsparql.progress import bar

# What a member keeps in memory: whole answers, and the values of single concepts.
REMEMBERED_ANSWERS = 256
REMEMBERED_VALUES = 600_000

# From this many concepts on, an endpoint with few mappings is asked for them all.
FEWEST_FOR_ALL_MAPPINGS = 2000
_MOST_MAPPINGS = 100_000

# Keys in a batch. A neighbourhood has hundreds of rows, and other answers have a few.
_BATCH_SIZES = {"neighbours": 100, "outgoing": 500, "treatments": 1, "concepts-by-text": 600}
_BATCH_SIZE = 2000
# A store answers for fewer keys sooner than the cache can decode the batches that hold them.
_FEWEST_CACHED = 1000
_FEWEST_CACHED_EDGES = {"neighbours": 300, "present": 100}
_INDEXED = ("literals", "mappings", "parents", "referrers", "types", "values")
_IN_NAMED_GRAPH = re.compile(r"\bGRAPH\s+\?source\b", re.IGNORECASE)

_Values = dict[str, tuple[str, ...]]

# Set once the work that a fetch belongs to has failed elsewhere.
abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


class AbandonedError(Exception):
    """Ends a fetch whose result is no longer wanted."""


@dataclass(frozen=True)
class Part:
    """The part that a member plays in a graph.

    A member with ``only="types"`` gives the types of the others' CUIs, and nothing else. Without
    ``network``, it is not asked for the background network. ``namespaces``, if given, are the
    only ones under which it holds identifiers.
    """

    name: str = ""
    only: Literal["", "types"] = ""
    network: bool = True
    namespaces: tuple[str, ...] = ()


@dataclass
class _Memory:
    """What is known of one state of the backend."""

    answers: Answers
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    values: dict[tuple[str, str], _Values] = field(default_factory=dict)


class Member:
    """A store, some files or an endpoint, read through a profile. It is safe across threads."""

    def __init__(
        self, backend: Backend, profile: Profile, part: Part | None = None, *, refresh: bool = False
    ) -> None:
        self.backend = backend
        self.profile = profile
        self.part = part or Part()
        self.name = self.part.name or backend.title
        self.title, self.host = backend.title, backend.host
        self.has_edges = not self.part.only
        self._cache = Cache(backend, refresh=refresh)
        self._has_named_graphs = True
        self._memory = _Memory(Answers(None))
        self._lock = threading.Lock()

    @property
    def version(self) -> str | None:
        """Equal while answers are. None if nothing may be kept beyond this process."""
        file = self._now().answers.file
        state = file.stem if file else self.backend.version
        return state and digest(f"{state} {self._settings}")

    @cached_property
    def _settings(self) -> str:
        profile = self.profile
        keys = {f.name: getattr(profile, f.name) for f in fields(profile) if f.name != "queries"}
        queries = [query.checksum for query in profile.queries.values()]
        types = Path(profile.types_file).is_file() and sha256(profile.types_file)
        return digest(repr((keys, queries, types, self.part)))

    @property
    def members(self) -> "tuple[Member, ...]":
        """As for several members, of which this is the only one."""
        return (self,)

    def each(self, ask: "Callable[[Member], T]") -> list[T]:
        """This member's answer, in a list."""
        return [ask(self)]

    def canonical(self, iri: str) -> str:
        """A member by itself keeps its own IRIs."""
        return iri

    def bridged(self, concepts: Collection[str]) -> dict[str, set[str]]:
        """A member by itself joins no concepts by their codes."""
        return {}

    def bind(self, name: str, **values: Value) -> str:
        """The text of a named query, with the profile's parameters and these."""
        self.note(name)
        return self.profile.queries[name].bind(**{**self.profile.parameters, **values})

    def note(self, name: str) -> None:
        """Put a named query on the request's record."""
        # Several members may each replace a query in their own way.
        is_own = self.part.name and self._overrides(name)
        label = f"{self.name}/{name}" if is_own else name
        provenance.note(label, self.profile.queries[name].checksum, self._memory.answers.began)

    def select(self, name: str, **values: Value) -> pd.DataFrame:
        """The rows of a query that takes no batch."""
        memory = self._now()
        return self._everywhere(memory, self.bind(name, **values))

    def select_each(self, name: str, keys: Iterable[str], **values: Value) -> pd.DataFrame:
        """The rows of a query for each key. The keys fill ``?_concepts_iri`` or ``?_texts``."""
        return columns.stack(list(self._tables(self._now(), name, keys, values)))

    def values(self, name: str, keys: Iterable[str], *props: str) -> dict[str, set[str]]:
        """What a query about one property gives for each key, over all these properties."""
        found: dict[str, set[str]] = defaultdict(set)
        if not (wanted := set(keys)):
            return {}
        memory = self._now()
        for prop in [prop for prop in props if self._may_answer(memory, name, prop)]:
            known = self._values(memory, name, wanted, prop)
            for key in wanted:
                if known.get(key):
                    found[key].update(known[key])
        return dict(found)

    def may_answer(self, name: str, prop: str) -> bool:
        """False where the graph never uses the property, which spares a query for each batch."""
        return self._may_answer(self._now(), name, prop)

    def edge_rows(self, concepts: Iterable[str]) -> pd.DataFrame:
        """The rows of the query ``neighbours`` that the profile counts as edges."""
        return self._only_edges(self.select_each("neighbours", concepts))

    def network_rows(self, concepts: Iterable[str], budget: int) -> pd.DataFrame:
        """Those that point away from the concepts. An endpoint may send ``budget`` rows."""
        name = "neighbours" if self._overrides("neighbours") else "outgoing"
        tables, count = [], 0
        for rows in self._tables(self._now(), name, concepts if self.part.network else (), {}):
            count += len(rows)
            if self.host and count > budget:
                raise LimitError(f"{self.name} has too many edges.", asked=count, limit=budget)
            tables.append(rows[rows["direction"] == "out"])
        return self._only_edges(columns.stack(tables))

    def edge_sample(self, concepts: Sequence[str], limit: int) -> pd.DataFrame:
        """The edges among the first ``limit`` of those rows, which one request can hold."""
        memory = self._now()
        text = self.bind("neighbours", concepts=concepts)
        return self._only_edges(self._everywhere(memory, f"{text}\nLIMIT {limit}"))

    def _may_answer(self, memory: _Memory, name: str, prop: str) -> bool:
        if self._overrides(name):
            return True
        text = self.bind("property-in-use", property=prop)
        return any(len(self._once(memory, _placed(text, n))) for n in self._layouts(memory, text))

    def _overrides(self, name: str) -> bool:
        return self.profile.queries[name] is not shipped_queries()[name]

    def _only_edges(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[
            columns.where(rows["predicate"], self.profile.is_edge)
            & columns.where(rows["source"], self.profile.is_source)
            & columns.where(rows["neighbour"], self.profile.is_concept)
        ]

    def _now(self) -> _Memory:
        """What is known of the backend as it is now, which is nothing once it has changed."""
        with self._lock:
            answers = self._cache.current()
            if answers != self._memory.answers:
                self._memory = _Memory(answers)
            memory = self._memory
        if answers.state:
            provenance.check_unchanged(self.backend.address, self.title, answers.state)
        return memory

    def _check(self, memory: _Memory) -> None:
        """An answer from a store's new state must not be kept as the old one's."""
        if memory.answers.state and self._now() is not memory:
            raise provenance.GraphChangedError(self.title)

    def _tables(
        self, memory: _Memory, name: str, keys: Iterable[str], values: dict[str, Value]
    ) -> Iterator[pd.DataFrame]:
        """The rows for the keys, in at least one table."""
        wanted = sorted(set(keys))

        def query(named: bool, batch: Sequence[str]) -> str:
            text = self.profile.queries[name].bind(
                **{**self.profile.parameters, **values, "concepts": batch, "texts": batch}
            )
            return _placed(text, named)

        self.note(name)
        layouts = self._layouts(memory, query(True, ()))
        if not wanted:
            yield self._once(memory, query(layouts[0], ()))
            return
        is_few = not self.host and len(wanted) < _FEWEST_CACHED_EDGES.get(name, 0)
        answers = Answers(None) if is_few else memory.answers
        for named in layouts:
            text = query(named, ())
            batches = answers.get(text, wanted)
            yield from (batch.rows for batch in batches)
            cached = {key for batch in batches for key in batch.keys}
            missing = [key for key in wanted if key not in cached]
            if not missing:
                continue
            size = _BATCH_SIZES.get(name, _BATCH_SIZE)
            with bar(f"Fetching {name}", len(missing), "concept") as progress:
                for part, rows in self.backend.select_batches(partial(query, named), missing, size):
                    batch = Batch(part, columns.categorical(rows))
                    self._check(memory)
                    answers.put(text, batch)
                    yield batch.rows
                    progress.update(len(part))
                    if (event := abandoned.get()) and event.is_set():
                        raise AbandonedError

    def _values(self, memory: _Memory, name: str, keys: set[str], prop: str) -> _Values:
        self.note(name)
        if name == "mappings" and (whole := self._all_mappings(memory, prop, len(keys))):
            return whole
        with self._lock:
            if sum(map(len, memory.values.values())) > REMEMBERED_VALUES:
                memory.values.clear()
            known = memory.values.setdefault((name, prop), {})
        if missing := [key for key in keys if key not in known]:
            found: dict[str, list[str]] = defaultdict(list)
            is_source = cache(self.profile.is_source)
            for key, value, *source in self._rows(memory, name, missing, prop):
                if not source or prop not in self.profile.hierarchy or is_source(source[0]):
                    found[key].append(value)
            known.update({key: tuple(found.get(key, ())) for key in missing})
        return known

    def _all_mappings(self, memory: _Memory, prop: str, asked: int) -> _Values | None:
        """An endpoint's every link by a property, once that costs less than asking in batches."""
        if not (self.host and self.profile.scan_names) or self._overrides("mappings"):
            return None
        if (whole := memory.values.get(("all-mappings", prop))) is None:
            text = self.profile.queries["all-mappings"].bind(
                **self.profile.parameters, property=prop
            )
            first = _placed(text, self._layouts(memory, text)[0])
            if not memory.answers.get(first, [""]):
                if asked < FEWEST_FOR_ALL_MAPPINGS:
                    return None
                with provenance.recording(apart=True):
                    if len(self.select("property-beyond", property=prop, skip=_MOST_MAPPINGS)):
                        return None
            links: dict[str, list[str]] = defaultdict(list)
            for one, other in self._everywhere(memory, text).to_numpy(dtype=object):
                links[one].append(other)
                links[other].append(one)
            whole = memory.values["all-mappings", prop] = {c: tuple(links[c]) for c in links}
        return whole

    def _rows(self, memory: _Memory, name: str, keys: list[str], prop: str) -> list[Sequence[str]]:
        """Each key and value, and their source if the query gives one."""
        if self.host or name not in _INDEXED or len(keys) >= _FEWEST_CACHED:
            tables = self._tables(memory, name, keys, {"property": prop})
            by_column = ([table[column].tolist() for column in table] for table in tables)
            return [row for cells in by_column for row in zip(*cells, strict=True)]
        text, store = self.bind(name, concepts=keys, property=prop), cast(MemoryStore, self.backend)
        rows = [
            r for named in self._layouts(memory, text) for r in store.rows(_placed(text, named))
        ]
        self._check(memory)
        return rows

    def _everywhere(self, memory: _Memory, text: str) -> pd.DataFrame:
        layouts = self._layouts(memory, text)
        return columns.stack([self._once(memory, _placed(text, named)) for named in layouts])

    def _layouts(self, memory: _Memory, text: str) -> list[bool]:
        """Whether to run a query on the named graphs (true), the default graph, or both."""
        if not _IN_NAMED_GRAPH.search(text):
            return [True]
        # Loading puts triples in named graphs, whatever their layout was at the endpoint.
        if self.profile.layout != "auto" and self.host:
            return [self.profile.layout == "named"]
        probe = self.bind("default-graph")
        if self._has_named_graphs:
            try:
                return [True, False] if len(self._once(memory, probe)) else [True]
            except NoNamedGraphsError:
                self._has_named_graphs = False
        return [False]

    def _once(self, memory: _Memory, text: str) -> pd.DataFrame:
        rows = memory.tables.get(text)
        if rows is None:
            batch = next(iter(memory.answers.get(text, [""])), None)
            if batch is None:
                batch = Batch([""], columns.categorical(self.backend.select(text)))
                self._check(memory)
                memory.answers.put(text, batch)
            rows = batch.rows
        with self._lock:
            # The most recently used come last.
            memory.tables.pop(text, None)
            memory.tables[text] = rows
            if len(memory.tables) > REMEMBERED_ANSWERS:
                del memory.tables[next(iter(memory.tables))]
        return rows


def _placed(text: str, named: bool) -> str:
    return text if named else _IN_NAMED_GRAPH.sub("", text)
