"""The paper's features for a list of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from kgsparql import tables
from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.semantic_types import ENDS
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends, Needs
from kgsparql.methods.counts import Paths
from kgsparql.progress import log
from kgsparql.ranking import unmapped
from kgsparql.ranking.named import blocked_concepts
from kgsparql.ranking.pairs import locate

if TYPE_CHECKING:
    from kgsparql.ranking.request import Listed


@dataclass(frozen=True, eq=False)
class Features:
    """A feature table, and the drugs and diseases that the graph lacks."""

    table: pd.DataFrame
    unmapped: pd.DataFrame


def features(graph: KnowledgeGraph, pairs: tables.Source, *, block: "Listed" = ()) -> Features:
    """A row for each pair: ``drug``, ``disease``, ``direct``, the counts, and any ``status``.

    Types and groups that never occur get no column. A pair that the graph lacks has empty cells.
    """
    asked = tables.read_pairs(pairs)
    located = locate(graph, asked, tables.describe(pairs))
    iris = located.iris(asked)
    known = iris[iris.ne("").all(axis=1)]
    drugs, diseases = known["drug"].tolist(), known["disease"].tolist()
    around = Ends(set(drugs), set(diseases), blocked=blocked_concepts(graph, block))
    paths = Paths(graph.gather(around, Needs(types=True, answers=True)))
    counts = paths.pair_counts(drugs, diseases).set_axis(known.index)
    report_untyped(paths.untyped(drugs, diseases))
    if absent := len(asked) - len(known):
        log.warning("%d pairs have an end that the graph lacks, so their cells are empty.", absent)
        counts = counts.astype("Int32").reindex(asked.index)

    ends = asked[[*ENDS]].copy()
    distinct = {end: iris[end].factorize() for end in ENDS}
    shown = graph.identifiers(iri for _, found in distinct.values() for iri in found if iri)
    for end, (codes, found) in distinct.items():
        ends[end] = pd.Series(pd.Index(found).map(shown).take(codes)).fillna(ends[end])
    return Features(
        pd.concat([ends, counts, asked.filter(["status"])], axis=1),
        unmapped.table(located.unmapped()),
    )


def report_untyped(concepts: Sequence[str]) -> None:
    """Say how many intermediates no feature counts."""
    if concepts:
        log.warning(
            "%d intermediates have no semantic type, so no type or group counts them: %s%s.",
            len(concepts),
            ", ".join(map(compact, concepts[:3])),
            " and others" if len(concepts) > 3 else "",
        )
