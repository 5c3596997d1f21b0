"""Runs a profile's named queries on a backend: in batches, through the cache, on the record."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import partial

import pandas as pd

from kgsparql.errors import NoNamedGraphsError
from kgsparql.graph import columns
from kgsparql.graph.backend import Backend
from kgsparql.graph.cache import Batch, Cache
from kgsparql.graph.profile import Profile
from kgsparql.graph.queries import Value, shipped_queries
from kgsparql.graph.store import MemoryStore
from kgsparql.progress import bar, log

# Keys in a batch. A neighbourhood has hundreds of rows, and other answers have a few.
_BATCH_SIZES = {"neighbours": 100, "treatments": 1, "concepts-by-text": 600}
_BATCH_SIZE = 2000
_IN_NAMED_GRAPH = re.compile(r"\bGRAPH\s+\?source\b", re.IGNORECASE)


class Runner:
    """Keeps the checksum of each query run, and the age of the oldest answer, for provenance."""

    def __init__(self, backend: Backend, profile: Profile, *, refresh: bool = False) -> None:
        self.backend = backend
        self.profile = profile
        self.checksums: dict[str, str] = {}
        self._cache = Cache(backend, refresh=refresh)
        self._oldest = self._untold = time.time()
        self._has_named_graphs = True
        self._answers: dict[tuple[str | None, str], pd.DataFrame] = {}

    @property
    def fetched(self) -> datetime:
        """When the oldest answer used so far was fetched."""
        return datetime.fromtimestamp(int(self._oldest), UTC)

    def bind(self, name: str, **values: Value) -> str:
        """The text of a named query, with the profile's parameters and these."""
        query = self.profile.queries[name]
        self.checksums[name] = query.checksum
        return query.bind(**{**self.profile.parameters, **values})

    def select(self, name: str, **values: Value) -> pd.DataFrame:
        """The rows of a query that takes no batch."""
        return self._everywhere(self.bind(name, **values))

    def select_each(self, name: str, keys: Iterable[str], **values: Value) -> pd.DataFrame:
        """The rows of a query for each key. The keys fill ``?_concepts_iri`` or ``?_texts``."""
        wanted = sorted(set(keys))

        def query(named: bool, batch: Sequence[str]) -> str:
            return _placed(self.bind(name, concepts=batch, texts=batch, **values), named)

        tables = []
        for named in self._layouts(query(True, ())):
            batches = self._cache.get(query(named, ()), wanted)
            self._reuse(batches)
            cached = {key for batch in batches for key in batch.keys}
            missing = [key for key in wanted if key not in cached]
            size = _BATCH_SIZES.get(name, _BATCH_SIZE)
            with bar(f"Fetching {name}", len(missing), "concept") as progress:
                for part, rows in self.backend.select_batches(partial(query, named), missing, size):
                    batches.append(Batch(part, columns.categorical(rows), time.time()))
                    self._cache.put(query(named, ()), batches[-1])
                    progress.update(len(part))
            tables += [batch.rows for batch in batches]
        return columns.stack(tables or [self._once(query(self._places[0], ()))])

    def values(self, name: str, keys: Iterable[str], *props: str) -> dict[str, set[str]]:
        """What a query about one property gives for each key, over all these properties."""
        found: dict[str, set[str]] = defaultdict(set)
        wanted = set(keys)
        for prop in [prop for prop in props if wanted and self.may_answer(name, prop)]:
            rows = self.select_each(name, wanted, property=prop)
            if "source" in rows and prop in self.profile.hierarchy:
                rows = rows[columns.where(rows["source"], self.profile.is_source)]
            for key, value in zip(rows.iloc[:, 0].tolist(), rows["value"].tolist(), strict=True):
                found[key].add(value)
        return dict(found)

    def edge_rows(self, concepts: Iterable[str]) -> pd.DataFrame:
        """The rows of the query ``neighbours`` that the profile counts as edges."""
        return self._only_edges(self.select_each("neighbours", concepts))

    def edge_sample(self, concepts: Sequence[str], limit: int) -> pd.DataFrame:
        """The edges among the first ``limit`` of those rows, which one request can hold."""
        text = self.bind("neighbours", concepts=concepts)
        return self._only_edges(self._everywhere(f"{text}\nLIMIT {limit}"))

    def _only_edges(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[
            columns.where(rows["predicate"], self.profile.is_edge)
            & columns.where(rows["source"], self.profile.is_source)
            & columns.where(rows["neighbour"], self.profile.is_concept)
        ]

    def may_answer(self, name: str, prop: str) -> bool:
        """False where the graph never uses the property, which spares a query for each batch."""
        is_overridden = self.profile.queries[name] is not shipped_queries()[name]
        return is_overridden or len(self.select("property-in-use", property=prop)) > 0

    def _everywhere(self, text: str) -> pd.DataFrame:
        return columns.stack([self._once(_placed(text, named)) for named in self._layouts(text)])

    def _layouts(self, text: str) -> list[bool]:
        """Whether to run a query on the named graphs (true), the default graph, or both."""
        return self._places if _IN_NAMED_GRAPH.search(text) else [True]

    @property
    def _places(self) -> list[bool]:
        # Loading puts triples in named graphs, whatever their layout was at the endpoint.
        if self.profile.layout != "auto" and not isinstance(self.backend, MemoryStore):
            return [self.profile.layout == "named"]
        if self._has_named_graphs:
            try:
                return [True, False] if len(self._once(self.bind("default-graph"))) else [True]
            except NoNamedGraphsError:
                self._has_named_graphs = False
        return [False]

    def _reuse(self, batches: Sequence[Batch]) -> None:
        """Keep the age of cached answers, and tell it once if the graph may have changed since."""
        self._oldest = min([self._oldest, *(batch.fetched for batch in batches)])
        if self._oldest < self._untold and math.isfinite(self.backend.cache_lifetime):
            self._untold = -math.inf
            when = f"{self.fetched:%Y-%m-%d %H:%M} UTC"
            log.info("Reusing answers fetched on %s. --refresh asks the endpoint again.", when)

    def _once(self, text: str) -> pd.DataFrame:
        memo = (self.backend.cache_key, text)
        if memo not in self._answers:
            batch = next(iter(self._cache.get(text, [""])), None)
            if batch is None:
                batch = Batch([""], columns.categorical(self.backend.select(text)), time.time())
                self._cache.put(text, batch)
            self._reuse([batch])
            self._answers[memo] = batch.rows
        return self._answers[memo]


def _placed(text: str, named: bool) -> str:
    return text if named else _IN_NAMED_GRAPH.sub("", text)
