"""What the names of diseases say: when two are the same, their initials, and their parents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from kgsparql.sources.facts import PARENT, SYNONYM, Fact

MIN_INITIALS = 5

# What follows one of these only narrows the name before it.
_TAIL = re.compile(
    r" (?:due to|caused by|associated with|secondary to|with|without|in|of|stage"
    r"|characterized by|following|recurrent|metastatic|refractory|locali[sz]ed|disseminated"
    r"|acute$|chronic$)\b"
)
# With one of these before it, a name is no longer what the phrase is about.
_NOT_A_QUALIFIER = re.compile(
    r"\b(?:non|no|not|pseudo|anti|pre|post|para|and|or|of|for|to|by|from|with|without|in|after"
    r"|secondary malignant|suspected|prevention|prophylaxis|risk)\b"
)
# One plain word is too loose a parent: heat stroke is no stroke.
_TERM_OF_ART = re.compile(
    r".* .*|\w{3,}(?:itis|oma|ia|sis)|abscess|constipation|epilepsy|headache|hypertension"
    r"|infection|migraine|pain|poisoning|pruritus|syphilis"
)


@cache
def name_key(name: str) -> str:
    """A name without what vocabularies vary: case, "Kidney, Polycystic", 's, NOS and the like."""
    name = re.sub(
        r"['’]s\b|\((?:disorder|finding|disease|phenotype)\)|,? nos$| gene$", "", name.lower()
    )
    words = re.findall(r"\w+|\+|-(?!\w)", " ".join(reversed(name.split(", "))))
    key = " ".join(words).replace("aemi", "emi").replace("tumour", "tumor")
    return key.replace("infections", "infection")


def initials(labels: Mapping[str, str], names: Iterable[str]) -> Iterator[Fact]:
    """The initials of long labels as synonyms, unless one of ``names`` has them as a word."""
    words = {word for name in set(names) for word in re.findall(r"\w+", name.lower())}
    for iri, label in labels.items():
        letters = "".join(word[0] for word in label.lower().split())
        plain = re.fullmatch(r"[a-z]{3,}( [a-z]{3,})*", label.lower())
        if plain and len(letters) >= MIN_INITIALS and letters not in words:
            yield iri, SYNONYM, letters.upper()


def parents(
    orphans: Mapping[str, str],
    names: Iterable[tuple[str, str]],
    synonyms: Iterable[tuple[str, str]],
) -> Iterator[Fact]:
    """Put "bacterial keratitis" under "keratitis": the longest name that it qualifies.

    ``names`` and ``synonyms`` pair each disease that has a place in the hierarchy with a text.
    """
    # Two concepts with one name are the same disease, but two with one synonym need not be.
    bearers = {key: iris for key, iris in by_key(synonyms).items() if len(iris) == 1}
    bearers |= by_key(names)
    for iri, name in orphans.items():
        key = name_key(name)
        cores = [key, *sorted(_cores(key), key=len, reverse=True)]
        found = next((bearers[core] for core in cores if core in bearers), ())
        yield from ((iri, PARENT, parent) for parent in found)


def by_key(names: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The concepts that bear each name, in the order given."""
    bearers: dict[str, dict[str, None]] = defaultdict(dict)
    for iri, name in names:
        bearers[name_key(name)].setdefault(iri)
    return {key: list(iris) for key, iris in bearers.items()}


def is_abbreviation(name: str) -> bool:
    """Whether a synonym is so short that it may stand for anything."""
    return len(name) <= 6 and " " not in name


def _cores(key: str) -> Iterator[str]:
    for end in (len(key), *(tail.start() for tail in _TAIL.finditer(key))):
        words = key[:end].split()
        for start in range(len(words)):
            if _NOT_A_QUALIFIER.search(" ".join(words[:start])):
                break
            if _TERM_OF_ART.fullmatch(core := " ".join(words[start:])):
                yield core
