"""From a question to a job: all the reading of the graph that comes before scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgsparql.concepts.identifiers import compact
from kgsparql.errors import InputError, LimitError, NoEvidenceError
from kgsparql.graph.needs import Ends
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.progress import bar, log
from kgsparql.ranking import filtering
from kgsparql.ranking.drug_pool import DrugPool
from kgsparql.ranking.feature_table import report_untyped
from kgsparql.ranking.preparation import Preparation
from kgsparql.ranking.question import Question
from kgsparql.ranking.results import Drug, Signature
from kgsparql.ranking.scoring import Ceiling, Job
from kgsparql.ranking.shortlist import Shortlist
from kgsparql.ranking.unmapped import Row

# The diseases for a drug are put in order together, so all their rows are in memory at once.
MAX_PAIRS_BY_DRUG = 3_000_000
# Up to this many diseases, each that no drug can reach is told why.
_DIAGNOSED = 10
_NOT_COMPARED = "The graph has no network of genes, so the list can't be compared with random ones."


@dataclass(frozen=True, eq=False)
class Plan:
    """What to score, which rows to keep, and what to tell the reader.

    ``signatures`` are keyed by the disease's identifier, and have their comparisons.
    """

    pool: DrugPool
    job: Job
    shortlist: Shortlist
    signatures: Mapping[str, Signature]
    unmapped: Sequence[Row]
    notes: Sequence[str]


def plan(prepared: Preparation, question: Question) -> Plan:
    """Prepare the drugs, or take them as prepared, and gather around the diseases once."""
    options, graph, known = question.request.options, prepared.graph, prepared.known
    for failure in question.failures:
        log.warning("Not ranked: %s", failure)
    for item in [item for item in question.diseases if item.note][:10]:
        log.info("%s (%s): %s.", item.name, item.identifier, item.note)
    if not options.allow_mismatch:
        prepared.check_fit()
    candidates = question.candidates or prepared.default_candidates(
        investigational=options.investigational
    )
    diseases, twins = question.diseases, None
    if diseases:
        in_graph = [disease.iri for disease in diseases if not question.is_gene_list(disease.iri)]
        ends = Ends(diseases=in_graph, subtypes=options.subtypes, blocked=question.blocked)
        subgraph = graph.gather(ends, prepared.model.scorer.needs)
    else:
        diseases, subgraph, twins = prepared.every_disease(options.subtypes, question.blocked)
    if question.by_drug:
        _check_size(len(candidates.drugs), len(diseases))
    pool = prepared.pool(candidates.with_also(question.explained), question.blocked)
    drugs = {drug.identifier: drug for drug in pool.drugs.values()}
    lacking = [Drug("", drug.identifier, drug.name) for drug in pool.candidates if not drug.iri]
    removed = filtering.removals(options.filters, [*drugs.values(), *lacking], question.targets)

    iris = [disease.iri for disease in diseases]
    signatures, ceilings = _compare(prepared, question, pool, subgraph)
    for iri, signature in signatures.items():
        subgraph = subgraph.with_genes(iri, (gene.iri for gene in signature.genes), signature.iri)
    job = Job(
        pool.scorer,
        pool.connections,
        pool.candidates,
        subgraph,
        diseases,
        known.statuses(iris),
        new_only=options.new_only and not question.explained,
        by_drug=question.by_drug,
        ceilings=ceilings,
    )
    _check_evidence(job, graph.profile_name)
    shortlist = Shortlist(
        drugs,
        removed,
        only=[pool.drugs[drug.iri].identifier for drug in question.explained],
        top=options.top,
        sort=options.sort,
        new_only=options.new_only,
        by_drug=question.by_drug,
        by_mechanism=options.by_mechanism and not question.by_drug,
        twins=None if options.all_relatives else twins,
    )
    missing = [*question.unmapped, *candidates.unmapped]
    missing += [
        row
        for row in known.located.unmapped("reference ")
        if question.candidates or row[0] != "reference drug"
    ]
    by_identifier = {d.identifier: signatures[d.iri] for d in diseases if d.iri in signatures}
    return Plan(pool, job, shortlist, by_identifier, missing, _notes(prepared, pool, job))


def _check_size(drugs: int, diseases: int) -> None:
    if not diseases:
        raise InputError(
            "The graph has no concept typed as a disease, and none of the reference set's. Name "
            "the diseases to rank with `diseases=`."
        )
    if drugs * diseases > MAX_PAIRS_BY_DRUG:
        raise LimitError(
            f"{drugs:,} drugs by {diseases:,} diseases are past the limit of "
            f"{MAX_PAIRS_BY_DRUG:,} pairs. Ask about fewer drugs at a time.",
            asked=drugs * diseases,
            limit=MAX_PAIRS_BY_DRUG,
        )


def _check_evidence(job: Job, profile: str) -> None:
    if not job.subgraph.edges.empty or job.subgraph.treatments:
        return
    first = job.diseases[0]
    if np.isnan(job.pool.score(job.subgraph, [d.iri for d in job.batches()[0]]).score).all():
        raise NoEvidenceError(
            f"{first.name} ({first.identifier}) has no edge under the profile {profile}, so there "
            "is nothing to rank by. Try `subtypes=True`, `genes=` or a broader disease, or run "
            "`kgsparql inspect` to see which profile fits the graph.",
            identifier=first.identifier,
            name=first.name,
        )


def _compare(
    prepared: Preparation, question: Question, pool: DrugPool, subgraph: Neighbourhoods
) -> tuple[dict[str, Signature], dict[str, Ceiling]]:
    """Each list with its comparison. One that doesn't beat chance may add no confidence."""
    signatures, ceilings = {}, {}
    with bar("Comparing with random gene lists", len(question.signatures), "list") as progress:
        for iri, signature in question.signatures.items():
            found = prepared.comparison(signature, question.blocked)
            notes = (*signature.notes, *([] if found else [_NOT_COMPARED]))
            signatures[iri] = replace(signature, comparison=found, notes=notes)
            progress.update()
            if found and found.is_better:
                continue
            reason = found.summary if found else _NOT_COMPARED
            if question.is_gene_list(iri):
                ceilings[iri] = Ceiling("weak", reason, overrules=True)
                continue
            for alone in pool.scorer.score(subgraph, [iri]).confidence:
                ceilings[iri] = Ceiling(alone.level, f"{reason} {alone.reason}")
    return signatures, ceilings


def _notes(prepared: Preparation, pool: DrugPool, job: Job) -> list[str]:
    notes = []
    if (background := pool.subgraph.background) and background.absence:
        notes.append(background.absence)
    iris = [disease.iri for disease in job.diseases]
    for disease in job.diseases if background and len(iris) <= _DIAGNOSED else ():
        if why := prepared.graph.disconnection(
            pool.subgraph, pool.drugs, disease.iri, job.subgraph
        ):
            notes.append(f"{disease.name}: {why}")
    if pool.untyped:
        edges = job.subgraph.edges
        report_untyped(
            sorted(pool.untyped.intersection(edges["neighbour"][edges["concept"].isin(iris)]))
        )
    if unknown := pool.connections.unknown_predicates(job.subgraph, iris):
        names = prepared.graph.predicate_names(unknown)
        listed = ", ".join(f'"{names[iri]}" ({compact(iri)})' for iri in unknown)
        notes.append(
            f"Some drugs have a direct edge to the disease whose meaning is not known: {listed}. "
            "It might restate a treatment or a harm, so the default method takes it as no "
            "evidence. A profile can give it a role."
        )
    for note in notes:
        log.info("%s", note)
    return notes
