"""Polite requests to one URL: one at a time to a host, with redirects and retries."""

import re
import ssl
import threading
from functools import partial

from urllib3 import exceptions

from kgsparql.errors import EndpointError, NoNamedGraphsError
from kgsparql.graph.endpoint import protocol
from kgsparql.graph.endpoint.exchange import Reply, TooLarge, exchange
from kgsparql.graph.endpoint.retries import Busy, IncompleteAnswer, when_free
from kgsparql.graph.endpoint.settings import Settings
from kgsparql.graph.endpoint.target import Target

REDIRECTS = 5
_TIMEOUT = re.compile(r"timed? ?out|S1T00|cancell?ed", re.IGNORECASE)
# Endpoints on one host take turns, so a pause that the host asks of one holds them all.
_TURNS: dict[str, threading.Lock] = {}


class Transport:
    """Sends queries or updates to one URL."""

    def __init__(self, target: Target, settings: Settings) -> None:
        self.address = target.address
        self._target = target
        self._settings = settings
        self._turn = _TURNS.setdefault(target.host, threading.Lock())

    def send(self, text: str, *, accept: str, update: bool = False) -> Reply:
        """The successful reply to a query or an update."""
        with self._turn:
            return protocol.ask(text, accept=accept, update=update, post=self._post)

    def quote(self, text: str) -> str:
        """A server's words, made short and fit to print."""
        text = self._target.scrub(text)
        # Blazegraph repeats the whole query before it gives the cause.
        words = text[max(text.find("\njava."), 0) :][:100_000]
        if words.lstrip().startswith("<"):
            words = re.sub(r"<[^<>]*>", " ", words)
        printable = "".join(c if c.isprintable() else " " for c in words)
        return " ".join(printable.split())[:300]

    def _post(self, headers: dict[str, str], body: bytes) -> Reply:
        return when_free(partial(self._follow, headers, body))

    def _follow(self, headers: dict[str, str], body: bytes) -> Reply:
        """Each server on the way gets the whole query, and only its own credentials."""
        target = self._target
        for _ in range(REDIRECTS + 1):
            own = {"User-Agent": self._settings.agent(target.parts.hostname or "")}
            if target.authorization:
                own["Authorization"] = target.authorization
            try:
                reply = exchange(target.url, headers | own, body, self._settings)
            except (exceptions.HTTPError, OSError, UnicodeError, TooLarge) as error:
                raise self._explained(error) from None
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return self._checked(reply)
            target = target.redirected(reply.headers["Location"])
        raise EndpointError(f"{self.address} redirects more than {REDIRECTS} times. Check the URL.")

    def _explained(self, error: Exception) -> EndpointError:
        cause = error.__cause__ or next((a for a in error.args if isinstance(a, Exception)), error)
        words = self.quote(str(cause))
        if isinstance(error, TooLarge):
            return IncompleteAnswer(
                f"{self.address} sent a reply larger than the limit of "
                f"{self._settings.reply_limit / 1e6:g} MB, which KGSPARQL_REPLY_MB sets."
            )
        if isinstance(cause, TimeoutError):
            return IncompleteAnswer(
                f"{self.address} timed out: no whole reply came within the deadline of "
                f"{self._settings.deadline:g} s, which KGSPARQL_DEADLINE sets."
            )
        if isinstance(cause, ConnectionResetError | BrokenPipeError | ssl.SSLEOFError):
            return Busy(f"{self.address} dropped the connection.")
        if isinstance(error, exceptions.ProtocolError | exceptions.DecodeError):
            return IncompleteAnswer(f"{self.address} sent a broken or cut off reply ({words}).")
        return EndpointError(f"Can't reach {self.address}: {words}. Check the URL and the network.")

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
            raise Busy(said, headers["Retry-After"])
        # QLever's timeout is a 429 and Fuseki's a 503. SP030 is Virtuoso's limit on VALUES.
        timed_out = status in (429, 503) and _TIMEOUT.search(words)
        if timed_out or status in (408, 413, 414, 500, 504) or re.search("SP030.*Too many", words):
            raise IncompleteAnswer(said)
        if status == 429 or status >= 502:
            raise Busy(said)
        if status in (401, 403):
            raise EndpointError(
                f"{said} {self._how_to_log_in()} Credentials aren't sent after a redirect to "
                "another origin. A public service may want your email address in KGSPARQL_CONTACT."
            )
        advice = "It rejects the request" if status == 400 else "Check the URL's path"
        raise EndpointError(f"{said} {advice}.")

    def _how_to_log_in(self) -> str:
        if name := self._target.variables:
            return f"Set {name}_USER and {name}_PASSWORD, or {name}_TOKEN."
        return "This endpoint was given no credentials. Name its `credentials` in a members file."
