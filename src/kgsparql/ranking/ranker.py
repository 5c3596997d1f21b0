"""Rank drugs for diseases, with the evidence and the provenance of each score."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from kgsparql import __version__
from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.mention import Mention, mentions_in
from kgsparql.concepts.semantic_types import End, group_of
from kgsparql.errors import InputError, UnknownConceptError, UsageError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.resolution import Resolution
from kgsparql.graph.source_list import Source, described_sources
from kgsparql.methods import registry
from kgsparql.methods.counts import Paths
from kgsparql.methods.model import Model
from kgsparql.methods.scorer import Evidence
from kgsparql.progress import bar, log
from kgsparql.ranking import unmapped
from kgsparql.ranking.blocking import blocked_concepts
from kgsparql.ranking.candidates import Candidate, Listed, listed, to_candidates
from kgsparql.ranking.feature_table import report_untyped
from kgsparql.ranking.results import Concept, Ranking, Run
from kgsparql.ranking.scoring import Job
from kgsparql.ranking.suitability import check_suits
from kgsparql.ranking.training import STATED
from kgsparql.tables.pairs import STATUSES

MAX_EXPLAINED_PAIRS = 100_000


@dataclass(frozen=True)
class Options:
    """What to rank, and how much of it to keep.

    ``candidates`` and ``block`` are a file, a table, or a list of names and identifiers.
    ``evidence`` is the number of paths and precedents kept for each pair. ``subtypes`` gives each
    disease the edges of everything below it.
    """

    candidates: Listed | None = None
    top: int | None = None
    new_only: bool = False
    block: Listed = ()
    subtypes: bool = False
    evidence: int = 5
    allow_mismatch: bool = False


DEFAULTS: Options = Options()


def _strictly(graph: KnowledgeGraph, mentions: list[Mention], end: End) -> Resolution:
    """Resolve, and turn away what its types show to be no drug, or no disease."""
    resolution = graph.resolve(mentions, end)
    fitting = graph.may_be(end, set(resolution.found.values()))
    found = {mention: iri for mention, iri in resolution.found.items() if iri in fitting}
    wrong = dict.fromkeys(resolution.found.keys() - found.keys(), f"no {end}, by its semantic type")
    return replace(resolution, found=found, problems={**resolution.problems, **wrong})


def find_diseases(graph: KnowledgeGraph, diseases: Iterable[str | Mention]) -> list[Candidate]:
    """The distinct diseases asked for. One that the graph lacks is an error."""
    mentions = [d if isinstance(d, Mention) else Mention(d.strip()) for d in diseases]
    if not mentions:
        raise UsageError("Name a disease, or give a list of them with --diseases.")
    resolution = _strictly(graph, mentions, "disease")
    missing = unmapped.rows("disease", mentions, resolution)
    if len(missing) == 1:
        graph.find(missing[0][1], "disease")
    if missing:
        lines = "".join(f"\n  {text} {name}: {reason}" for _, text, name, reason in missing[:50])
        raise UnknownConceptError(
            f"{len(missing)} diseases can't be ranked. Remove them, or look them up with "
            f"`kgsparql search`:{lines}"
        )
    return [disease for disease in to_candidates(graph, mentions, resolution) if disease.iri]


def reference_diseases(graph: KnowledgeGraph, model: Model) -> list[Mention]:
    """The diseases of a model's reference set that the graph has."""
    mentions = mentions_in(model.outcomes, "disease")
    found = _strictly(graph, mentions, "disease").found
    return [mention for mention in mentions if mention in found]


def prepare(
    graph: KnowledgeGraph, diseases: Iterable[str | Mention], model: Model, options: Options
) -> tuple[Job, pd.DataFrame]:
    """Fetch all that the ranking needs. Also returns what didn't map."""
    targets = find_diseases(graph, diseases)
    for target in [target for target in targets if target.note][:10]:
        log.info("%s (%s): %s.", target.name, target.identifier, target.note)
    if not options.allow_mismatch:
        check_suits(model, graph)
    pool, tested = (mentions_in(model.outcomes, role) for role in ("drug", "disease"))
    asked = pool if options.candidates is None else listed(options.candidates, "drug")
    resolution = _strictly(graph, [*asked, *pool], "drug")
    tested_in = graph.resolve(tested, "disease")
    drugs = to_candidates(graph, asked, resolution)
    missing = unmapped.rows("candidate", asked, resolution)
    if not any(drug.iri for drug in drugs):
        raise InputError(
            f"The graph has none of the {len(drugs):,} candidates ({drugs[0].identifier} is "
            f"{drugs[0].note}). List drugs of this graph with --candidates, or run `kgsparql "
            "inspect` to see its identifiers and the profile that fits it."
        )
    if options.candidates is not None:
        missing += unmapped.rows("reference drug", pool, resolution)
    missing += unmapped.rows("reference disease", tested, tested_in)

    iris = [target.iri for target in targets]
    widened = {iri: graph.subtypes(iri) for iri in iris} if options.subtypes else None
    if widened:
        log.info("Widened to %d subtypes.", len(set().union(*widened.values())))
    subgraph = graph.neighbourhoods(
        [*iris, *(drug.iri for drug in drugs if drug.iri)],
        ancestors_of=iris,
        depth=model.scorer.ancestor_depth,
        widened=widened,
        typed=model.scorer.uses_types,
    )
    subgraph = replace(subgraph, blocked=blocked_concepts(graph, options.block))
    if subgraph.around(iris).edges.empty:
        raise InputError(
            f"{targets[0].name} ({targets[0].identifier}) has no edge under the profile "
            f"{graph.profile.name}, so there is nothing to rank by. Try --subtypes or a broader "
            "disease, or run `kgsparql inspect` to see which profile fits the graph."
        )
    if merged := len(graph.lens.heads(subgraph.neighbours)):
        log.info("%d neighbours each stand for several concepts that a lens merged.", merged)

    # A graph's own treatment edges are no approvals, even where they served as such in training.
    is_stated = model.training.reference == STATED
    known = {} if is_stated else _known_outcomes(model.outcomes, resolution, tested_in)
    choices = options.top, options.new_only
    return Job(model.scorer, subgraph, drugs, targets, known, *choices), unmapped.table(missing)


def _known_outcomes(
    outcomes: pd.DataFrame, drugs: Resolution, diseases: Resolution
) -> dict[str, dict[str, str]]:
    drug_of, disease_of = ({m.text: iri for m, iri in r.found.items()} for r in (drugs, diseases))
    known: dict[str, dict[str, str]] = {}
    # Where two rows prove to be one pair, the weightier status is written last.
    for status in reversed(STATUSES):
        rows = outcomes[outcomes["status"] == status]
        for drug, disease in zip(rows["drug"].tolist(), rows["disease"].tolist(), strict=True):
            if drug in drug_of and disease in disease_of:
                known.setdefault(disease_of[disease], {})[drug_of[drug]] = status
    return known


def rank(
    graph: KnowledgeGraph,
    diseases: str | Iterable[str | Mention],
    model: Model,
    options: Options = DEFAULTS,
) -> Ranking:
    """Score every candidate for each disease. For thousands of diseases, use ``screen``."""
    started = datetime.now(UTC)
    job, missing = prepare(
        graph, [diseases] if isinstance(diseases, str) else diseases, model, options
    )
    table = pd.concat(map(job.rows, job.chunks()), ignore_index=True)
    iris = {item.identifier: item.iri for item in (*job.drugs, *job.diseases) if item.iri}
    if model.scorer.method == registry.PAPER:
        ends = table[table["drug"].isin(iris)][["drug", "disease"]].map(iris.__getitem__)
        report_untyped(Paths(job.subgraph).untyped(ends["drug"].tolist(), ends["disease"].tolist()))
    evidence = _evidence(job, table, iris, options.evidence) if options.evidence else {}
    concepts = _describe(graph, job, evidence.values())
    run = Run(
        software=__version__,
        started=started,
        ended=datetime.now(UTC),
        graph=graph.title,
        profile=graph.profile.name,
        sources=tuple(map(_without_paths, described_sources(graph.backend))),
        queries=dict(sorted(graph.runner.checksums.items())),
        fetched=graph.runner.fetched,
    )
    return Ranking(table, iris, evidence, concepts, missing, model, run)


def _without_paths(source: Source) -> Source:
    return replace(source, origins=tuple(o for o in source.origins if not o.startswith("file:")))


def _evidence(
    job: Job, table: pd.DataFrame, iris: dict[str, str], limit: int
) -> dict[tuple[str, str], tuple[Evidence, ...]]:
    scored = table[table["score"].notna()]
    if len(scored) > MAX_EXPLAINED_PAIRS:
        raise UsageError(
            f"Evidence for {len(scored):,} pairs is past the limit of {MAX_EXPLAINED_PAIRS:,}. "
            "Keep the best with --top, or write a CSV or Parquet table."
        )
    evidence: dict[tuple[str, str], tuple[Evidence, ...]] = {}
    with bar("Weighing the evidence", len(scored), "pair") as progress:
        for disease, rows in scored.groupby("disease", sort=False):
            drugs = rows["drug"].tolist()
            found = job.scorer.explain(
                job.subgraph, [iris[d] for d in drugs], iris[str(disease)], limit
            )
            evidence |= {(d, str(disease)): tuple(f) for d, f in zip(drugs, found, strict=True)}
            progress.update(len(drugs))
    return evidence


def _describe(
    graph: KnowledgeGraph, job: Job, evidence: Iterable[tuple[Evidence, ...]]
) -> dict[str, Concept]:
    listed = {item.iri: item for item in (*job.drugs, *job.diseases) if item.iri}
    cited: set[str] = set()
    for piece in (piece for pieces in evidence for piece in pieces):
        cited.update(piece.via, *((edge.subject, edge.object) for edge in piece.edges))
        if piece.precedent:
            cited.update((piece.precedent.drug, piece.precedent.disease))
    cited -= listed.keys()
    names = graph.names(cited) | {iri: item.name for iri, item in listed.items()}
    shown = graph.identifiers(cited) | {iri: item.identifier for iri, item in listed.items()}
    types = graph.types(shown)

    groups = graph.lens.groups(shown)
    adjacency = job.subgraph.adjacency(list(listed))
    degrees = dict(
        zip(job.subgraph.neighbours, np.ravel(adjacency.sum(axis=0)).tolist(), strict=True)
    )
    degrees |= zip(listed, np.ravel(adjacency.sum(axis=1)).tolist(), strict=True)
    return {
        iri: Concept(
            iri=iri,
            identifier=shown[iri],
            name=names.get(iri) or compact(iri),
            types=types.get(iri, ()),
            group=group_of(types.get(iri, ())),
            degree=degrees.get(iri, 0),
            merged=groups[iri][1:],
        )
        for iri in sorted(shown)
    }
