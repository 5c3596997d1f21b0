"""Finds records that restate known pairs: one node for each indication, trial or label."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.concepts.kinds import kind_of
from kgsparql.concepts.predicates import predicate_name
from kgsparql.concepts.semantic_types import group_of
from kgsparql.graph.neighbourhoods import Neighbourhoods

# The groups under which the UMLS puts trials and documents. Most records have no UMLS type at all.
_GROUPS = (None, "Activities & Behaviors", "Concepts & Ideas", "Procedures")
# A concept that ties more drugs to diseases than this is no single record.
_MOST_PAIRS = 100
_FEWEST_PAIRS, _PRECISION, _ENRICHMENT = 10, 0.5, 3


def _may_be_record(iri: str, types: tuple[str, ...]) -> bool:
    """False for a gene, a symptom, a process and the like."""
    return group_of(types) in _GROUPS and kind_of(iri, types) is None


def restating(subgraph: Neighbourhoods, pairs: pd.DataFrame) -> list[str]:
    """The predicates that tie drugs and diseases to records, mostly as in the known pairs."""
    ends = {end: set(pairs[end]) for end in ("drug", "disease")}
    either = ends["drug"] | ends["disease"]
    others = (iri for iri in subgraph.neighbours if iri not in either)
    records = [iri for iri in others if _may_be_record(iri, subgraph.types.get(iri, ()))]
    edges = subgraph.edges[subgraph.edges["neighbour"].isin(records)]
    drugs, diseases = (
        edges.loc[edges["concept"].isin(ends[end]), ["concept", "predicate", "neighbour"]]
        .astype(object)
        .set_axis([end, f"of_{end}", "record"], axis="columns")
        .drop_duplicates()
        for end in ends
    )
    sizes = drugs["record"].value_counts() * diseases["record"].value_counts()
    links = drugs[drugs["record"].map(sizes) <= _MOST_PAIRS].merge(diseases)
    links = links.drop(columns="record").drop_duplicates()
    known = pairs[list(ends)].astype(object).drop_duplicates().assign(is_known=1)
    found = links.merge(known, how="left").groupby(["of_drug", "of_disease"])["is_known"]
    chance = len(known) / (len(ends["drug"]) * len(ends["disease"]))
    least = (found.size() * max(_PRECISION, _ENRICHMENT * chance)).clip(lower=_FEWEST_PAIRS)
    return sorted({predicate for both in least.index[found.count() >= least] for predicate in both})


def leading_to(subgraph: Neighbourhoods, predicates: Iterable[str]) -> NDArray[np.bool_]:
    """Which edges lead to a record by one of these predicates."""
    neighbours, by_one = subgraph.edges["neighbour"], subgraph.edges["predicate"].isin(predicates)
    reached = neighbours[by_one].unique()
    found = [iri for iri in reached if _may_be_record(iri, subgraph.types.get(iri, ()))]
    return np.array(by_one & neighbours.isin(found), dtype=bool)


def note(predicate: str) -> str:
    """What to tell the user of such a predicate."""
    return (
        f"The predicate '{predicate_name(predicate)}' leads to records that restate the known "
        "pairs, so those edges were hidden."
    )
