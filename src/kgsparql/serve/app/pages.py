"""The app's pages, and the failures that it shows as pages."""

import re
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from kgsparql.errors import KgsparqlError, UnknownConceptError
from kgsparql.output.report.templates import environment
from kgsparql.progress import log
from kgsparql.serve.failures import status_of
from kgsparql.serve.limits import BusyError
from kgsparql.serve.service import NotReadyError

# Advice on settings and commands is of no use to someone without a terminal.
_FOR_A_TERMINAL = re.compile(r"(?<=[.?]) (?:(?!\. )[^`])*`.*?(?:\.(?= )|$)")
_UNEXPECTED = (
    "Something went wrong on the server. Tell whoever started it: its log has the details."
)


def page(template: str, status_code: int = 200, **values: object) -> HTMLResponse:
    """One of the app's templates, or the report's, with these values filled in."""
    text = environment(Path(__file__).parent).get_template(template).render(values)
    return HTMLResponse(text, status_code)


def _failure(request: Request, error: Exception) -> HTMLResponse:
    # Loading the address again would not repeat an upload.
    may_retry = request.method == "GET"
    if isinstance(error, NotReadyError) and (may_retry or error.status.state == "failed"):
        return page("starting.html", 503, status=error.status)
    heading, status_code, message = "That could not be ranked", 400, str(error)
    if isinstance(error, KgsparqlError):
        status_code, message = status_of(error), _FOR_A_TERMINAL.sub("", message)
        if isinstance(error, UnknownConceptError) and error.suggestions and may_retry:
            kind = "drug" if "drug" in request.query_params else "disease"
            found = [{**match._asdict(), "kind": kind} for match in error.suggestions]
            return page("unknown.html", status_code, text=error.text, found=found)
        if isinstance(error, BusyError):
            heading = "The server is busy"
    elif isinstance(error, RequestValidationError):
        problems = (f"{each['loc'][-1]}: {each['msg']}." for each in error.errors()[:5])
        message = " ".join(["A part of the address or the form is not right.", *problems])
    elif isinstance(error, HTTPException):
        status_code, message = error.status_code, error.detail
    else:
        log.error("A page failed: %r", error, exc_info=error)
        status_code, message = 500, _UNEXPECTED
    values = {"heading": heading, "message": message, "may_retry": may_retry and status_code >= 500}
    return page("failure.html", status_code, **values)


class PageRoute(APIRoute):
    """A route that a person visits. Its failures are pages that say what to do, and not JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """The usual handler, with its failures caught."""
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                return await handle(request)
            except Exception as error:
                return _failure(request, error)

        return guarded
