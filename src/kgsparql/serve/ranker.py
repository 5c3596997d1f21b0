"""The ranker as the server uses it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.model import Model
from kgsparql.ranking.ranker import EXPLAINED_PER_DRUG, Diseases, Ranker
from kgsparql.ranking.request import Options, Request
from kgsparql.ranking.results import Ranking
from kgsparql.serve.limits import check
from kgsparql.serve.settings import Settings

_ADVICE = "Lower `top=`, or set `evidence=0` and ask for each row's evidence when you need it."


class ServedRanker(Ranker):
    """Applies the server's settings, and refuses a request for too much evidence."""

    def __init__(self, graph: KnowledgeGraph, model: Model, settings: Settings) -> None:
        super().__init__(graph, model)
        self._limits = settings.limits
        self.defaults = Options(allow_mismatch=settings.allow_mismatch)
        # Allocators keep freed memory for each thread. If requests ranked in their own threads,
        # the server would grow with the number that wait, though few work at once.
        self._threads = ThreadPoolExecutor(settings.limits.rankings_at_once)

    def rank(self, request: Request | Diseases, **options: Any) -> Ranking:
        """As :meth:`Ranker.rank`, within the server's limits."""
        if isinstance(request, Request) and request.options.evidence:
            self._check_rows(request)
        options["allow_mismatch"] = self.defaults.allow_mismatch
        return self._threads.submit(super().rank, request, **options).result()

    def _check_rows(self, request: Request) -> None:
        options = request.options
        if request.drugs:
            heads, limit = len(request.drugs), self._limits.explained_diseases
            each = len(request.diseases) or options.top or EXPLAINED_PER_DRUG
        else:
            heads, limit = len(request.diseases or request.genes), self._limits.explained_drugs
            named = options.candidates if isinstance(options.candidates, list) else ()
            pool = replace(self.defaults, investigational=options.investigational)
            each = len(request.explain or named or self.drugs(pool))
        check(heads * min(each, options.top or each), limit, "rows with evidence", _ADVICE)
