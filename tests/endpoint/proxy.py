"""A loopback proxy that records requests, and spoils replies as real servers and gateways do."""

import gzip
import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: bytes

    @property
    def text(self):
        form = parse_qs(self.body.decode())
        return form.get("query", form.get("update", [""]))[0]

    @property
    def is_count(self):
        return "kgsparql_rows" in self.text


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict
    body: bytes = b""
    seconds_per_byte: float = 0

    def with_rows(self, change):
        """The same well-formed reply, with its list of rows changed."""
        if "csv" in self.headers["Content-Type"]:
            header, *rows = self.body.splitlines(keepends=True)
            return replace(self, body=b"".join([header, *change(rows)]))
        document = json.loads(self.body)
        document["results"]["bindings"] = change(document["results"]["bindings"])
        return replace(self, body=json.dumps(document).encode())

    def with_headers(self, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return replace(self, headers=self.headers | named)


class Proxy(ThreadingHTTPServer):
    """`fault(request, forward)` gives the reply, or None to hang up. `forward()` asks upstream."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = urlsplit(upstream.url)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + self.upstream.path
        self.update_url = self.origin + urlsplit(upstream.update_url).path
        self.requests = []
        self.fault = healthy

    def forward(self, request):
        connection = HTTPConnection(self.upstream.netloc)
        headers = {name: request.headers[name] for name in ("Accept", "Content-Type")}
        connection.request("POST", request.path, request.body, headers)
        reply = connection.getresponse()
        # Only the content type gets through, so every cap and every timeout is a silent one.
        kind = {"Content-Type": reply.headers.get("Content-Type", "text/plain")}
        body = reply.read()
        connection.close()
        return Reply(reply.status, kind, body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, dict(self.headers), body)
        self.server.requests.append(request)
        reply = self.server.fault(request, lambda sent=request: self.server.forward(sent))
        if reply is None:
            return
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            step = 1 if reply.seconds_per_byte else len(reply.body) + 1
            for start in range(0, len(reply.body), step):
                self.wfile.write(reply.body[start : start + step])
                threading.Event().wait(reply.seconds_per_byte)

    def log_message(self, *arguments):
        pass


@contextmanager
def proxy_for(upstream):
    with Proxy(upstream) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


def healthy(request, forward):
    return forward()


def answer(status, body=b"", **headers):
    return lambda request, forward: Reply(status, {}, body).with_headers(**headers)


def rows(change):
    return lambda request, forward: forward().with_rows(change)


def body(change, **headers):
    def fault(request, forward):
        reply = forward()
        return replace(reply, body=change(reply.body)).with_headers(**headers)

    return fault


def only(condition, fault):
    """The fault, for the requests that meet the condition."""
    return lambda request, forward: (fault if condition(request) else healthy)(request, forward)


def at(numbers, fault):
    """The fault, for the requests with these numbers, from 0."""
    counter = iter(range(10**9))
    return only(lambda request: next(counter) in numbers, fault)


def partial_with_status_206(request, forward):
    return replace(forward().with_rows(lambda found: found[:-1]), status=206)


def partial_with_header(request, forward):
    reply = forward().with_rows(lambda found: found[:-1])
    return reply.with_headers(X_SQL_State="S1TAT", X_SQL_Message="RC...: incomplete results")


def connection_cut(request, forward):
    reply = forward()
    cut = replace(reply, body=reply.body[: len(reply.body) // 2])
    return cut.with_headers(Content_Length=len(reply.body))


def dripping(request, forward):
    return replace(forward(), seconds_per_byte=0.05)


def silent(request, forward):
    time.sleep(1)


TRACE = b"\nSPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n"
PAGE = b"<!DOCTYPE html><html><body><h1>Please sign in</h1></body></html>"
GZIP = {"Content_Encoding": "gzip"}

# Each fault, and words that the failure must hold if it never lets up.
FAULTS = {
    "empty answer": (rows(lambda found: []), "stopped before the end"),
    "first half": (rows(lambda found: found[: len(found) // 2]), "stopped before|don't match"),
    "last row lost": (rows(lambda found: found[:-1]), "stopped before|don't match"),
    "first row lost": (rows(lambda found: found[1:]), "stopped before|don't match"),
    "row repeated": (rows(lambda found: found[:1] + found), "stopped before|don't match"),
    "empty but for counts": (
        only(lambda request: not request.is_count, rows(lambda found: [])),
        "don't match",
    ),
    "status 206": (partial_with_status_206, "partial"),
    "S1TAT": (partial_with_header, "incomplete results"),
    "trace in the body": (body(lambda b: b[: len(b) // 2] + TRACE), "TimeoutException"),
    "trace after the body": (body(lambda b: b + TRACE), "TimeoutException"),
    "error in the last row": (body(lambda b: b.rstrip()[:-9] + b"!!!!>># Timeout\n"), "Timeout"),
    "no body": (body(lambda b: b""), "cut off"),
    "connection cut": (connection_cut, "cut off"),
    "hang-up": (lambda request, forward: None, "dropped the connection"),
    "cut gzip": (body(lambda b: gzip.compress(b)[:-30], **GZIP), "cut off"),
    "HTML": (answer(200, PAGE, Content_Type="text/html"), "HTML page.*Please sign in"),
    "other JSON": (answer(200, b'{"error": "quota"}'), "malformed.*quota"),
    "deep JSON": (answer(200, b"[" * 100_000), "malformed"),
    "status 500": (answer(500, b"S1T00 Error SR171: Transaction timed out"), "500.*timed out"),
    "status 502": (answer(502, PAGE), "502"),
    "status 504": (answer(504), "504"),
    "status 429": (answer(429, Retry_After="0"), "429"),
    "QLever's timeout": (answer(429, b"Operation timed out"), "timed out"),
}
