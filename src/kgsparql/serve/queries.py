"""The worker processes that answer SPARQL for the server, each query within the limits."""

from dataclasses import replace
from queue import LifoQueue

from kgsparql.errors import InputError
from kgsparql.graph import store_worker
from kgsparql.graph.isolated import Answer, Question, versions_of
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.store import MemoryStore
from kgsparql.serve.limits import BusyError, Limits, Queue
from kgsparql.worker import TimeLimitError, Worker


class Queries:
    """Runs queries on a graph's store and files, as they are at that moment."""

    def __init__(self, graph: KnowledgeGraph, limits: Limits) -> None:
        backends = (member.backend for member in graph.members)
        self._dataset = store_worker.dataset_of([b for b in backends if isinstance(b, MemoryStore)])
        self._limits = limits
        self._is_closed = False
        self._queue = Queue(limits.queries_at_once, limits)
        self._workers = [Worker() for _ in range(limits.queries_at_once)]
        # The worker that was used last has the store open already.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    @property
    def has_data(self) -> bool:
        """False for a graph that is wholly at other endpoints."""
        return any(self._dataset)

    def versions(self) -> tuple[str, ...]:
        """Texts that change whenever the store does."""
        return versions_of(self._dataset)

    def ask(self, question: Question) -> Answer:
        """The whole answer, or an error. No query reaches beyond this computer."""
        limits = self._limits
        bounded = replace(
            question,
            may_federate=False,
            most_bytes=limits.answer_bytes,
            most_memory=limits.query_memory_bytes,
        )
        with self._queue.place(), self._queue.turn():
            worker = self._idle.get()
            try:
                if not self._is_closed:
                    return store_worker.ask(worker, self._dataset, bounded, limits.query_seconds)
            except InputError:
                if not self._is_closed:
                    raise
            except TimeLimitError as error:
                error.args = (
                    f"The query timed out, and was stopped at the limit of {error.seconds:g} "
                    "seconds. Narrow its patterns, or ask for less.",
                )
                raise
            finally:
                self._idle.put(worker)
        raise BusyError("The server is stopping.")

    def close(self) -> None:
        """End the queries that are running, and the workers."""
        self._is_closed = True
        for worker in self._workers:
            worker.interrupt()
        for worker in [self._idle.get() for _ in self._workers]:
            worker.stop()
            self._idle.put(worker)
