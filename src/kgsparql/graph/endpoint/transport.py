"""One polite HTTP exchange at a time: redirects, retries, a deadline and a limit on size."""

import gzip
import io
import queue
import re
import ssl
import threading
import time
import urllib.request
import zlib
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from importlib.metadata import version
from urllib.error import URLError
from urllib.parse import quote

from SPARQLWrapper import POST, SPARQLWrapper

from kgsparql.errors import EndpointError, NoNamedGraphsError
from kgsparql.graph.endpoint.settings import Settings
from kgsparql.graph.endpoint.target import Target
from kgsparql.progress import log

RETRIES = 4
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 300
REDIRECTS = 5
_TIMEOUT = re.compile(r"timed? ?out|S1T00|cancell?ed", re.IGNORECASE)


class IncompleteAnswer(EndpointError):
    """A failure that asking again, or for less, may avoid."""


class _Busy(EndpointError):
    """A failure that waiting may avoid."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes


class _Protocol(SPARQLWrapper):
    """Only encodes requests: on a redirect, its own sending loses queries and leaks passwords."""

    def request(self, text: str, *, update: bool) -> urllib.request.Request:
        self.setMethod(POST)  # Servers cut long GET queries without a word.
        self.setOnlyConneg(True)
        # setQuery() guesses the operation from the text, and can take a query for an update.
        self.queryString, self.queryType = text, "INSERT" if update else "SELECT"
        return self._createRequest()


def pause(failures: int, at_least: float = 0) -> None:
    """Wait twice as long after each failure in a row."""
    time.sleep(max(at_least, FIRST_PAUSE_SECONDS * 2 ** (failures - 1)))


class Transport:
    """Sends queries or updates to one URL."""

    def __init__(self, target: Target, settings: Settings) -> None:
        self.address = target.address
        self._target = target
        self._settings = settings
        self._turn = threading.Lock()
        contact = quote(settings.contact, safe=" @:/+,;=?&~<>") or "no contact given"
        self._agent = f"kgsparql/{version('kgsparql')} ({contact}) SPARQLWrapper"
        # No handler for redirects, errors or other schemes: every reply comes back as it is.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.ProxyHandler())
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())

    def send(self, text: str, *, accept: str, update: bool = False) -> Reply:
        """The successful reply to a query or an update."""
        with self._turn:
            failures = 0
            while True:
                try:
                    return self._checked(self._follow(text, accept, update))
                except _Busy as busy:
                    failures += 1
                    if busy.wait > LONGEST_PAUSE_SECONDS:
                        raise EndpointError(
                            f"{busy} It asks for a pause of {busy.wait:.0f} s. Try again then."
                        ) from None
                    if failures > RETRIES:
                        raise EndpointError(
                            f"{busy} That was attempt {failures}. Try again later."
                        ) from None
                    log.info("%s Waiting to try again.", busy)
                    pause(failures, busy.wait)

    def quote(self, text: str) -> str:
        """A server's words, made short and fit to print."""
        text = self._target.scrub(text)
        # Blazegraph repeats the whole query before it gives the cause.
        words = text[max(text.find("\njava."), 0) :][:100_000]
        if words.lstrip().startswith("<"):
            words = re.sub(r"<[^<>]*>", " ", words)
        printable = "".join(c if c.isprintable() else " " for c in words)
        return " ".join(printable.split())[:300]

    def _follow(self, text: str, accept: str, update: bool) -> Reply:
        target = self._target
        for _ in range(REDIRECTS + 1):
            protocol = _Protocol(target.url, agent=self._agent)
            protocol.addCustomHttpHeader("Accept", accept)
            protocol.addCustomHttpHeader("Accept-Encoding", "gzip")
            if target.authorization:
                protocol.addCustomHttpHeader("Authorization", target.authorization)
            reply = self._exchange(protocol.request(text, update=update))
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return reply
            target = target.redirected(reply.headers["Location"])
        raise EndpointError(f"{self.address} redirects more than {REDIRECTS} times. Check the URL.")

    def _exchange(self, request: urllib.request.Request) -> Reply:
        # A socket's timeout starts again with every byte, so the deadline is kept from outside.
        outcome: queue.SimpleQueue[Reply | Exception] = queue.SimpleQueue()

        def work() -> None:
            try:
                outcome.put(self._download(request))
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            result = outcome.get(timeout=self._settings.deadline)
        except queue.Empty:
            result = TimeoutError()
        if isinstance(result, Exception):
            raise self._explained(result) from None
        return result

    def _download(self, request: urllib.request.Request) -> Reply:
        limit, end = self._settings.reply_limit, time.monotonic() + self._settings.deadline
        received = io.BytesIO()
        with self._opener.open(request, timeout=self._settings.deadline) as response:
            while received.tell() <= limit and received.write(response.read1(1 << 20)):
                if time.monotonic() > end:
                    raise TimeoutError
        body = received.getvalue()
        if response.headers.get("Content-Encoding", "").lower() == "gzip" and len(body) <= limit:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
        if len(body) > limit:
            raise IncompleteAnswer(
                f"{self.address} sent a reply larger than the limit of {limit / 1e6:g} MB, "
                "which KGSPARQL_REPLY_MB sets."
            )
        return Reply(response.status, response.headers, body)

    def _explained(self, error: Exception) -> Exception:
        cause = error.reason if isinstance(error, URLError) else error
        words = self.quote(str(cause))
        if isinstance(cause, TimeoutError):
            return IncompleteAnswer(
                f"{self.address} timed out: no whole reply came within the deadline of "
                f"{self._settings.deadline:g} s, which KGSPARQL_DEADLINE sets."
            )
        if isinstance(cause, ConnectionResetError | BrokenPipeError | ssl.SSLEOFError):
            return _Busy(f"{self.address} dropped the connection.")
        if isinstance(cause, HTTPException | EOFError | gzip.BadGzipFile | zlib.error):
            return IncompleteAnswer(f"{self.address} sent a broken or cut-off reply ({words}).")
        if isinstance(cause, OSError | UnicodeError | str):
            return EndpointError(
                f"Can't reach {self.address}: {words}. Check the URL and the network."
            )
        return error

    def _checked(self, reply: Reply) -> Reply:
        status, headers = reply.status, reply.headers
        if status == 206 or (status == 200 and "X-SQL-State" in headers):
            raise IncompleteAnswer(
                f"{self.address} marked its answer as partial, as it does after a timeout "
                f"({self.quote(headers.get('X-SQL-Message', f'HTTP {status}'))})."
            )
        if status in (200, 201, 202, 204):
            return reply
        text = reply.body.decode(errors="replace")
        if "QuadsOperationInTriplesModeException" in text:
            raise NoNamedGraphsError(f"{self.address} has no named graphs, which this query reads.")
        words = self.quote(text)
        said = f"{self.address} answered HTTP {status}" + (f" ({words})." if words else ".")
        if status >= 429 and "Retry-After" in headers:
            raise _Busy(said, _seconds(headers["Retry-After"]))
        # QLever's timeout is a 429 and Fuseki's a 503. SP030 is Virtuoso's limit on VALUES.
        timed_out = status in (429, 503) and _TIMEOUT.search(words)
        if timed_out or status in (408, 413, 414, 500, 504) or re.search("SP030.*Too many", words):
            raise IncompleteAnswer(said)
        if status == 429 or status >= 502:
            raise _Busy(said)
        if status in (401, 403):
            raise EndpointError(
                f"{said} Set KGSPARQL_USER and KGSPARQL_PASSWORD, or KGSPARQL_TOKEN; they aren't "
                "sent after a redirect to another origin. A public service may want your email "
                "address in KGSPARQL_CONTACT."
            )
        advice = "It rejects the request" if status == 400 else "Check the URL's path"
        raise EndpointError(f"{said} {advice}.")


def _seconds(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
