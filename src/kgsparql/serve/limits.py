"""How much the server takes on, and the queue that keeps it to that."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kgsparql.errors import KgsparqlError, LimitError


@dataclass(frozen=True)
class Limits:
    """Each is explained in docs/service.md, and reported by ``/api/status``."""

    upload_bytes: int = 20_000_000
    upload_lines: int = 200_000
    body_bytes: int = 2_000_000
    concepts: int = 20
    genes: int = 2_000
    listed: int = 5_000
    evidence: int = 50
    explained_drugs: int = 10_000
    explained_diseases: int = 500
    rankings_at_once: int = 2
    queries_at_once: int = 2
    waiting: int = 24
    wait_seconds: float = 30
    query_seconds: float = 30
    answer_bytes: int = 50_000_000
    query_memory_bytes: int = 1_000_000_000


def check(asked: int, limit: int, what: str, advice: str = "Ask for fewer at a time.") -> None:
    """Refuse a request for more than the limit."""
    if asked > limit:
        message = f"A request may have at most {limit:,} {what}, and this has {asked:,}. {advice}"
        raise LimitError(message, asked=asked, limit=limit)


class BusyError(KgsparqlError):
    """A request that is sound, and should be sent again in a moment."""


class Queue:
    """Lets some requests work and some more wait. It turns the rest away at once."""

    def __init__(self, working: int, limits: Limits) -> None:
        self._working = threading.Semaphore(working)
        self._places = threading.Semaphore(working + limits.waiting)
        self._seconds = limits.wait_seconds

    @contextmanager
    def place(self) -> Iterator[None]:
        """A place among those that wait, which is kept during their turn."""
        with _held(self._places, 0):
            yield

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Leave to work, for one that has a place."""
        with _held(self._working, self._seconds):
            yield


@contextmanager
def _held(semaphore: threading.Semaphore, seconds: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=seconds):
        raise BusyError("The server is busy with other requests. Try again in a few seconds.")
    try:
        yield
    finally:
        semaphore.release()
