"""An embedded Oxigraph store as a backend."""

import io
import math
import os
import threading
import traceback
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyoxigraph as ox

from kgsparql.errors import InputError, StoreError
from kgsparql.files import StrPath, digest
from kgsparql.graph import columns, store_folder
from kgsparql.graph.backend import BatchQuery, Results
from kgsparql.graph.rewriting import SEPARATOR, Query
from kgsparql.graph.union import run_query

# Oxigraph spends its time looking up the text of each cell. Joining the neighbours that share
# their concept, predicate and source spares it most of the cells.
_PACKED = "neighbour"


class MemoryStore:
    """Quads held in memory, for a graph given as files or as an rdflib object."""

    cache_lifetime = math.inf
    host = ""
    writable = False
    folder: Path | None = None

    def __init__(self, store: ox.Store, address: str, version: str | None = None) -> None:
        self._store = store
        self._version = version
        self.address = self.title = address

    @property
    def version(self) -> str | None:
        return self._version

    @property
    def cache_key(self) -> str | None:
        return None

    @property
    def quads(self) -> ox.Store:
        """The data as it is now."""
        return self._store

    def row_cap(self) -> int | None:
        return None

    def allow_writers(self) -> None:
        pass

    def close(self) -> None:
        pass

    def query(self, text: str) -> Results:
        """Run a user's query. Unless it has FROM, it sees every graph, as at most endpoints."""
        return run_query(self.quads, text)

    def select(self, text: str) -> pd.DataFrame:
        # Asked for categories, pandas would read the text 00731 as a number.
        content = io.BytesIO(self._csv(text))
        return pd.read_csv(content, dtype=object, na_filter=False, skip_blank_lines=False)

    def rows(self, text: str) -> list[Sequence[str]]:
        """As ``select``, for an answer so short that making a table would take most of the time."""
        try:
            return [[_text(term) for term in row] for row in self._solutions(text)]
        except (OSError, RuntimeError) as error:
            raise StoreError(f"Can't read {self.address}: {error}") from error

    def _solutions(self, text: str) -> ox.QuerySolutions:
        try:
            solutions = self.quads.query(text)
        except SyntaxError as error:
            raise InputError(f"A named query isn't valid SPARQL: {error}") from error
        assert isinstance(solutions, ox.QuerySolutions)
        return solutions

    def _csv(self, text: str) -> bytes:
        try:
            # Serialising in Rust and parsing in C is several times faster than iterating.
            return self._solutions(text).serialize(format=ox.QueryResultsFormat.CSV) or b""
        except (OSError, RuntimeError) as error:
            raise StoreError(f"Can't read {self.address}: {error}") from error

    def select_batches(
        self, query: BatchQuery, keys: Sequence[str], size: int
    ) -> Iterator[tuple[Sequence[str], pd.DataFrame]]:
        batches = [keys[start : start + size] for start in range(0, len(keys), size)]
        names = [variable.value for variable in self._solutions(query(())).variables]
        others = [name for name in names if name != _PACKED]

        def answer(batch: Sequence[str]) -> tuple[Sequence[str], pd.DataFrame]:
            if _PACKED not in names:
                return batch, self.select(query(batch))
            packed = self.select(Query.parse(query(batch)).packed(_PACKED, others))
            rows = columns.unpack(columns.categorical(packed), _PACKED, SEPARATOR)[names]
            return batch, rows[rows[_PACKED] != ""]

        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            yield from pool.map(answer, batches)
        finally:
            pool.shutdown(cancel_futures=True)

    def replace_graph(self, name: str, triples: Sequence[ox.Triple]) -> None:
        raise StoreError(
            f"{self.address} is held in memory, so nothing can be written back to it. "
            "Load the graph with `kgsparql load` and pass --store, or save the RDF with -o."
        )


def _text(term: object) -> str:
    """A term as CSV results spell it."""
    return term.value if isinstance(term, ox.NamedNode | ox.Literal) else str(term or "")


class DiskStore(MemoryStore):
    """A store in a folder. It shares the folder with other readers until it is closed."""

    writable = True
    folder: Path

    def __init__(self, folder: StrPath) -> None:
        self.folder = store_folder.existing(folder)
        self.address, name = str(self.folder), self.folder.name
        self.title = "the local store" if name == "store" else f"the store {name}"
        self._opened: tuple[str, ox.Store] | None = None
        self._release: weakref.finalize[..., DiskStore] | None = None
        self._keeps_writers_out = True
        self._opening = threading.RLock()
        self._open()

    @property
    def version(self) -> str:
        return digest(store_folder.version(self.folder))

    @property
    def cache_key(self) -> str:
        return self.version

    @property
    def quads(self) -> ox.Store:
        return self._open()

    def _open(self) -> ox.Store:
        with self._opening:
            if self._keeps_writers_out and self._release is None:
                self._release = weakref.finalize(self, store_folder.share(self.folder))
            # Even under the lock, this process may itself have loaded something.
            if self._opened is None or self._opened[0] != store_folder.version(self.folder):
                self._opened = store_folder.current(self.folder)
            return self._opened[1]

    def allow_writers(self) -> None:
        self._keeps_writers_out = False
        self.close()

    def close(self) -> None:
        with self._opening:
            self._opened = None
            if self._release is not None:
                self._release()
                self._release = None

    def replace_graph(self, name: str, triples: Sequence[ox.Triple]) -> None:
        self.close()
        graph = ox.NamedNode(name)
        with writing(self.folder) as draft:
            draft.store.remove_graph(graph)
            draft.store.bulk_extend(
                ox.Quad(t.subject, t.predicate, t.object, graph) for t in triples
            )


class Draft:
    """A private copy of a store. Keep no reference to ``store``: it closes by being dropped."""

    def __init__(self, folder: Path) -> None:
        self.store = ox.Store(folder)


@contextmanager
def writing(folder: StrPath) -> Iterator[Draft]:
    """Change a store, or create it. Nothing changes unless the whole block succeeds."""
    with store_folder.staged(Path(folder)) as copy:
        draft = Draft(copy)
        try:
            yield draft
            draft.store.flush()
        except BaseException as error:
            # An open draft goes on writing files, so its folder could not be removed.
            _drop_locals(error)
            raise
        finally:
            del draft.store


def _drop_locals(error: BaseException | None) -> None:
    """Let go of all that the calls which an error ended still refer to."""
    while error is not None:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
