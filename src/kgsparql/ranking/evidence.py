"""The evidence for the rows of a ranking, and a description of every concept that it shows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.semantic_types import group_of
from kgsparql.errors import LimitError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.scorer import Evidence
from kgsparql.progress import bar
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.known import Known
from kgsparql.ranking.results import Concept
from kgsparql.ranking.scoring import Job

MAX_EXPLAINED_PAIRS = 100_000

ByPair = dict[tuple[str, str], tuple[Evidence, ...]]


def weigh(job: Job, rows: pd.DataFrame, known: Known, limit: int) -> ByPair:
    """Up to ``limit`` pieces for each scored row, by the identifiers of its drug and disease."""
    scored = rows[rows["score"].notna()]
    if len(scored) > MAX_EXPLAINED_PAIRS:
        raise LimitError(
            f"Evidence for {len(scored):,} pairs is past the limit of {MAX_EXPLAINED_PAIRS:,}. "
            "Keep the best with `top=`, or write a CSV or Parquet table.",
            asked=len(scored),
            limit=MAX_EXPLAINED_PAIRS,
        )
    iris = {drug.identifier: drug.iri for drug in job.drugs}
    diseases = {disease.identifier: disease for disease in job.diseases}
    evidence = ByPair()
    with bar("Weighing the evidence", len(scored), "pair") as progress:
        for identifier, own in scored.groupby("disease", sort=False):
            drugs, disease = own["drug"].tolist(), diseases[str(identifier)]
            subgraph = job.part([disease]).subgraph
            found = job.pool.explain(subgraph, [iris[d] for d in drugs], disease.iri, limit)
            for drug, pieces in zip(drugs, found, strict=True):
                evidence[drug, disease.identifier] = tuple(
                    replace(piece, precedent=known.cite(piece.precedent))
                    if piece.precedent
                    else piece
                    for piece in pieces
                )
            progress.update(len(drugs))
    return evidence


def cited_in(evidence: ByPair) -> set[str]:
    """Every concept that the evidence names."""
    cited: set[str] = set()
    for piece in (piece for pieces in evidence.values() for piece in pieces):
        cited.update(piece.via, *((edge.subject, edge.object) for edge in piece.edges))
        if piece.precedent:
            cited.update((piece.precedent.drug, piece.precedent.disease))
    return cited


def describe(
    graph: KnowledgeGraph,
    listed: Iterable[Candidate],
    degrees: Mapping[str, int],
    others: Iterable[str] = (),
) -> dict[str, Concept]:
    """How to show the listed concepts, which have their names already, and some others."""
    named = {item.iri: item for item in listed if item.iri}
    others = set(others) - named.keys()
    names = graph.names(others) | {iri: item.name for iri, item in named.items()}
    shown = graph.identifiers(others) | {iri: item.identifier for iri, item in named.items()}
    types, groups = graph.types(shown), graph.groups(shown)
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
