"""Why one drug got its score for one disease."""

from dataclasses import replace

from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.model import Model
from kgsparql.ranking.ranker import Options, rank
from kgsparql.ranking.results import Ranking

DEFAULTS = Options(evidence=10)


def explain(
    graph: KnowledgeGraph, drug: str, disease: str, model: Model, options: Options = DEFAULTS
) -> Ranking:
    """A ranking of one row, whose evidence is ordered by how far the score falls without each.

    The row has the score that ``rank`` gives the pair. Its rank is 1, as the only candidate's.
    """
    graph.find(drug, "drug")
    return rank(graph, disease, model, replace(options, candidates=[drug], new_only=False))
