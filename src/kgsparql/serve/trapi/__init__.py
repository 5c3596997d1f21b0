"""TRAPI, by which NCATS Translator clients ask what may treat a disease."""

from itertools import product
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from kgsparql.errors import NoEvidenceError, UnknownConceptError
from kgsparql.ranking.request import Options, Request
from kgsparql.serve.failures import AsciiResponse
from kgsparql.serve.limits import check
from kgsparql.serve.service import Service
from kgsparql.serve.trapi.categories import META_KNOWLEDGE_GRAPH
from kgsparql.serve.trapi.query import TrapiQuery, UnsupportedError
from kgsparql.serve.trapi.reply import Reply


def _request(drug: str, disease: str, top: int) -> Request:
    if drug and disease:
        return Request([disease], explain=[drug])
    return Request([disease] if disease else [], (), [drug] if drug else [], Options(top=top))


def router(service: Service) -> APIRouter:
    """The routes under ``/trapi``."""
    routes, limits = APIRouter(prefix="/trapi", tags=["TRAPI"]), service.limits

    @routes.post("/query")
    def query(
        asked: TrapiQuery,
        top: Annotated[int, Query(ge=1, le=500, description="Results for each identifier.")] = 50,
    ) -> JSONResponse:
        """Answer one inferred `biolink:treats` edge, with the evidence as support graphs."""
        try:
            treats = asked.treats()
        except UnsupportedError as error:
            return AsciiResponse(asked.response(error.code, str(error)), 400)
        drugs, diseases = (dict.fromkeys(end.ids or [""]) for end in (treats.drug, treats.disease))
        check(len(drugs) * len(diseases), limits.concepts, "identifiers, or pairs of them")
        reply = Reply(treats)
        with service.ranker(limits.wait_seconds) as ranker:
            # One request for each, since a result must be bound to the identifier as it was sent.
            for drug, disease in product(drugs, diseases):
                try:
                    reply.add(ranker.rank(_request(drug, disease, top)), drug, disease)
                except (UnknownConceptError, NoEvidenceError) as error:
                    reply.warn(str(error))
        return AsciiResponse(reply.response(asked))

    @routes.get("/meta_knowledge_graph")
    def meta_knowledge_graph() -> dict[str, Any]:
        """The one kind of edge that can be asked for, and the identifiers that are understood."""
        return META_KNOWLEDGE_GRAPH

    return routes
