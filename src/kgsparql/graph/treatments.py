"""What a graph itself says is a treatment."""

import pandas as pd

from kgsparql.concepts.semantic_types import can_be
from kgsparql.concepts.vocabulary import BIOLINK
from kgsparql.graph import columns
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.member import Member
from kgsparql.graph.neighbourhoods import Role

# Of the predicates with the role of a trial, this one says no more and no less than the status.
_TRIED = BIOLINK + "in_clinical_trials_for"


def stated_treatments(graph: KnowledgeGraph) -> pd.DataFrame:
    """The ``drug``, ``disease`` and ``status`` of every treatment edge, in a fixed order.

    The ends are IRIs. A treatment is Approved, and a clinical trial that has none is a Trial.
    """
    pairs = pd.concat(graph.runner.each(_stated), ignore_index=True)
    for end in ("drug", "disease"):
        pairs[end] = pairs[end].map(graph.runner.canonical)
    # Some graphs write an edge in both directions, or in one that its name doesn't tell.
    types = graph.types({*pairs["drug"], *pairs["disease"]})

    def fits(drug: str, disease: str) -> bool:
        return can_be("drug", types.get(drug, ())) and can_be("disease", types.get(disease, ()))

    rows = [
        (second, first, status)
        if fits(second, first) > fits(first, second)
        else (first, second, status)
        for first, second, status in pairs.itertuples(index=False)
    ]
    oriented = pd.DataFrame(sorted(rows), columns=pairs.columns, dtype=object)
    return oriented.drop_duplicates(["drug", "disease"], ignore_index=True)


def _stated(member: Member) -> pd.DataFrame:
    profile = member.profile
    predicates = [p for p in profile.edges if "*" not in p]
    if not predicates or len(predicates) < len(profile.edges):
        predicates = member.select("predicates")["predicate"].tolist()
    wanted = [p for p in predicates if p == _TRIED or profile.role(p) is Role.TREATMENT]
    rows = member.select_each("treatments", filter(profile.is_edge, wanted))
    rows = rows[columns.where(rows["source"], profile.is_source)]
    backward = columns.where(rows["predicate"], profile.points_to_drug)
    subject, target = rows["subject"].astype(object), rows["object"].astype(object)
    return pd.DataFrame(
        {
            "drug": subject.mask(backward, target),
            "disease": target.mask(backward, subject),
            "status": ["Trial" if p == _TRIED else "Approved" for p in rows["predicate"]],
        }
    )
