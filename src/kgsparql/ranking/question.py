"""A request in the graph's terms. Making one shows every mistake in it before any training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kgsparql.errors import UnknownConceptError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.meanings import PairCount
from kgsparql.ranking import filtering, named, signatures
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.drug_pool import Candidates, listed_candidates
from kgsparql.ranking.request import Request
from kgsparql.ranking.results import Signature
from kgsparql.ranking.unmapped import Row


@dataclass(frozen=True, eq=False)
class Question:
    """``diseases`` is empty if all are meant, and ``candidates`` None if the default ones are.

    ``signatures`` is keyed by the IRI of the disease that has the genes, and ``targets`` gives the
    name of each gene that a filter asks for.
    """

    request: Request
    diseases: Sequence[Candidate]
    signatures: Mapping[str, Signature]
    candidates: Candidates | None
    explained: Sequence[Candidate]
    blocked: frozenset[str]
    targets: Mapping[str, str]
    unmapped: Sequence[Row]
    failures: Sequence[UnknownConceptError]

    @property
    def by_drug(self) -> bool:
        """Whether diseases are ranked for drugs."""
        return bool(self.request.drugs)

    def is_gene_list(self, disease: str) -> bool:
        """Whether this disease is nothing but a list of genes."""
        return disease in self.signatures and self.signatures[disease].iri == disease


def ask(graph: KnowledgeGraph, request: Request, pairs: PairCount) -> Question:
    """Look up everything that the request names."""
    options, filters = request.options, request.options.filters
    filtering.atc_codes([*filters.atc, *filters.not_atc])
    explained = named.find_all(graph, request.explain, "drug")
    drugs = named.find_all(graph, request.drugs, "drug")
    diseases = named.find_all(graph, request.diseases, "disease", pairs)
    lists = signatures.find_signatures(
        graph, signatures.pooled(request.genes, len(request.diseases), merge=options.merge_lists)
    )
    if diseases.concepts:
        targets = diseases.concepts
        by_disease = {disease.iri: s for disease in targets for s in lists.found}
    else:
        targets = [Candidate(s.iri, s.name, s.iri) for s in lists.found]
        by_disease = {s.iri: s for s in lists.found}
    candidates = Candidates(tuple(drugs.concepts)) if request.drugs else None
    if options.candidates is not None:
        candidates = listed_candidates(graph, named.listed(options.candidates, "drug"))
    genes = named.find_all(graph, filters.targets, "gene")
    if genes.failures:
        raise named.together(genes.failures, "gene")
    batches = explained, drugs, diseases, lists
    return Question(
        request=request,
        diseases=targets,
        signatures=by_disease,
        candidates=candidates,
        explained=explained.concepts,
        blocked=named.blocked_concepts(graph, options.block),
        targets={gene.iri: gene.name for gene in genes.concepts},
        unmapped=[row for batch in batches for row in batch.unmapped],
        failures=[failure for batch in batches for failure in batch.failures],
    )
