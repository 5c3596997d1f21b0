"""One identifier has many IRIs. Joined members share the first, and are asked in their own."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kgsparql.concepts.identifiers import parse
from kgsparql.graph.member import Member

# An endpoint with more triples is not read through to learn its namespaces.
MOST_SCANNED_TRIPLES = 10_000_000
MOST_STEMS = 2000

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


def held_codes(member: Member, prop: str, texts: Iterable[str]) -> set[str]:
    """Those of these CURIEs or IRIs that begin as some value of the property does."""
    if not _can_scan(member):
        return set(texts)
    rows = member.select("code-stems", property=prop, most=MOST_STEMS)
    stems = set(rows["stem"])
    if len(rows) >= MOST_STEMS:
        return set(texts)
    return {text for text in texts if re.sub(r"[^/#:]+$", "", text) in stems}


def spell(iris: Iterable[str], stems: frozenset[str] | None) -> set[str]:
    """Every IRI under which a member with these stems may hold one of the concepts."""
    return {spelling for iri in iris for spelling in _spell(iri, stems)}


@lru_cache(maxsize=400_000)
def _spell(iri: str, stems: frozenset[str] | None) -> tuple[str, ...]:
    identifier = parse(iri)
    spellings = identifier.iris if identifier else []
    if iri not in spellings:
        spellings = [iri]
    return tuple(s for s in spellings if stems is None or {stem(s), _folder(s)} & stems)


def _folder(iri: str) -> str:
    return iri[: max(iri.rfind("/"), iri.rfind("#")) + 1]


def _can_scan(member: Member) -> bool:
    if not member.host:
        return True
    return member.profile.scan_names and member.select("beyond", skip=MOST_SCANNED_TRIPLES).empty
