"""Families of closely related diseases, from a graph's hierarchy and their names."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from kgsparql.graph.neighbourhoods import Neighbourhoods

# How many levels above each disease to look for relatives.
DEPTH = 6
# The largest family's share of all diseases: half of one fold in five.
LARGEST_SHARE = 0.1
LEAST_BY_LINEAGE, LEAST_BY_NAME = 0.3, 0.5
RELATIVE_LEVELS, LEAST_NAMESAKE = 2, 0.38
_FRAGMENT_LENGTH = 4


def families(diseases: Iterable[str], subgraph: Neighbourhoods) -> dict[str, str]:
    """Each disease's family, named after its first member. ``subgraph`` has ``DEPTH`` levels.

    Diseases are joined two at a time, the most alike first, unless their family would grow too
    large. So a limit cuts only the loosest ties, and never parts twins before cousins.
    """
    members = sorted(set(diseases))
    largest = max(2, LARGEST_SHARE * len(members))
    # A concept above one disease ties it to none, but a word of one name sets it apart.
    by_lineage = _likeness([lineage(d, subgraph.parents, DEPTH) for d in members], 2, largest)
    by_name = _likeness([subgraph.words(d) or {d} for d in members], 1, largest)
    ties = by_lineage * (by_lineage >= LEAST_BY_LINEAGE), by_name * (by_name >= LEAST_BY_NAME)
    alike = sparse.triu(ties[0].maximum(ties[1]), k=1, format="coo")
    joined = DisjointSet(members)
    for tie in np.lexsort((alike.col, alike.row, -alike.data)):
        one, other = members[alike.row[tie]], members[alike.col[tie]]
        if joined.subset_size(one) + joined.subset_size(other) <= largest:
            joined.merge(one, other)
    named = {min(family): family for family in joined.subsets()}
    return {disease: name for name, family in named.items() for disease in family}


def relatives(diseases: Sequence[str], subgraph: Neighbourhoods) -> sparse.csr_array:
    """True for each disease and itself, one within two levels above or below it, or a namesake."""
    place = {disease: number for number, disease in enumerate(diseases)}
    lines = [
        (place[disease], place[other])
        for disease in diseases
        for other in lineage(disease, subgraph.parents, RELATIVE_LEVELS) & place.keys()
    ]
    shape = len(diseases), len(diseases)
    above = sparse.csr_array((np.ones(len(lines)), tuple(np.transpose(lines))), shape=shape)
    by_name = _likeness([fragments(subgraph.words(d)) or {d} for d in diseases], 1, len(diseases))
    return sparse.csr_array((above + above.T + (by_name >= LEAST_NAMESAKE)) > 0)


def fragments(words: Iterable[str]) -> set[str]:
    """Runs of a few letters, so that "nephritis" meets "nephropathy" and "arthritis"."""
    return {
        padded[start : start + _FRAGMENT_LENGTH]
        for padded in (f" {word} " for word in words)
        for start in range(len(padded) - _FRAGMENT_LENGTH + 1)
    }


def _likeness(traits: list[set[str]], fewest: int, most: float) -> sparse.csr_array:
    """The cosine of two diseases' traits, each of which weighs more the fewer diseases have it."""
    # Ranking with a trained model should not have to import scikit-learn.
    from sklearn.preprocessing import MultiLabelBinarizer, normalize

    covers = MultiLabelBinarizer(sparse_output=True).fit_transform(traits)
    width = np.asarray(covers.sum(axis=0)).ravel()
    # A trait too wide for a family is no kinship.
    weight = np.log(len(traits) / width) * ((width >= fewest) & (width <= most))
    weighted = sparse.csr_array(normalize(covers @ sparse.diags_array(weight)))
    cosines = weighted @ weighted.T
    cosines.data = cosines.data.round(9)
    return cosines


def lineage(disease: str, parents: Mapping[str, Iterable[str]], depth: int) -> set[str]:
    """A disease, and its ancestors up to ``depth`` levels."""
    found, level = {disease}, {disease}
    for _ in range(depth):
        level = {parent for concept in level for parent in parents.get(concept, ())} - found
        found |= level
    return found
