"""SPARQLWrapper speaks the SPARQL protocol, over a connection that kgsparql controls.

SPARQLWrapper hands its requests to urllib, which on a redirect drops the query and passes
credentials on to any host. So it is given an address under a scheme of our own, whose handler
delivers the request. That address names no server, and no other request meets the handler.
"""

import threading
import urllib.request
from collections.abc import Callable
from contextvars import ContextVar
from typing import cast

from SPARQLWrapper import POST, SPARQLWrapper

from kgsparql.graph.endpoint.exchange import Reply

# Delivers a request's headers and body.
Post = Callable[[dict[str, str], bytes], Reply]

_post: ContextVar[Post] = ContextVar("post")
_installing = threading.Lock()


class _Delivery(urllib.request.BaseHandler):
    def kgsparql_open(self, request: urllib.request.Request) -> Reply:
        headers = {name.title(): value for name, value in request.header_items()}
        return _post.get()(headers, cast(bytes, request.data))


class _Wrapper(SPARQLWrapper):
    is_update = False

    def isSparqlUpdateRequest(self) -> bool:
        """As the caller says. A guess from the text can take a query for an update."""
        return self.is_update


def ask(text: str, *, accept: str, update: bool, post: Post) -> Reply:
    """Send a query or an update by means of ``post``."""
    wrapper = _Wrapper("kgsparql:endpoint")
    wrapper.is_update = update
    wrapper.setMethod(POST)  # Servers cut long GET queries without a word.
    wrapper.setOnlyConneg(True)
    wrapper.addCustomHttpHeader("Accept", accept)
    # setQuery would guess the query's form, in time quadratic in a literal's run of spaces.
    wrapper.queryString = text
    _install()
    token = _post.set(post)
    try:
        return cast(Reply, wrapper.query().response)
    finally:
        _post.reset(token)


def _install() -> None:
    """Add the handler to urllib's opener, and keep whatever handlers the program has there."""
    with _installing:
        opener = getattr(urllib.request, "_opener", None) or urllib.request.build_opener()
        if not any(isinstance(handler, _Delivery) for handler in getattr(opener, "handlers", ())):
            opener.add_handler(_Delivery())
            urllib.request.install_opener(opener)
