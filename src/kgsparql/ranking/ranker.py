"""Rank drugs for diseases, or diseases for drugs, with evidence and provenance."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from kgsparql import __version__, tables
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End
from kgsparql.errors import UsageError
from kgsparql.graph import provenance
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.source_list import Source
from kgsparql.methods.model import Model
from kgsparql.methods.scorer import Confidence
from kgsparql.progress import bar
from kgsparql.ranking import drug_pool, evidence, named, training, unmapped
from kgsparql.ranking.memo import Memo
from kgsparql.ranking.model_cache import state_of
from kgsparql.ranking.planning import Plan, plan
from kgsparql.ranking.preparation import Preparation
from kgsparql.ranking.question import ask
from kgsparql.ranking.request import Options, Request
from kgsparql.ranking.results import Concept, Drug, Ranking, Run
from kgsparql.ranking.scoring import Grids, Job
from kgsparql.ranking.screening import Screen
from kgsparql.ranking.shortlist import Shortlisted
from kgsparql.ranking.signatures import with_directions

# Each disease's evidence is a computation of its own, and a drug's list has thousands.
EXPLAINED_PER_DRUG = 50
DEFAULTS = Options()
EXPLAINING = Options(evidence=10)

Diseases = str | Mention | Iterable[str | Mention]


class Ranker:
    """A graph and a model, which answer any number of requests from any number of threads.

    Without a ``model``, it trains one on ``reference`` by ``settings`` when one is first needed.
    It keeps its work on the candidates, and does that again if the graph changes.
    """

    def __init__(
        self,
        graph: KnowledgeGraph,
        model: Model | None = None,
        *,
        reference: tables.Source | None = None,
        settings: training.Settings = training.DEFAULTS,
    ) -> None:
        if model is not None and (reference is not None or settings != training.DEFAULTS):
            raise UsageError("Give either `model=`, or what to train one on.")
        self.graph = graph
        self._get_model: Callable[[], Model] = lambda: (
            model or training.train(graph, reference, settings)
        )
        self._preparations: Memo[Preparation] = Memo(1)

    @property
    def _prepared(self) -> Preparation:
        def make() -> Preparation:
            with provenance.recording(apart=True):
                return Preparation(self.graph, self._get_model())

        return self._preparations.get(state_of(self.graph), make)

    @property
    def model(self) -> Model:
        """The model that was given, or else the one trained on the graph as it is now."""
        return self._prepared.model

    def prepare(self, options: Options = DEFAULTS) -> None:
        """Do now the work that the first request would otherwise wait for."""
        self._default_pool(options)

    def drugs(self, options: Options = DEFAULTS, *, synonyms: bool = False) -> Mapping[str, Drug]:
        """What the graph says of each default candidate, by IRI."""
        pool = self._default_pool(options)
        return self._prepared.with_synonyms(pool) if synonyms else pool.drugs

    def _default_pool(self, options: Options) -> drug_pool.DrugPool:
        prepared = self._prepared
        if not options.allow_mismatch:
            prepared.check_fit()
        candidates = prepared.default_candidates(investigational=options.investigational)
        return prepared.pool(candidates, named.blocked_concepts(self.graph, options.block))

    def find(self, text: str, kind: End) -> str:
        """The identifier of the drug or disease that a request would take this text for."""
        return named.find_all(self.graph, [text], kind, self._pair_count).concepts[0].identifier

    def _pair_count(self, disease: str) -> int:
        return len(self._prepared.known.statuses([disease]).get(disease, ()))

    def rank(self, request: Request | Diseases, **options: Any) -> Ranking:
        """Answer a request. Diseases, with the fields of ``Options`` by name, stand for one."""
        request = _as_request(request, options)
        try:
            return self._rank(request)
        except provenance.GraphChangedError:
            return self._rank(request)

    def explain(self, drug: str, disease: str, **options: Any) -> Ranking:
        """One pair's row, with its rank among all the candidates, and more of its evidence."""
        return self.rank(Request(disease, explain=drug, options=replace(EXPLAINING, **options)))

    def screen(
        self, request: Request | Diseases, *, executor: Executor | None = None, **options: Any
    ) -> Screen:
        """The table that ``rank`` would give, in parts and without evidence."""
        with self.graph.recording():
            question = ask(self.graph, _as_request(request, options), self._pair_count)
            prepared = self._prepared
            return Screen(plan(prepared, question), question, prepared.model.checksum, executor)

    def _rank(self, request: Request) -> Ranking:
        graph, options, started = self.graph, request.options, datetime.now(UTC)
        with graph.recording() as record:
            question = ask(graph, request, self._pair_count)
            prepared = self._prepared
            planned = plan(prepared, question)
            job, pool, notes = planned.job, planned.pool, list(planned.notes)
            listed, confidence = _score(planned)
            table = with_directions(listed.table, planned.signatures, planned.shortlist.drugs)

            explained = table
            if job.by_drug and options.top is None:
                explained = table.groupby("drug", sort=False).head(EXPLAINED_PER_DRUG)
                if options.evidence and explained["score"].count() < table["score"].count():
                    notes.append(
                        f"Only each drug's best {EXPLAINED_PER_DRUG} diseases have evidence."
                    )
            pieces = evidence.ByPair()
            if options.evidence:
                pieces = evidence.weigh(job, explained, prepared.known, options.evidence)
            concepts = _concepts(graph, planned, table, pieces)
            drugs = prepared.with_synonyms(pool) if options.evidence else pool.drugs
            edges = [edge for found in pieces.values() for piece in found for edge in piece.edges]
            predicates = graph.predicate_names({edge.predicate for edge in edges})
            lists = {s.iri: f"the gene list {s.name}" for s in planned.signatures.values()}
            cited = graph.source_names({s for edge in edges for s in edge.sources} - lists.keys())
            sources = tuple(map(_without_paths, graph.sources()))
        run = Run(
            software=__version__,
            started=started,
            ended=datetime.now(UTC),
            graph=graph.title,
            profile=graph.profile_name,
            sources=sources,
            queries=record.queries,
            fetched=record.fetched,
            command=request.command,
        )
        shown = set(table["disease"].tolist())
        diseases = [d for d in job.diseases if question.diseases or d.identifier in shown]
        return Ranking(
            table=table,
            iris={item.identifier: item.iri for item in (*job.drugs, *diseases) if item.iri},
            evidence=pieces,
            concepts=concepts,
            unmapped=unmapped.table(planned.unmapped),
            model=prepared.model,
            run=run,
            confidence={d.identifier: confidence[d.identifier] for d in diseases if confidence},
            signatures=planned.signatures,
            drugs=drugs,
            tallies=listed.tallies,
            left_out=listed.left_out,
            by_drug=job.by_drug,
            options=options,
            failures=tuple(question.failures),
            notes=tuple(notes),
            predicate_names=predicates,
            source_names=cited | lists,
        )


def _as_request(request: Request | Diseases, options: Mapping[str, Any]) -> Request:
    if not isinstance(request, Request):
        request = Request(request if isinstance(request, str | Mention) else list(request))
    return replace(request, options=replace(request.options, **options))


def _score(planned: Plan) -> tuple[Shortlisted, dict[str, Confidence]]:
    job, batches = planned.job, planned.job.batches()

    def each() -> Iterator[tuple[Job, Grids]]:
        with bar("Ranking", len(job.diseases), "disease") as progress:
            for part in map(job.part, batches):
                yield part, part.grids()
                progress.update(len(part.diseases))

    scored = [(job, Grids.stacked([grids for _, grids in each()]))] if job.by_drug else each()
    parts, confidence = [], dict[str, Confidence]()
    for part, grids in scored:
        parts.append(planned.shortlist.apply(part.rows(grids)))
        confidence |= grids.confidence
    table = pd.concat([part.table for part in parts], ignore_index=True)
    left_out = pd.concat([part.left_out for part in parts], ignore_index=True)
    tallies = {head: tally for part in parts for head, tally in part.tallies.items()}
    return Shortlisted(table, left_out, tallies), confidence


def _concepts(
    graph: KnowledgeGraph, planned: Plan, table: pd.DataFrame, pieces: evidence.ByPair
) -> dict[str, Concept]:
    job, pool = planned.job, planned.pool
    shown = set(table["disease"].tolist())
    diseases = [d for d in job.diseases if d.identifier in shown or not job.by_drug]
    own = drug_pool.degrees(job.subgraph, [disease.iri for disease in diseases])
    genes = {gene.iri for signature in planned.signatures.values() for gene in signature.genes}
    others = (evidence.cited_in(pieces) | genes) - pool.concepts.keys()
    degrees = {iri: own.get(iri, 0) + pool.degrees.get(iri, 0) for iri in others}
    degrees |= {disease.iri: own[disease.iri] for disease in diseases}
    return {**pool.concepts, **evidence.describe(graph, diseases, degrees, others)}


def _without_paths(source: Source) -> Source:
    return replace(source, origins=tuple(o for o in source.origins if not o.startswith("file:")))


def rank(
    graph: KnowledgeGraph, diseases: Diseases, model: Model, options: Options = DEFAULTS
) -> Ranking:
    """Score every candidate for each disease. For several requests, keep a ``Ranker``."""
    return Ranker(graph, model).rank(diseases, **vars(options))


def explain(
    graph: KnowledgeGraph, drug: str, disease: str, model: Model, options: Options = EXPLAINING
) -> Ranking:
    """A ranking of one row, whose evidence is ordered by how far the score falls without each."""
    return Ranker(graph, model).explain(drug, disease, **vars(options))


def screen(
    graph: KnowledgeGraph,
    diseases: Diseases,
    model: Model,
    options: Options = DEFAULTS,
    *,
    by_drug: bool = False,
    executor: Executor | None = None,
) -> Screen:
    """The table that ``rank`` would give, without evidence, and never all in memory at once.

    With ``by_drug``, it ranks the diseases for each candidate instead.
    """
    ranker, request = Ranker(graph, model), _as_request(diseases, vars(options))
    if by_drug:
        given = list(ranker.drugs(options)) if options.candidates is None else options.candidates
        drugs = named.listed(given, "drug")
        request = Request(request.diseases, drugs=drugs, options=replace(options, candidates=None))
    return ranker.screen(request, executor=executor)
