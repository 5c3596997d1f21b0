"""Families of closely related diseases, from a graph's hierarchy."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from scipy.cluster.hierarchy import DisjointSet

# How many levels above each disease to look for relatives.
DEPTH = 6
# The largest family's share of all diseases: half of one fold in five.
LARGEST_SHARE = 0.1


def families(diseases: Iterable[str], parents: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Each disease's family, named after its first member.

    From the narrowest concept to the widest, the diseases at or below a concept become one
    family, with the relatives that they already have, unless that family would be too large.
    """
    members = sorted(set(diseases))
    largest = max(2, LARGEST_SHARE * len(members))
    below: dict[str, list[str]] = defaultdict(list)
    for disease in members:
        for concept in _lineage(disease, parents):
            below[concept].append(disease)

    joined = DisjointSet(members)
    for kin in sorted(below.values(), key=lambda kin: (len(kin), kin)):
        roots = {joined[disease] for disease in kin}
        if sum(map(joined.subset_size, roots)) <= largest:
            for root in roots:
                joined.merge(kin[0], root)
    named = {min(family): family for family in joined.subsets()}
    return {disease: name for name, family in named.items() for disease in family}


def _lineage(disease: str, parents: Mapping[str, Iterable[str]]) -> set[str]:
    found, level = {disease}, {disease}
    for _ in range(DEPTH):
        level = {parent for concept in level for parent in parents.get(concept, ())} - found
        found |= level
    return found
