"""What a ranker keeps from one request to the next."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from kgsparql.concepts.kinds import kind_of
from kgsparql.graph import provenance
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends
from kgsparql.graph.neighbourhoods import Neighbourhoods, Role
from kgsparql.methods.model import Model
from kgsparql.ranking import drug_pool, named
from kgsparql.ranking.candidates import Candidate, from_iris
from kgsparql.ranking.drug_pool import Candidates, DrugPool
from kgsparql.ranking.known import Known, designations
from kgsparql.ranking.memo import Memo
from kgsparql.ranking.model_cache import TrainedModel, state_of
from kgsparql.ranking.pairs import look_up
from kgsparql.ranking.pool_cache import kept_pool
from kgsparql.ranking.random_lists import RandomLists
from kgsparql.ranking.results import Comparison, Drug, Signature
from kgsparql.ranking.suitability import check_suits
from kgsparql.ranking.twins import Twins

T = TypeVar("T")
# From this many drugs on, a pool is worth keeping on disk.
LONG_LIST = 500
MANY_DISEASES = 5_000


def _described(graph: KnowledgeGraph, subgraph: Neighbourhoods) -> set[str]:
    """The concepts with an edge outside the hierarchy or, if those are many, a gene or symptom."""
    edges = subgraph.edges
    found = set(edges["concept"][~subgraph.has_role(Role.HIERARCHY)].unique())
    if len(found) <= MANY_DISEASES:
        return found
    types = subgraph.types or graph.types(subgraph.neighbours)
    genes = [iri for iri in subgraph.neighbours if kind_of(iri, types.get(iri, ())) == "gene"]
    telling = edges["neighbour"].isin(genes) | subgraph.has_role(Role.PHENOTYPE)
    return set(edges["concept"][telling].unique())


class Preparation:
    """The work on one model and one state of a graph. Each piece is made when first needed.

    A piece adds the queries that made it to the provenance of every request that uses it.
    """

    def __init__(self, graph: KnowledgeGraph, model: Model) -> None:
        self.graph, self.model = graph, model
        self._own: TrainedModel | None = None
        if isinstance(model, TrainedModel) and model.graph_state == state_of(graph):
            self._own = model
        self._facts: Memo[Any] = Memo(8)
        # A long list of drugs is costly to prepare, so short ones must not push it out.
        self._pools: Memo[Any] = Memo(3)
        self._short_pools: Memo[Any] = Memo(16)
        self._synonyms: Memo[Any] = Memo(8)
        self._all_diseases: Memo[Any] = Memo(1)
        self._comparisons: Memo[Any] = Memo(1_000)

    @staticmethod
    def _kept(memo: Memo[Any], key: Hashable, make: Callable[[], T]) -> T:
        def recorded() -> tuple[T, provenance.Record]:
            with provenance.recording(apart=True) as record:
                return make(), record

        value: T
        value, record = memo.get(key, recorded)
        provenance.include(record)
        return value

    def check_fit(self) -> None:
        """Refuse a model from a graph unlike this one."""
        if self._own is None:
            self._kept(self._facts, "fit", lambda: check_suits(self.model, self.graph))

    @property
    def known(self) -> Known:
        """The model's outcomes, in the graph's terms."""

        def make() -> Known:
            located = self._own.located if self._own else look_up(self.graph, self.model.outcomes)
            return Known(self.model, located, designations(self.graph, self.model))

        return self._kept(self._facts, "known", make)

    def default_candidates(self, *, investigational: bool) -> Candidates:
        """The drugs that are ranked unless a request lists its own."""
        known = self.known
        return self._kept(
            self._facts,
            ("candidates", investigational),
            lambda: drug_pool.default_candidates(
                self.graph, known, investigational=investigational
            ),
        )

    def pool(self, candidates: Candidates, blocked: frozenset[str]) -> DrugPool:
        """The candidates, ready to be scored."""
        known, drugs = self.known, candidates.checked().drugs

        def prepare() -> DrugPool:
            return DrugPool(self.graph, self.model.scorer, drugs, known, blocked)

        def recall() -> DrugPool:
            if not (version := self.graph.version):
                return prepare()
            return kept_pool(self.model, (version, drugs, sorted(blocked)), prepare)

        if len(drugs) < LONG_LIST:
            return self._kept(self._short_pools, (drugs, blocked), prepare)
        return self._kept(self._pools, (drugs, blocked), recall)

    def with_synonyms(self, pool: DrugPool) -> dict[str, Drug]:
        """The pool's drugs with their other names, which only a report has a use for."""
        return self._kept(self._synonyms, pool.candidates, lambda: pool.with_synonyms(self.graph))

    def every_disease(
        self, subtypes: bool, blocked: frozenset[str]
    ) -> tuple[Sequence[Candidate], Neighbourhoods, Twins]:
        """The diseases to rank for a drug, their neighbourhoods, and which are near twins.

        They are the reference set's, and all of which the graph knows more than their place in
        the hierarchy. The others could only echo the scores of their parents.
        """
        graph, tried = self.graph, self.known.located.resolutions["disease"]

        def make() -> tuple[Sequence[Candidate], Neighbourhoods, Twins]:
            known = set(named.only_fitting(graph, tried, "disease").found.values())
            ends = Ends(diseases=known | graph.diseases(), subtypes=subtypes, blocked=blocked)
            subgraph = graph.gather(ends, self.model.scorer.needs)
            chosen = known | _described(graph, subgraph).intersection(ends.diseases)
            # Siblings share most of what is read for them, so they go into the same part.
            ordered = sorted(chosen, key=lambda iri: (subgraph.parents.get(iri, ())[:1], iri))
            diseases = from_iris(graph, ordered)
            return diseases, subgraph, Twins.among(graph, diseases)

        return self._kept(self._all_diseases, (subtypes, blocked), make)

    def comparison(self, signature: Signature, blocked: frozenset[str]) -> Comparison | None:
        """The list beside random ones, on the default candidates. None without a gene network."""
        background = self._kept(self._facts, "background", self.graph.background)
        if background.edges.empty:
            return None
        lists = self._kept(self._facts, "random lists", lambda: RandomLists(background))
        pool = self.pool(self.default_candidates(investigational=False), blocked)
        genes = frozenset(gene.iri for gene in signature.genes)
        return self._kept(
            self._comparisons, (genes, blocked), lambda: lists.compare(pool.scorer, genes, blocked)
        )
