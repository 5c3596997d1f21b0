"""What every request must pass: its host name, its site of origin, the token and its size."""

import hashlib
import hmac
import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgsparql.errors import UsageError
from kgsparql.serve.failures import reply
from kgsparql.serve.limits import Limits

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    """Whether a host name or an address can only mean this computer."""
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


@dataclass(frozen=True)
class Access:
    """Who may ask. ``names`` are the server's other than loopback's, and only go with a token."""

    token: str | None = None
    names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, host: str, names: Iterable[str] = (), token: str | None = None) -> Self:
        """The rules for a server at this address. If others can reach it, it gets a token."""
        if token is not None and not re.fullmatch(r"[!-~]+", token):
            raise UsageError("`token=` takes letters, digits and punctuation, with no spaces.")
        outside = {name.lower() for name in (host, *names) if not is_loopback(name.lower())}
        if not outside:
            return cls(token)
        outside.add(socket.gethostname().lower())
        return cls(token or secrets.token_urlsafe(24), frozenset(outside))

    def knows(self, header: str) -> bool:
        """Whether a Host header names this server. Another site's name may lead here by DNS."""
        match = _HOST.fullmatch(header.lower())
        name = (match[1] or match[2]) if match else ""
        return is_loopback(name) or name in self.names or bool(self.names and _address(name))


def _is_cross_site(request: Request) -> bool:
    """Whether another site's page made the request. It may link to us, and nothing more."""
    headers = request.headers
    if request.method in ("GET", "HEAD") and headers.get("sec-fetch-dest") == "document":
        return False
    if "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]:
        return True
    return headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())


class Guard:
    """ASGI middleware that turns a request away before any of it is parsed."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app, self._access, self._limits = app, access, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received = Request(scope), 0
        is_upload = request.headers.get("content-type", "").startswith("multipart/")
        limit = self._limits.upload_bytes if is_upload else self._limits.body_bytes
        too_large = (
            f"The request is larger than the limit of {limit / 1e6:g} MB. Send less, such as only "
            "the significant rows of a table."
        )

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).append(name, value)
            await send(message)

        instead = self._check_origin(request) or self._check_token(request)
        if instead is None and int(request.headers.get("content-length", 0)) > limit:
            instead = reply(413, too_large, limit=limit)
        return await (instead or self._app)(scope, counted, marked)

    def _check_origin(self, request: Request) -> Response | None:
        if not self._access.knows(request.headers.get("host", "")):
            return reply(
                400,
                "The server isn't known by the name in this request's Host header. Use the address "
                "that it printed, or start it with --allow-host NAME.",
                type="unknown_host",
            )
        if _is_cross_site(request):
            return reply(403, "The server takes no requests from other sites.", type="cross_site")
        return None

    def _check_token(self, request: Request) -> Response | None:
        token = self._access.token
        if token is None:
            return None
        # A browser shares cookies between the ports of a host, so each token has its own name.
        cookie = "kgsparql-" + hashlib.sha256(f"name {token}".encode()).hexdigest()[:4]
        proof = hashlib.sha256(f"cookie {token}".encode()).hexdigest()
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        in_address = _same(request.query_params.get("token", ""), token)
        if not (
            in_address
            or (scheme.lower() == "bearer" and _same(bearer.strip(), token))
            or _same(request.cookies.get(cookie, ""), proof)
        ):
            return reply(
                401,
                "This server needs its token. Open the whole address that it printed, with "
                "?token=, or send the header `Authorization: Bearer TOKEN`.",
                {"WWW-Authenticate": "Bearer"},
            )
        rest = urlencode(
            [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        )
        request.scope["query_string"] = rest.encode()
        if not (in_address and "text/html" in request.headers.get("accept", "")):
            return None
        # Take the token out of the address bar, so that a link sent on doesn't carry it.
        path = "/" + quote(request.scope["path"].lstrip("/"))
        redirect = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        redirect.set_cookie(cookie, proof, httponly=True, secure=request.url.scheme == "https")
        return redirect
