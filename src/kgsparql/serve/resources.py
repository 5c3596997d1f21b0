"""A prediction's IRI, resolved to Turtle, JSON-LD or a page."""

from collections.abc import Iterator
from urllib.parse import urlsplit

import pyoxigraph as ox
from fastapi import APIRouter, HTTPException, Request, Response

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.vocabulary import BASE
from kgsparql.graph.isolated import Answer, Question
from kgsparql.graph.queries import shipped_queries
from kgsparql.output import escaping, terms
from kgsparql.output.report.templates import render
from kgsparql.serve.negotiation import TRIPLES, preferred
from kgsparql.serve.service import Service

_OFFERS = {**TRIPLES, "text/html": "html"}


def _meanings(request: Request, base: str) -> list[ox.NamedNode]:
    """The IRIs that an address may stand for: itself, or the same path under the base."""
    path, parts = request.scope["raw_path"].decode(errors="replace"), urlsplit(base)
    iris = [f"{request.base_url}{path[1:]}", f"{parts.scheme}://{parts.netloc}{path}"]
    return [terms.node(iri) for iri in dict.fromkeys([*iris, base + path[1:], BASE + path[1:]])]


def _described(service: Service, iri: ox.NamedNode) -> list[ox.Triple]:
    text = shipped_queries()["prediction-description"].bind(node=iri.value)
    if service.queries.has_data:
        stored = service.queries.ask(Question(text)).content
        if stored:
            return [quad.triple for quad in ox.parse(stored, ox.RdfFormat.N_TRIPLES)]
    run = service.downloads.run_with(iri.value)
    if run is None:
        return []
    found = run.query(text)
    assert isinstance(found, ox.QueryTriples)
    return list(found)


def _text(term: object) -> str:
    return term.value if isinstance(term, ox.NamedNode | ox.Literal) else str(term)


def _rows(iri: ox.NamedNode, triples: list[ox.Triple]) -> Iterator[tuple[str, str, str]]:
    """Each property, its value, and where that leads. A piece of evidence shows as its summary."""
    summary = terms.term("kgs:summary")
    words: dict[object, str] = {
        t.subject: _text(t.object) for t in triples if t.predicate == summary
    }
    for triple in triples:
        if triple.subject == iri:
            name, target = local_name(triple.predicate.value), triple.object
        elif triple.object == iri:
            name, target = "generated", triple.subject
        else:
            continue
        iri_of = target.value if isinstance(target, ox.NamedNode) else ""
        link = iri_of if iri_of.startswith(("http://", "https://")) else ""
        yield name, words.get(target, _text(target)), link


def _page(iri: ox.NamedNode, triples: list[ox.Triple]) -> str:
    rows = list(_rows(iri, triples))
    said = {name: value for name, value, _ in rows}
    title = said.get("summary", iri.value)
    if "drugName" in said:
        title = f"{said['drugName']} for {said.get('diseaseName', said.get('diseaseIdentifier'))}"
    return render("resource.html", title=title, rows=rows)


def router(service: Service) -> APIRouter:
    """The routes for the IRIs that a run makes up. The base may have a path of its own."""
    routes = APIRouter(include_in_schema=False)

    def resource(request: Request) -> Response:
        for iri in _meanings(request, service.base):
            if triples := sorted(set(_described(service, iri)), key=str):
                break
        else:
            raise HTTPException(
                404, "No stored run has this IRI. `kgsparql rank --write-back` stores one."
            )
        media_type = preferred(request.headers.get("accept"), _OFFERS)
        if media_type is None:
            raise HTTPException(406, f"This can be sent as: {', '.join(_OFFERS)}.")
        syntax = _OFFERS[media_type]
        if syntax == "html":
            content = _page(iri, triples).encode()
        else:
            rdf = ox.RdfFormat.from_extension(syntax)
            written = ox.serialize(triples, format=rdf, prefixes=terms.PREFIXES) or b""
            content = escaping.escaped(Answer("triples", syntax, written))
        return Response(content, 200, {"Vary": "Accept"}, media_type)

    for kind in ("run", "model", "software", "query", "measure"):
        for start in ("", "/{base:path}"):
            routes.add_api_route(f"{start}/{kind}/{{name:path}}", resource, methods=["GET", "HEAD"])
    return routes
