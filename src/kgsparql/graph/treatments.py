"""What a graph itself says is a treatment."""

import pandas as pd

from kgsparql.graph import columns
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.neighbourhoods import Role


def stated_treatments(graph: KnowledgeGraph) -> pd.DataFrame:
    """The ``drug`` and ``disease`` of every treatment edge, as IRIs in a fixed order."""
    profile = graph.profile
    predicates = [p for p in profile.edges if "*" not in p]
    if not predicates or len(predicates) < len(profile.edges):
        predicates = graph.runner.select("predicates")["predicate"].tolist()
    treating = [p for p in predicates if profile.role(p) is Role.TREATMENT and profile.is_edge(p)]
    rows = graph.runner.select_each("treatments", treating)
    rows = rows[columns.where(rows["source"], profile.is_source)]
    backward = columns.where(rows["predicate"], profile.points_to_drug)
    subject, target = rows["subject"].astype(object), rows["object"].astype(object)
    pairs = pd.DataFrame(
        {"drug": subject.mask(backward, target), "disease": target.mask(backward, subject)}
    )
    return pairs.drop_duplicates().sort_values(["drug", "disease"], ignore_index=True)
