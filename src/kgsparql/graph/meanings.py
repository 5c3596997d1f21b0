"""What a user means by a disease's name, where the graph's own wording would mislead."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from kgsparql.concepts.names import name_key
from kgsparql.concepts.semantic_types import BEST_FIT, fit
from kgsparql.graph import suggestions
from kgsparql.graph.resolution import Resolution, is_identifier

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

ABBREVIATION = re.compile(r"[A-Za-z]{2,3}")
_MOST_RIVALS = 7


def as_meant(graph: "KnowledgeGraph", outcome: Resolution) -> Resolution:
    """Settle a name that two concepts of one disease bear, and doubt a misleading abbreviation."""
    meant = {
        mention: _mapped_twin(graph, iris)
        for mention, iris in outcome.choices.items()
        if not is_identifier(mention.text)
    }
    for mention, iri in outcome.found.items():
        if ABBREVIATION.fullmatch(mention.text):
            meant[mention] = [iri, *_better_known(graph, mention.text, iri)]
    return outcome.revised(meant, graph.names(iri for iris in meant.values() for iri in iris))


def _mapped_twin(graph: "KnowledgeGraph", iris: Sequence[str]) -> Sequence[str]:
    """UMLS has two concepts for some diseases. The ontologies map one, and describe it best."""
    if len(set(map(name_key, graph.names(iris).values()))) > 1:
        return iris
    mapped = _mappings(graph, iris)
    return list(mapped) if len(mapped) == 1 else iris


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
