"""What all routes share: the graph, and a ranker that is kept in step with it."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from kgsparql import progress
from kgsparql.errors import EndpointError, InputError, KgsparqlError, StoreError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.provenance import GraphChangedError
from kgsparql.methods.model import Model
from kgsparql.ranking.search import Completion, complete
from kgsparql.serve.downloads import Downloads
from kgsparql.serve.limits import BusyError, Queue
from kgsparql.serve.queries import Queries
from kgsparql.serve.ranker import ServedRanker
from kgsparql.serve.settings import Settings
from kgsparql.sources.opening import default_reference

PREPARER = "kgsparql-prepare"
_LOOK_SECONDS = 2
_RETRY_SECONDS = 15
_CHANGED = "The graph changed during this request. Try again in a few seconds."


@dataclass(frozen=True)
class Status:
    """Whether rankings can be asked for. It is "starting" again after the graph has changed.

    ``stage`` is the step in hand, of which ``done`` parts out of ``total`` are over. ``seconds``
    have passed since the state was entered.
    """

    state: Literal["starting", "ready", "failed"]
    graph: str
    stage: str = ""
    done: int | None = None
    total: int | None = None
    error: str | None = None
    seconds: float = 0


class NotReadyError(BusyError):
    """A request for a ranking while there is no model: its ``status`` says why."""

    def __init__(self, status: Status) -> None:
        super().__init__(
            f"The server can't rank. {status.error}"
            if status.state == "failed"
            else f"The server is busy getting ready ({status.stage}). Try again in a moment."
        )
        self.status = status

    @property
    def fields(self) -> dict[str, Any]:
        """The status."""
        return {"status": asdict(self.status)}


class Service:
    """A graph being served. ``get_model`` is called in the background, and after each change."""

    def __init__(
        self, graph: KnowledgeGraph, get_model: Callable[[], Model], settings: Settings
    ) -> None:
        graph.allow_writers()
        self.graph, self.base, self.limits = graph, settings.base, settings.limits
        self.queries = Queries(graph, self.limits)
        self.downloads = Downloads(self.base)
        self._get_model, self._settings = get_model, settings
        self._queue = Queue(self.limits.rankings_at_once, self.limits)
        self._typing = Queue(self.limits.rankings_at_once, self.limits)
        self._changed = threading.Condition()
        self._is_closed = False
        self._ranker: ServedRanker | None = None
        # What the ranker, or the failure to make one, came from.
        self._inputs: object = None
        self._enter("starting")
        threading.Thread(target=self._keep_up, name=PREPARER, daemon=True).start()

    @property
    def status(self) -> Status:
        """How things stand now."""
        with self._changed:
            self._notice_change()
            return replace(self._status, seconds=round(time.monotonic() - self._since, 1))

    @contextmanager
    def ranker(self, patience: float = 0) -> Iterator[ServedRanker]:
        """A turn with the ranker. While it is being made, wait ``patience`` seconds for it."""
        with self._queue.place():
            with self._changed:
                self._changed.wait_for(
                    lambda: self._is_closed or self.status.state != "starting", patience
                )
                ranker, inputs = self._ranker, self._inputs
                if ranker is None:
                    raise NotReadyError(self.status)
            with self._queue.turn():
                try:
                    yield ranker
                except KgsparqlError as error:
                    if isinstance(error, GraphChangedError) or self._current_inputs() != inputs:
                        raise BusyError(_CHANGED) from error
                    raise
            # An answer from the old model and the new graph would be neither's.
            if self._current_inputs() != inputs:
                raise BusyError(_CHANGED)

    def suggest(self, text: str, limit: int) -> list[Completion]:
        """Diseases and drugs whose names fit what has been typed. It needs no model."""
        with self._typing.place(), self._typing.turn():
            return complete(self.graph, text, limit=limit)

    def close(self) -> None:
        """Stop the workers, and stop following the graph."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self.queries.close()
        self.downloads.close()

    def _current_inputs(self) -> object:
        files = filter(None, (*self._settings.watched, default_reference(self.graph)))
        try:
            stats = [file.stat() for file in files if file.exists()]
            written = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
            return self.queries.versions(), written
        except (OSError, StoreError):  # The store, or a file, has been taken away.
            return None

    def _enter(
        self, state: Literal["starting", "ready", "failed"], error: str | None = None
    ) -> None:
        with self._changed:
            stage = "Reading the graph" if state == "starting" else ""
            self._status = Status(state, self.graph.title, stage, error=error)
            self._since = time.monotonic()
            self._changed.notify_all()

    def _report(self, stage: str, done: float = 0, total: float | None = None) -> None:
        counts = (int(done), int(total)) if total else (None, None)
        self._status = replace(self._status, stage=stage, done=counts[0], total=counts[1])

    def _notice_change(self) -> None:
        if self._status.state != "starting" and self._current_inputs() != self._inputs:
            self._ranker = None
            self._enter("starting")

    def _keep_up(self) -> None:
        while not self._is_closed:
            may_pass = self._prepare()
            with self._changed:
                while not self._is_closed and (status := self.status).state != "starting":
                    if may_pass and status.seconds > _RETRY_SECONDS:
                        self._enter("starting")
                    else:
                        self._changed.wait(_LOOK_SECONDS)

            gc.collect()  # The old ranker should go before the new one is made.

    def _warm_up(self, ranker: ServedRanker) -> None:
        """The first suggestion and the first ranking build indexes, which no user should await."""
        for found in complete(self.graph, "a", kind="disease", limit=1):
            with suppress(InputError):
                ranker.rank(found.iri, top=3)

    def _prepare(self) -> bool:
        """Make the ranker. If that fails, tell whether the cause may pass by itself."""
        inputs, ranker, failure = self._current_inputs(), None, None
        try:
            with progress.watching(self._report):
                self._report("Training the model, or reading a saved one")
                made = ServedRanker(self.graph, self._get_model(), self._settings)
                self._report("Preparing the candidate drugs")
                made.prepare(made.defaults)
                if self.graph.stores:
                    self._report("Indexing the names of diseases and drugs")
                    self._warm_up(made)
                ranker = made
        except Exception as error:
            failure = error
        with self._changed:
            if self._current_inputs() != inputs:
                return False
            self._ranker, self._inputs = ranker, inputs
            if failure is None:
                progress.log.info("Ready to rank.")
                self._enter("ready")
            elif isinstance(failure, KgsparqlError | OSError):
                progress.log.warning("The server can't rank. %s", failure)
                self._enter("failed", str(failure))
            else:
                progress.log.error("The server can't rank: %r", failure, exc_info=failure)
                self._enter("failed", "Training failed. The server's log has the details.")
        return isinstance(failure, EndpointError | StoreError)
