"""Concepts that a user bars from serving as intermediates."""

from kgsparql.errors import UnknownConceptError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.ranking.candidates import Listed, listed


def blocked_concepts(graph: KnowledgeGraph, block: Listed) -> frozenset[str]:
    """Their IRIs. One that isn't found is an error, or it would go on counting unseen."""
    if isinstance(block, tuple | list) and not block:
        return frozenset()
    resolution = graph.resolve(listed(block, "concept"))
    for mention, problem in sorted(resolution.problems.items()):
        raise UnknownConceptError(
            f"Can't block {mention.text!r}, which is {problem}. Look it up with `kgsparql search`."
        )
    return frozenset(resolution.found.values())
