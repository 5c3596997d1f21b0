"""The app's addresses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, File, Form, Query, Response, UploadFile
from fastapi.responses import JSONResponse, RedirectResponse

from kgsparql.errors import AmbiguousConceptError, InputError, Match, UnknownConceptError
from kgsparql.output.report.evidence_data import evidence_data
from kgsparql.output.report.lists import ends
from kgsparql.output.report.ranking_page import page_values
from kgsparql.ranking.memo import Memo
from kgsparql.ranking.model_cache import state_of
from kgsparql.ranking.ranker import Ranker
from kgsparql.ranking.request import Request
from kgsparql.ranking.results import Ranking
from kgsparql.serve.app.pages import PageRoute, page
from kgsparql.serve.app.saving import Selection, selected
from kgsparql.serve.app.views import RowView, View, packed
from kgsparql.serve.limits import check
from kgsparql.serve.questions import Name, gene_lists
from kgsparql.serve.service import Service
from kgsparql.sources.opening import EXAMPLE
from kgsparql.tables import GeneCut

_CUT = GeneCut()
_SUGGESTED = _DRUGS_KEPT = 8


def _to_ranking(**parameters: str) -> Response:
    given = {name: value for name, value in parameters.items() if value}
    return RedirectResponse(f"/rank?{urlencode(given)}", 303)


def _offered(matches: Sequence[Match], kind: str) -> list[dict[str, Any]]:
    return [{**match._asdict(), "kind": kind} for match in matches]


def _listed(ranker: Ranker, listing: Request, kept: Memo[Ranking]) -> Ranking:
    """A drug's diseases take a minute to score, so a download or a reload finds them kept."""
    if not listing.drugs or listing.genes:
        return ranker.rank(listing)
    key = state_of(ranker.graph), ranker.model.checksum, repr(listing)
    return kept.get(key, lambda: ranker.rank(listing))


def _pages(service: Service, kept: Memo[Ranking]) -> APIRouter:
    routes, limits = APIRouter(route_class=PageRoute), service.limits

    @routes.get("/")
    def home() -> Response:
        status = service.status
        if status.state != "ready":
            return page("starting.html", status=status)
        is_example = status.graph == EXAMPLE
        return page("home.html", graph=status.graph, is_example=is_example, cut=_CUT, limits=limits)

    @routes.get("/search")
    def search(q: Name = "") -> Response:
        if not q:
            return RedirectResponse("/", 303)
        near: list[dict[str, Any]] = []
        with service.ranker() as ranker:
            for kind in ("disease", "drug"):
                try:
                    identifier = ranker.find(q, kind)
                except UnknownConceptError as error:
                    if isinstance(error, AmbiguousConceptError):
                        choices = _offered(error.choices, kind)
                        return page("unknown.html", 422, text=q, found=choices, is_ambiguous=True)
                    near += _offered(error.suggestions[: _SUGGESTED // 2], kind)
                else:
                    return _to_ranking(**{kind: identifier})
        begun = [suggestion._asdict() for suggestion in service.suggest(q, _SUGGESTED)]
        found = {match["identifier"]: match for match in (*begun, *near)}
        return page("unknown.html", 404, text=q, found=list(found.values())[:_SUGGESTED])

    @routes.get("/rank")
    def rank(view: Annotated[View, Query()]) -> Response:
        if not any([*view.disease, *view.drug, view.genes.strip(), view.lists]):
            return RedirectResponse("/", 303)
        with service.ranker() as ranker:
            ranking = _listed(ranker, view.listing(limits), kept)
            if not ranking.by_drug and not view.candidates:
                ranking = replace(ranking, drugs=ranker.drugs(ranking.options, synonyms=True))
            return page("result.html", **page_values(ranking))

    @routes.post("/genes")
    def genes(
        text: Annotated[str, Form()] = "",
        file: Annotated[list[UploadFile] | None, File()] = None,
        disease: Annotated[Name, Form()] = "",
        max_padj: Annotated[float, Form()] = _CUT.adjusted_p,
        min_log_fc: Annotated[float, Form()] = _CUT.log_fold_change,
        max_genes: Annotated[int, Form()] = _CUT.most,
    ) -> Response:
        given = [(one.file.read(), one.filename) for one in file or () if one.filename]
        given += [(text.encode(errors="replace"), "Pasted genes")] if text.strip() else []
        if not given:
            raise InputError("No genes were given. Go back, and paste some or choose a file.")
        check(len(given), limits.concepts, "files")
        cut = GeneCut(max_padj, min_log_fc, max_genes)
        with service.ranker(limits.wait_seconds):
            lists = [
                one for content, name in given for one in gene_lists(content, name, limits, cut)
            ]
        return _to_ranking(disease=disease, lists=packed(lists))

    return routes


def router(service: Service) -> APIRouter:
    """The pages, and under ``/app`` what their script asks for. Those fail as the API does."""
    routes, limits = APIRouter(), service.limits
    kept: Memo[Ranking] = Memo(_DRUGS_KEPT)
    routes.include_router(_pages(service, kept))

    @routes.get("/app/evidence")
    def evidence(view: Annotated[RowView, Query()]) -> Response:
        with service.ranker(limits.wait_seconds) as ranker:
            ranking = ranker.rank(view.explaining(limits))
            row = ranking.table[ranking.table[ends(ranking)[0]] == view.head]
            if not row["score"].count():
                raise InputError("The ranking has changed since this page was opened. Reload it.")
            return JSONResponse(evidence_data(replace(ranking, table=row)))

    @routes.post("/app/download")
    def save(view: Annotated[View, Query()], selection: Selection) -> Response:
        with service.ranker(limits.wait_seconds) as ranker:
            listing = view.listing(limits)
            whole = _listed(ranker, listing, kept)
            ranking = selected(ranker, listing, whole, selection, view.evidence)
            return service.downloads.reply(ranking, selection.format)

    return routes
