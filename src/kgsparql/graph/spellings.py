"""One identifier has many IRIs. Joined members share the first, and are asked in their own."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import compress

from kgsparql.concepts.identifiers import Identifier, parse
from kgsparql.graph.member import Member

# An endpoint with more triples is not read through to learn its namespaces.
MOST_SCANNED_TRIPLES = 10_000_000
MOST_STEMS = 2000
# For more codes of one prefix than this, all that a member has are read instead.
MOST_SEARCHED = 100

# All OBO ontologies share one folder, so their stems take in the prefix as well.
_CODE = re.compile(r"^(.*/obo/[A-Za-z]+_)[^/#]*$|[^/#]+$")


@lru_cache(maxsize=400_000)
def canonical(iri: str) -> str:
    """The IRI that kgsparql writes for the same identifier, or else the IRI itself."""
    identifier = parse(iri)
    return identifier.iri if identifier and iri in identifier.iris else iri


def stem(iri: str) -> str:
    """An IRI less its code, as the query ``stems`` cuts it."""
    return _CODE.sub(r"\1", iri, count=1)


def held_stems(member: Member) -> frozenset[str] | None:
    """The stems of all the member's IRIs, or None where they are unknown."""
    if member.part.namespaces:
        return frozenset(map(stem, member.part.namespaces))
    if not _can_scan(member):
        return None
    stems = frozenset(member.select("stems", most=MOST_STEMS)["stem"])
    # A server that cuts IRIs in its own way must not make its concepts look absent.
    is_sound = stems.issuperset(map(stem, member.select("triple-sample")["subject"]))
    return stems if is_sound and len(stems) < MOST_STEMS else None


def givers(member: Member, query: str, prop: str, codes: Collection[str]) -> dict[str, set[str]]:
    """The concepts to which a property gives each CURIE or IRI, as ``query`` would find them."""
    if not codes or not _can_scan(member):
        return member.values(query, codes, prop)
    stems = set(member.select("code-stems", property=prop, most=MOST_STEMS)["stem"])
    by_stem: dict[str, set[str]] = defaultdict(set)
    for code in codes:
        by_stem[code[: max(map(code.rfind, "/#:")) + 1]].add(code)
    found: dict[str, set[str]] = defaultdict(set)
    for start, some in by_stem.items():
        if start in stems and len(some) > MOST_SEARCHED:
            rows = member.select("codes", property=prop, stem=start)
            for code, concept in zip(rows["code"].tolist(), rows["concept"].tolist(), strict=True):
                if code in some:
                    found[code].add(concept)
        elif start in stems or len(stems) >= MOST_STEMS:
            found.update(member.values(query, some, prop))
    return found


def spell(iris: Iterable[str], stems: frozenset[str] | None) -> set[str]:
    """Every IRI under which a member with these stems may hold one of the concepts."""
    return {spelling for iri in iris for spelling in _spell(iri, stems)}


@lru_cache(maxsize=400_000)
def _spell(iri: str, stems: frozenset[str] | None) -> tuple[str, ...]:
    identifier = parse(iri)
    spellings = identifier.iris if identifier else []
    if identifier is None or iri not in spellings:
        return (iri,) if _may_hold(iri, stems) else ()
    return tuple(compress(spellings, _held_spellings(identifier.prefix, stems)))


@lru_cache(maxsize=4096)
def _held_spellings(prefix: str, stems: frozenset[str] | None) -> list[bool]:
    """A spelling's stem is the same for every code of a prefix."""
    return [_may_hold(iri, stems) for iri in Identifier(prefix, "1").iris]


def _may_hold(iri: str, stems: frozenset[str] | None) -> bool:
    return stems is None or stem(iri) in stems or _folder(iri) in stems


def _folder(iri: str) -> str:
    return iri[: max(iri.rfind("/"), iri.rfind("#")) + 1]


def _can_scan(member: Member) -> bool:
    if not member.host:
        return True
    return member.profile.scan_names and member.select("beyond", skip=MOST_SCANNED_TRIPLES).empty
