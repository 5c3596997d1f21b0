"""Every failure as JSON with fields, under the HTTP status that fits it."""

import json
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from kgsparql import errors
from kgsparql.graph.isolated import FederationError
from kgsparql.serve.limits import BusyError
from kgsparql.worker import TimeLimitError

RETRY_SECONDS = 2
# The first class that fits counts.
_STATUSES: dict[type[errors.KgsparqlError], int] = {
    BusyError: 503,
    errors.StoreError: 503,
    TimeLimitError: 504,
    errors.EndpointError: 502,
    FederationError: 403,
    errors.LimitError: 413,
    errors.AmbiguousConceptError: 422,
    errors.WrongKindError: 422,
    errors.NoEvidenceError: 422,
    errors.UnknownConceptError: 404,
    errors.UsageError: 400,
    errors.InputError: 400,
}


class Problem(BaseModel):
    """What went wrong. Further fields depend on the type, such as an ambiguous name's `choices`."""

    model_config = ConfigDict(extra="allow")
    type: str = Field(description="The kind of failure, such as `unknown_concept` or `busy`.")
    message: str = Field(description="The cause and the remedy, in words.")


class Failure(BaseModel):
    """The body of every reply whose status is 400 or more."""

    error: Problem


class AsciiResponse(JSONResponse):
    """JSON that may repeat a request's own text, even half of a surrogate pair."""

    def render(self, content: object) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def status_of(error: errors.KgsparqlError) -> int:
    """The HTTP status for an expected failure."""
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def reply(
    status: int, message: str, headers: Mapping[str, str] | None = None, /, **fields: Any
) -> JSONResponse:
    """A failure's reply. Unless the fields give one, its type is named after the status."""
    kind = "limit" if status == 413 else HTTPStatus(status).phrase.lower().replace(" ", "_")
    retry = {"Retry-After": str(RETRY_SECONDS)} if status == 503 else {}
    body = {"error": {"type": kind, "message": message, **fields}}
    return AsciiResponse(body, status, {**retry, **(headers or {})})


def _expected(_: Request, error: errors.KgsparqlError) -> JSONResponse:
    kind = re.sub(r"\B(?=[A-Z])", "_", type(error).__name__.removesuffix("Error")).lower()
    return reply(status_of(error), str(error), **{**error.fields, "type": kind})


def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    problems = [
        {"field": ".".join(map(str, each["loc"][1:] or each["loc"])), "message": each["msg"]}
        for each in error.errors()[:20]
    ]
    said = " ".join(f"{each['field']}: {each['message']}." for each in problems)
    return reply(400, f"{said} See /docs.", type="invalid_request", problems=problems)


def _refused(_: Request, error: HTTPException) -> JSONResponse:
    is_bare = error.detail == HTTPStatus(error.status_code).phrase
    message = f"{error.detail}. The routes are listed at /docs." if is_bare else error.detail
    return reply(error.status_code, message, error.headers)


def _unexpected(_: Request, __: Exception) -> JSONResponse:
    return reply(500, "The server failed. Its log has the details, which are worth reporting.")


def install(app: FastAPI) -> None:
    """Make the app answer its failures in this form."""
    app.exception_handler(errors.KgsparqlError)(_expected)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_refused)
    app.exception_handler(Exception)(_unexpected)
