"""One HTTP exchange, within a deadline and a limit on size. Any status is a reply."""

import io
import queue
import threading
import time
import urllib.request
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote, urlsplit

import urllib3

from kgsparql.graph.endpoint.settings import Settings

# A connection left open would hold one of a small server's few threads.
_HEADERS = {"Accept-Encoding": "gzip", "Connection": "close"}


class TooLarge(Exception):
    """The reply, once decompressed, is past the limit."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes


def exchange(url: str, headers: dict[str, str], body: bytes, settings: Settings) -> Reply:
    """POST the body, and read the whole reply."""
    # A socket's timeout starts again with every byte, so the deadline is kept from outside.
    outcome: queue.SimpleQueue[Reply | Exception] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcome.put(_download(url, headers | _HEADERS, body, settings))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        result = outcome.get(timeout=settings.deadline)
    except queue.Empty:
        raise TimeoutError from None
    if isinstance(result, Exception):
        raise result
    return result


def _download(url: str, headers: dict[str, str], body: bytes, settings: Settings) -> Reply:
    end, received = time.monotonic() + settings.deadline, io.BytesIO()
    # Only a reply's text tells a timeout from a busy server, so the caller does the retrying.
    response = _pool(_proxy_for(url)).request(
        "POST",
        url,
        headers=headers,
        body=body,
        timeout=settings.deadline,
        retries=False,
        redirect=False,
        preload_content=False,
    )
    with response:
        while received.write(response.read1(1 << 20, decode_content=True)):
            if received.tell() > settings.reply_limit:
                raise TooLarge
            if time.monotonic() > end:
                raise TimeoutError
    return Reply(response.status, response.headers, received.getvalue())


def _proxy_for(url: str) -> str:
    parts = urlsplit(url)
    proxy = urllib.request.getproxies().get(parts.scheme, "")
    return "" if proxy and urllib.request.proxy_bypass(parts.netloc) else proxy


@cache
def _pool(proxy: str) -> urllib3.PoolManager:
    if not proxy:
        return urllib3.PoolManager()
    address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=unquote(address.auth)) if address.auth else {}
    return urllib3.ProxyManager(address._replace(auth=None).url, proxy_headers=login)
