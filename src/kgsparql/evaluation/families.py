"""Families of closely related diseases, from a graph's hierarchy."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from sklearn.preprocessing import MultiLabelBinarizer, normalize

# How many levels above each disease to look for relatives.
DEPTH = 6
# The largest family's share of all diseases: half of one fold in five.
LARGEST_SHARE = 0.1
LEAST_LIKENESS = 0.3


def families(diseases: Iterable[str], parents: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Each disease's family, named after its first member.

    Diseases are joined two at a time, the most alike first, unless their family would grow too
    large. So a limit cuts only the loosest ties, and never parts twins before cousins.
    """
    members = sorted(set(diseases))
    largest = max(2, LARGEST_SHARE * len(members))
    alike = _likeness(members, parents, largest)
    joined = DisjointSet(members)
    for tie in np.lexsort((alike.col, alike.row, -alike.data.round(9))):
        if alike.data[tie] < LEAST_LIKENESS:
            break
        one, other = members[alike.row[tie]], members[alike.col[tie]]
        if joined.subset_size(one) + joined.subset_size(other) <= largest:
            joined.merge(one, other)
    named = {min(family): family for family in joined.subsets()}
    return {disease: name for name, family in named.items() for disease in family}


def _likeness(
    members: list[str], parents: Mapping[str, Iterable[str]], largest: float
) -> sparse.coo_array:
    """The cosine of two lineages, in which a concept weighs more the fewer diseases it covers."""
    lineages = [_lineage(disease, parents) for disease in members]
    covers = MultiLabelBinarizer(sparse_output=True).fit_transform(lineages)
    width = np.asarray(covers.sum(axis=0)).ravel()
    # A concept above one disease ties it to none, and one too wide for a family is no kinship.
    weight = np.log(len(members) / width) * ((width > 1) & (width <= largest))
    weighted = normalize(covers @ sparse.diags_array(weight))
    return sparse.triu(weighted @ weighted.T, k=1, format="coo")


def _lineage(disease: str, parents: Mapping[str, Iterable[str]]) -> set[str]:
    found, level = {disease}, {disease}
    for _ in range(DEPTH):
        level = {parent for concept in level for parent in parents.get(concept, ())} - found
        found |= level
    return found
