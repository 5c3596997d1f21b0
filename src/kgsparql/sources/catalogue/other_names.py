"""Look diseases up by the looser names that the ontologies give them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kgsparql.sources.catalogue.names import is_abbreviation, name_key

_TELLING = re.compile(
    r"\b(?!syndrome|disease|disorder|deficiency|congenital|familial|hereditary|type|with)\w{4,}"
)
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_TYPE = re.compile(rf"(?: type)? (?:({'|'.join(_ROMAN)})|(\d+))([a-h]?)$")


class OtherNames:
    """The diseases that bear a name. Those with it as a label hide those with it as a synonym."""

    def __init__(self) -> None:
        self._labelled: dict[str, set[str]] = defaultdict(set)
        self._called: dict[str, set[str]] = defaultdict(set)

    def add(
        self, iri: str, labels: Sequence[str], synonyms: Sequence[str], aliases: Sequence[str]
    ) -> None:
        """A few aliases name quite another disease, so one counts only if it is like the label."""
        fitting = [alias for alias in aliases if labels and _resembles(alias, labels[0])]
        for index, names in ((self._labelled, labels), (self._called, [*synonyms, *fitting])):
            for name in names:
                if not is_abbreviation(name):
                    index[_subtype_key(name)].add(iri)

    def bearers(self, name: str) -> set[str]:
        """The diseases added under this name, however a type's number is spelt."""
        key = _subtype_key(name)
        return self._labelled.get(key) or self._called.get(key, set())


def _subtype_key(name: str) -> str:
    """As :func:`name_key`, with a disease's "type IIIC", "type 3C" and "3C" spelt alike."""

    def spelt(found: re.Match[str]) -> str:
        return f" {found[2] or _ROMAN.index(found[1]) + 1}{found[3]}"

    return _TYPE.sub(spelt, name_key(name.replace(", Type ", " Type ")))


def _resembles(alias: str, label: str) -> bool:
    """Whether they share a telling word, and the label is no numbered subtype of the alias."""
    one, other = _subtype_key(alias), _subtype_key(label)
    if re.search(r" \d", other) and not re.search(r"\d", one):
        return False
    stems = [{word[:5] for word in _TELLING.findall(key)} for key in (one, other)]
    return not stems[0].isdisjoint(stems[1])
