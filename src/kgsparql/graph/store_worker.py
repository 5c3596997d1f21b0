"""Users' own queries on local stores, run where they can neither crash us nor go on for ever."""

import os
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

import pyoxigraph as ox

from kgsparql.errors import InputError
from kgsparql.graph import isolated
from kgsparql.graph.isolated import Answer, Dataset, Question
from kgsparql.graph.store import MemoryStore
from kgsparql.worker import CrashError, Worker

TOO_DEEP = (
    "The query nests too deeply, or chains too many patterns or operators, to be run. "
    "Flatten it, and list alternatives with VALUES."
)

# A store in memory never changes, so it is written out once, for as long as it lives.
_dumps: weakref.WeakKeyDictionary[MemoryStore, Path] = weakref.WeakKeyDictionary()
# Starting a worker and opening the stores there costs far more than most queries.
_idle: weakref.WeakKeyDictionary[MemoryStore, Worker] = weakref.WeakKeyDictionary()
os.register_at_fork(after_in_child=_idle.clear)


def _dump(store: MemoryStore) -> Path:
    if store not in _dumps:
        descriptor, name = tempfile.mkstemp(prefix="kgsparql-", suffix=".nq")
        weakref.finalize(store, Path(name).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            store.quads.dump(file, ox.RdfFormat.N_QUADS)
        _dumps[store] = Path(name)
    return _dumps[store]


def dataset_of(stores: Sequence[MemoryStore]) -> Dataset:
    """Where a worker finds these stores, for as long as they are kept."""
    return Dataset(
        folders=tuple(store.folder for store in stores if store.folder),
        dumps=tuple(_dump(store) for store in stores if not store.folder),
    )


def ask_stores(stores: Sequence[MemoryStore], question: Question) -> Answer:
    """As ``ask``, with no limit on time, in a worker that then waits for the next query."""
    worker = _idle.pop(stores[0], None)
    if worker is None:
        worker = Worker()
        weakref.finalize(stores[0], worker.stop)
    try:
        return ask(worker, dataset_of(stores), question)
    finally:
        if _idle.setdefault(stores[0], worker) is not worker:
            worker.stop()


def ask(
    worker: Worker, dataset: Dataset, question: Question, seconds: float | None = None
) -> Answer:
    """The whole answer to a query, or an error that says why there is none."""
    try:
        versions = worker.call(isolated.prepare, dataset)
        return worker.call(isolated.answer, dataset, versions, question, seconds=seconds)
    except CrashError as error:
        if error.is_overflow:
            raise InputError(TOO_DEEP) from None
        raise InputError(
            "The query was stopped, most likely because it ran out of memory. Join, sort and "
            "group fewer rows."
        ) from error
