"""Hide the edges that would hand a model the answers that it is tested on."""

from dataclasses import replace

import pandas as pd

from kgsparql.concepts.predicates import predicate_name
from kgsparql.graph.neighbourhoods import ANSWER_ROLES, Neighbourhoods
from kgsparql.methods import records

_ENDS = ["drug", "disease"]
_FEWEST_PAIRS = 3
# How many times more often than chance a predicate must fall on the pairs of one status.
_ENRICHMENT = 3
# Then it restates them if it links little else, or if it links a good part of them.
_PRECISION, _COVERAGE = 0.5, 0.25


def without_answers(
    subgraph: Neighbourhoods, pairs: pd.DataFrame, notes: list[str]
) -> Neighbourhoods:
    """The subgraph less the edges that state a pair's outcome, in whatever words."""
    links = _links(subgraph, pairs).merge(pairs[[*_ENDS, "status"]], how="left", on=_ENDS)
    has_answer_role = links["predicate"].map(subgraph.roles).isin(ANSWER_ROLES)
    answers = links[has_answer_role & links["status"].notna()]
    known = zip(pairs["drug"], pairs["disease"], strict=True)
    stated = {*zip(answers["drug"], answers["disease"], strict=True)}
    if count := len(stated | subgraph.treatments.intersection(known)):
        notes.append(f"The graph states the outcome of {count:,} pairs. Those edges were hidden.")

    hidden = [answers]
    for predicate, edges in links[~has_answer_role].groupby("predicate"):
        linked = edges.drop_duplicates(_ENDS)
        if _restates(linked, pairs):
            hidden.append(edges)
            notes.append(
                f"The predicate '{predicate_name(str(predicate))}' links "
                f"{linked['status'].count():,} of the pairs, far more than chance, so it may "
                "restate them. Its edges between drugs and diseases were hidden."
            )
    restating = records.restating(subgraph, pairs)
    notes.extend(map(records.note, restating))
    is_hidden = records.leading_to(subgraph, restating)
    is_hidden[pd.concat(hidden)["row"].to_numpy(dtype=int)] = True
    return replace(subgraph, edges=subgraph.edges[~is_hidden]) if is_hidden.any() else subgraph


def _links(subgraph: Neighbourhoods, pairs: pd.DataFrame) -> pd.DataFrame:
    """The edges between a drug and a disease of the pairs, with each one's ``row``."""
    edges = subgraph.edges.reset_index(drop=True)
    found = []
    for drug, disease in (("concept", "neighbour"), ("neighbour", "concept")):
        between = edges[drug].isin(set(pairs["drug"])) & edges[disease].isin(set(pairs["disease"]))
        ends = edges.loc[between, [drug, disease, "predicate"]].astype(object)
        found.append(ends.set_axis([*_ENDS, "predicate"], axis="columns").reset_index(names="row"))
    return pd.concat(found)


def _restates(linked: pd.DataFrame, pairs: pd.DataFrame) -> bool:
    possible = pairs["drug"].nunique() * pairs["disease"].nunique()
    sizes = [*pairs["status"].value_counts().items(), (None, len(pairs))]
    for status, size in sizes:
        hits = linked["status"].count() if status is None else (linked["status"] == status).sum()
        is_enriched = hits >= max(_FEWEST_PAIRS, _ENRICHMENT * len(linked) * size / possible)
        if is_enriched and (hits >= _PRECISION * len(linked) or hits >= _COVERAGE * size >= 25):
            return True
    return False
