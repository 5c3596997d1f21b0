"""What a user means by a disease's name, where the graph's own wording would mislead."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from kgsparql.concepts.names import name_key
from kgsparql.concepts.semantic_types import BEST_FIT, fit
from kgsparql.graph import suggestions
from kgsparql.graph.resolution import Resolution, is_identifier

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

ABBREVIATION = re.compile(r"[A-Za-z]{2,3}")
_MOST_RIVALS = 7


# How many pairs the reference set has for a disease.
PairCount = Callable[[str], int]


def as_meant(graph: "KnowledgeGraph", outcome: Resolution, pairs: PairCount) -> Resolution:
    """Settle a name that two concepts of one disease bear, and doubt a misleading abbreviation."""
    meant = {
        mention: _best_twin(graph, iris, pairs)
        for mention, iris in outcome.choices.items()
        if not is_identifier(mention.text)
    }
    for mention, iri in outcome.found.items():
        if ABBREVIATION.fullmatch(mention.text):
            meant[mention] = [iri, *_better_known(graph, mention.text, iri)]
    return outcome.revised(meant, graph.names(iri for iris in meant.values() for iri in iris))


def _best_twin(graph: "KnowledgeGraph", iris: Sequence[str], pairs: PairCount) -> Sequence[str]:
    """UMLS has two concepts for some diseases. The other's pairs would pass for precedents."""
    names = graph.names(iris)
    if len({name_key(names.get(iri, iri)) for iri in iris}) > 1:
        return iris
    most = max(map(pairs, iris))
    best = [iri for iri in iris if pairs(iri) == most]
    mapped = _mappings(graph, best)
    return best if len(best) == 1 else list(mapped) if len(mapped) == 1 else iris


def _better_known(graph: "KnowledgeGraph", letters: str, iri: str) -> list[str]:
    """The diseases with these initials that more vocabularies list than the one that has them."""
    named = {name.concept for name in suggestions.with_initials(graph.runner, letters)}
    heads = graph.heads(named)
    types = graph.types({heads.get(other, other) for other in named})
    rivals = {other for other in types if fit("disease", types[other]) == BEST_FIT}
    counts = _mappings(graph, rivals | {iri}) if rivals else Counter()
    better = sorted((-counts[other], other) for other in rivals if counts[other] > counts[iri])
    return [other for _, other in better[:_MOST_RIVALS]]


def _mappings(graph: "KnowledgeGraph", iris: Collection[str]) -> Counter[str]:
    found = (graph.values(iris, prop) for prop in graph.profile.cross_references)
    return Counter(iri for codes in found for iri in codes for _ in codes[iri])
