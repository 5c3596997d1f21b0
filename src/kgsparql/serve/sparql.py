"""A read-only endpoint that speaks the SPARQL 1.1 Protocol."""

from collections.abc import Iterator
from typing import Annotated
from urllib.parse import parse_qsl

import pyoxigraph as ox
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from starlette.datastructures import QueryParams

from kgsparql.concepts.vocabulary import RDF, RDFS
from kgsparql.errors import InputError
from kgsparql.graph.isolated import Question
from kgsparql.output import escaping
from kgsparql.serve.negotiation import ROWS, TRIPLES, preferred
from kgsparql.serve.service import Service

_SD = "http://www.w3.org/ns/sparql-service-description#"
_FORMATS = "http://www.w3.org/ns/formats/"
_RESULT_FORMATS = (
    *(f"SPARQL_Results_{name}" for name in ("JSON", "XML", "CSV", "TSV")),
    *("Turtle", "N-Triples", "JSON-LD", "RDF_XML"),
)
_READ_ONLY = "This endpoint is read-only. Change the store with `kgsparql load`."
_QUERY = {"name": "query", "in": "query", "schema": {"type": "string"}}


async def _parameters(request: Request) -> QueryParams:
    """The protocol's parameters, in whichever of its three ways they were sent."""
    pairs = list(request.query_params.multi_items())
    if request.method == "POST":
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        try:
            text = (await request.body()).decode("utf-8-sig")
            if kind == "application/x-www-form-urlencoded":
                pairs += parse_qsl(text, errors="strict")
            elif kind in ("application/sparql-query", "application/sparql-update"):
                pairs.append((kind.rpartition("-")[2], text))
            else:
                raise HTTPException(415, "Send a form, or the type application/sparql-query.")
        except UnicodeError:
            raise InputError("The request isn't UTF-8, which SPARQL must be.") from None
    parameters = QueryParams(pairs)
    if "update" in parameters:
        raise HTTPException(403, _READ_ONLY)
    return parameters


def _description(address: str, service: Service) -> Iterator[ox.Triple]:
    limits = service.limits
    comment = (
        f"A read-only endpoint over {service.graph.title}. It refuses SERVICE. A query fails if it "
        f"runs for over {limits.query_seconds:g} seconds, or if its answer is larger than "
        f"{limits.answer_bytes / 1e6:g} MB. No answer is ever cut short."
    )
    node = ox.NamedNode(address)
    facts = [
        (RDF + "type", _SD + "Service"),
        (_SD + "endpoint", address),
        (_SD + "supportedLanguage", _SD + "SPARQL11Query"),
        (_SD + "feature", _SD + "UnionDefaultGraph"),
        *((_SD + "resultFormat", _FORMATS + name) for name in _RESULT_FORMATS),
    ]
    yield from (ox.Triple(node, ox.NamedNode(key), ox.NamedNode(value)) for key, value in facts)
    yield ox.Triple(node, ox.NamedNode(RDFS + "comment"), ox.Literal(comment))


def _unacceptable(offers: dict[str, str]) -> HTTPException:
    return HTTPException(406, f"This answer can be sent as: {', '.join(offers)}.")


def router(service: Service) -> APIRouter:
    """The route ``/sparql``."""
    routes = APIRouter(tags=["SPARQL"])

    @routes.get("/sparql", response_class=Response, openapi_extra={"parameters": [_QUERY]})
    @routes.post("/sparql", response_class=Response)
    def sparql(
        request: Request, parameters: Annotated[QueryParams, Depends(_parameters)]
    ) -> Response:
        """Query the store and its stored runs, by the SPARQL 1.1 Protocol.

        The Accept header picks the format. With no query, this gives the service description.
        """
        if not service.queries.has_data:
            raise HTTPException(404, "This server holds no store. Query the graph's own endpoint.")
        accept, headers = request.headers.get("accept"), {"Vary": "Accept"}
        rows, triples = preferred(accept, ROWS), preferred(accept, TRIPLES)
        if request.method == "GET" and "query" not in parameters:
            media_type = triples or "text/turtle"
            facts = _description(f"{request.base_url}sparql", service)
            syntax = ox.RdfFormat.from_extension(TRIPLES[media_type])
            content = ox.serialize(facts, format=syntax, prefixes={"sd": _SD})
            return Response(content, 200, headers, media_type)
        if len(parameters.getlist("query")) != 1:
            raise InputError("Send exactly one query, as the parameter `query`.")
        question = Question(
            parameters["query"],
            rows_as=ROWS.get(rows or "", "json"),
            triples_as=TRIPLES.get(triples or "", "ttl"),
            default_graphs=list(filter(None, parameters.getlist("default-graph-uri"))),
            named_graphs=list(filter(None, parameters.getlist("named-graph-uri"))),
        )
        answer = service.queries.ask(question)
        chosen, offers = (triples, TRIPLES) if answer.form == "triples" else (rows, ROWS)
        if chosen is None:
            raise _unacceptable(offers)
        if not escaping.fits(answer):
            raise HTTPException(406, "XML can't hold some characters of this answer. Ask for JSON.")
        return Response(escaping.escaped(answer), 200, headers, chosen)

    return routes
