"""Put the routes together, and listen."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import quote

import anyio.to_thread
import uvicorn
from fastapi import FastAPI

import kgsparql
from kgsparql.errors import InputError
from kgsparql.serve import api, api_docs, failures, resources, sparql, trapi
from kgsparql.serve import app as app_pages
from kgsparql.serve.guard import Access, Guard
from kgsparql.serve.service import Service

_DESCRIPTION = (
    "Drugs ranked for a disease from a knowledge graph, with evidence. The scores are hypotheses "
    "for research, not medical advice."
)
_SPARE_THREADS = 16


def create_app(service: Service, access: Access) -> FastAPI:
    """The whole service as an ASGI application."""
    limits = service.limits

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Each request in a queue holds a thread, and "busy" must not have to wait for one.
        queued = 2 * limits.rankings_at_once + limits.queries_at_once + 3 * limits.waiting
        anyio.to_thread.current_default_thread_limiter().total_tokens = queued + _SPARE_THREADS
        yield

    app = FastAPI(
        title="kgsparql",
        version=kgsparql.__version__,
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses={"default": {"model": failures.Failure, "description": "A failure."}},
    )
    failures.install(app)
    app.add_middleware(Guard, access=access, limits=limits)
    app.include_router(api_docs.router)
    for routes in (api, sparql, trapi):
        app.include_router(routes.router(service))
    app.include_router(app_pages.router(service), include_in_schema=False)
    app.include_router(resources.router(service))
    return app


def listen(host: str, port: int) -> socket.socket:
    """Take the port now, so that one in use is found out before the graph is read."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise InputError(
            f"Can't listen on {host}, port {port}: {error}. Choose another `port=` or `host=`."
        ) from error


def address(listener: socket.socket, access: Access) -> str:
    """What to open in a browser."""
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    token = f"?token={quote(access.token, safe='')}" if access.token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{token}"


class WebServer(uvicorn.Server):
    """Serves on the sockets given to ``run``. It keeps no access log, which would hold tokens."""

    def __init__(self, service: Service, access: Access) -> None:
        config = uvicorn.Config(
            create_app(service, access),
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            # The address of a view in the app holds its gene lists.
            h11_max_incomplete_event_size=500_000,
        )
        super().__init__(config)
        self.service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests under way are answered first, so end those that could take long."""
        self.service.close()
        await super().shutdown(sockets)
