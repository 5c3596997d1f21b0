"""Tells a condition from its opposite, by what their names say is too high or too low.

Hierarchies and names make close relatives of the two, yet what treats one worsens the other.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from kgsparql.graph.gathering import NAMED_LEVELS
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.families import lineage
from kgsparql.methods.matrices import Matrix, ordered

_CLOSE_KIN = 0.2
_EXCESS = re.compile(r"\b(?:hyper|tachy)-?(\w+)|\b(\w+?)(?:cytosis|cytha?emi| excess| overload)")
_LACK = re.compile(r"\b(?:hypo|brady)-?(\w+)|\b(\w+?)(?:cytopeni| deficiency| insufficiency)")
_ENDING = re.compile(r"(?:a?emi[ac]s?|ism|ion|ive|ia|ic)$")
# An organ's size or place, an allergy, and a lost enzyme are no levels that drugs move both ways.
_NO_LEVEL = re.compile(r"plast?|(troph|thalam|pharyn|sensitiv)\w*|\w*ases?|\w{,2}")


@lru_cache(4096)
def in_name(name: str) -> Mapping[str, int]:
    """1 for each stem that a name says there is too much of, and -1 for too little."""
    found = (
        (_ENDING.sub("", "".join(groups)), sign)
        for pattern, sign in ((_EXCESS, 1), (_LACK, -1))
        for groups in pattern.findall(name.casefold())
    )
    return _agreed({(stem, sign) for stem, sign in found if not _NO_LEVEL.fullmatch(stem)})


def imbalances(subgraph: Neighbourhoods, disease: str) -> dict[str, int]:
    """The same for a disease. Its synonyms and ancestors add what its own name doesn't say."""
    above = lineage(disease, subgraph.parents, NAMED_LEVELS)
    names = [*subgraph.synonyms.get(disease, ()), *(subgraph.names.get(iri, "") for iri in above)]
    inherited = _agreed({item for name in names for item in in_name(name).items()})
    return {**inherited, **in_name(subgraph.names.get(disease, ""))}


def kinship(ours: Matrix, theirs: Matrix, likeness: Matrix) -> Matrix:
    """The likeness of diseases with the same imbalance, and its negative for opposite ones.

    ``ours`` and ``theirs`` have the signs of the stems. One imbalance brings others, which a
    disease takes from its closest kin: too much of a hormone, say, and so too little sugar.
    """
    lenders = (ours @ theirs.T).sign() * likeness >= _CLOSE_KIN
    signs = (2 * ours + (lenders @ theirs).sign()).sign()
    return ordered((signs @ theirs.T).sign() * likeness)


def _agreed(signs: set[tuple[str, int]]) -> dict[str, int]:
    return {stem: sign for stem, sign in signs if (stem, -sign) not in signs}
