"""Which failures are tried again. urllib3 counts the attempts and times the pauses."""

from collections.abc import Callable
from typing import TypeVar

from urllib3 import HTTPResponse, Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError

from kgsparql.errors import EndpointError
from kgsparql.progress import log

ATTEMPTS = 3
RETRIES_WHEN_BUSY = 4
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 300

T = TypeVar("T")


class IncompleteAnswer(EndpointError):
    """A failure that asking again, or for less, may avoid."""


class Busy(EndpointError):
    """A failure that waiting may avoid. ``retry_after`` is the server's header of that name."""

    def __init__(self, message: str, retry_after: str = "0") -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Backoff(Retry):
    """urllib3's doubling pauses, except that the first retry waits too."""

    def get_backoff_time(self) -> float:
        return max(FIRST_PAUSE_SECONDS, super().get_backoff_time())


def when_free(request: Callable[[], T]) -> T:
    """Repeat a request while the server is busy, after the pause that it asks for."""
    retry = Backoff(RETRIES_WHEN_BUSY, backoff_factor=FIRST_PAUSE_SECONDS, retry_after_max=10**9)
    while True:
        try:
            return request()
        except Busy as busy:
            try:
                wait = retry.parse_retry_after(busy.retry_after)
            except InvalidHeader:
                wait = 0
            if wait > LONGEST_PAUSE_SECONDS:
                advice = f"It asks for a pause of {wait:.0f} s. Try again then."
                raise EndpointError(f"{busy} {advice}") from None
            last = f"{busy} That was attempt {RETRIES_WHEN_BUSY + 1}. Try again later."
            retry = _next(retry, last)
            log.info("%s Waiting to try again.", busy)
            retry.sleep(HTTPResponse(headers={"Retry-After": busy.retry_after}) if wait else None)


def persist(action: Callable[[], T]) -> T:
    """Repeat what can't be made smaller, a few times."""
    retry = Backoff(ATTEMPTS - 1, backoff_factor=FIRST_PAUSE_SECONDS)
    while True:
        try:
            return action()
        except IncompleteAnswer as error:
            advice = "Try again later, or load the graph into a store."
            retry = _next(retry, f"No complete answer in {ATTEMPTS} attempts. {error} {advice}")
            retry.sleep()


def _next(retry: Backoff, last_words: str) -> Backoff:
    try:
        return retry.increment()
    except MaxRetryError:
        raise EndpointError(last_words) from None
