"""The JSON API."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Query, Response, UploadFile
from pydantic import BaseModel, Field

import kgsparql
from kgsparql.errors import UsageError
from kgsparql.ranking.request import Request
from kgsparql.serve.downloads import Format
from kgsparql.serve.limits import Limits, check
from kgsparql.serve.questions import Name, Question, gene_lists
from kgsparql.serve.service import Service, Status

# More pieces of evidence than any pair has.
ALL_EVIDENCE = 1_000_000
_RANKING: dict[int | str, dict[str, Any]] = {
    200: {"description": "What `kgsparql rank -o FILE` writes, in the format asked for."}
}


class RankQuestion(Question):
    """A question, and the format of its answer."""

    format: Format = Field("json", description="Any other format comes as a download.")


class EvidenceQuestion(RankQuestion):
    """One drug, for one disease or gene list."""

    evidence: int = Field(ALL_EVIDENCE, ge=1, description="By default, every piece.")

    def pair(self, limits: Limits) -> Request:
        """The request for this drug's row alone, with the rank that it has among all."""
        whole = self.model_copy(update={"drug": [], "evidence": 0}).request(limits)
        drugs = list(filter(None, self.drug))
        if len(drugs) != 1 or len(whole.diseases or whole.genes) != 1:
            raise UsageError("Give one `drug=`, and one `disease=` or gene list.")
        options = replace(whole.options, evidence=self.evidence)
        return replace(whole, explain=drugs, options=options)


class Suggestion(BaseModel):
    """A disease or a drug. `synonym` is the text that matched, where that isn't its name."""

    identifier: str
    name: str
    kind: Literal["disease", "drug"]
    synonym: str


@dataclass(frozen=True, kw_only=True)
class About(Status):
    """Whether the server can rank yet, and its limits."""

    version: str
    limits: Limits


def router(service: Service) -> APIRouter:
    """The routes under ``/api``."""
    routes, limits = APIRouter(prefix="/api", tags=["Rankings"]), service.limits

    def answer(build: Callable[[], Request], syntax: Format) -> Response:
        # Reading a gene list and writing a report are work too, so they wait their turn.
        with service.ranker(limits.wait_seconds) as ranker:
            return service.downloads.reply(ranker.rank(build()), syntax, to_save=syntax != "json")

    @routes.get("/rank", responses=_RANKING)
    def rank(question: Annotated[RankQuestion, Query()]) -> Response:
        """Rank drugs for diseases or for a gene list, or diseases for drugs."""
        return answer(lambda: question.request(limits), question.format)

    @routes.post("/rank", responses=_RANKING)
    def rank_from_json(question: RankQuestion) -> Response:
        """The same, with the parameters as a JSON object. This suits long lists."""
        return rank(question)

    @routes.post("/rank/upload", responses=_RANKING)
    def rank_from_files(
        question: Annotated[RankQuestion, Query()],
        file: Annotated[list[UploadFile], File(description="A gene list, table or GMT file.")],
    ) -> Response:
        """Rank drugs for the gene lists in uploaded files. Other parameters go in the address."""
        check(len(file), limits.concepts, "files")

        def build() -> Request:
            read = (gene_lists(f.file.read(), f.filename or "", limits, question.cut) for f in file)
            return question.request(limits, list(chain.from_iterable(read)))

        return answer(build, question.format)

    @routes.get("/evidence", responses=_RANKING)
    def evidence(question: Annotated[EvidenceQuestion, Query()]) -> Response:
        """One drug's row for a disease or a gene list, with every path and precedent."""
        return answer(lambda: question.pair(limits), question.format)

    @routes.post("/evidence", responses=_RANKING)
    def evidence_from_json(question: EvidenceQuestion) -> Response:
        """The same, with the parameters as a JSON object."""
        return evidence(question)

    @routes.get("/suggest")
    def suggest(
        q: Annotated[Name, Query(description="The start of a name, a synonym or an identifier.")],
        limit: Annotated[int, Query(ge=1, le=50)] = 10,
    ) -> list[Suggestion]:
        """Diseases and drugs whose names fit what has been typed so far."""
        return [Suggestion(**found._asdict()) for found in service.suggest(q, limit)]

    @routes.get("/status")
    def status() -> About:
        """Whether the server can rank yet, how far its training has come, and its limits."""
        return About(**asdict(service.status), version=kgsparql.__version__, limits=limits)

    return routes
