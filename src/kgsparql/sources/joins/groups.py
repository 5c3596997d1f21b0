"""Groups of concepts that are one, and what keeps two groups apart."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.vocabulary import BASE
from kgsparql.sources.joins.holdings import FETCHED, Holdings, vocabulary
from kgsparql.sources.kinds import Kind

Pair = tuple[str, str]

MAX_MEMBERS = 100  # well within what a lens follows
# As ``Concepts.numbers`` writes it: the number, perhaps its scope, perhaps its type.
NUMBER = re.compile(r"(local:\d+(?:@[^/]*)?)(?:/[A-Za-z].*)?")
_LEADING = ("DRUGBANK", "UMLS", "NCBIGene", "MONDO")


@dataclass(eq=False)
class Group:
    """``vocabularies`` are those in which it has its term, and so can have no other."""

    members: list[str]
    kind: Kind | None
    vocabularies: set[str]
    holders: int
    namers: int
    identified: bool

    def same_kind(self, other: "Group") -> bool:
        """Whether nothing says that they are different things, or that ``fetch`` found so."""
        if self.kind and other.kind and self.kind != other.kind:
            return False
        size = len(self.members) + len(other.members)
        return size <= MAX_MEMBERS and not self.namers & other.namers & FETCHED

    def fits(self, other: "Group") -> bool:
        """Whether they could be one concept."""
        if not self.same_kind(other) or not self.vocabularies.isdisjoint(other.vocabularies):
            return False
        # A source may describe one disease in two vocabularies. Two drugs it means as two.
        strict = "drug" in (self.kind, other.kind) or not (self.identified or other.identified)
        return not (strict and self.namers & other.namers)

    def rivals(self, other: "Group") -> bool:
        """Whether a third concept that points to both leaves open which it means."""
        two_drugs = self.kind == other.kind == "drug" and bool(self.namers and other.namers)
        return two_drugs or not self.fits(other)


class Groups:
    """Concepts, each on its own until it is joined."""

    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self._groups: dict[str, Group] = {}
        self._links: dict[str, set[str]] = defaultdict(set)
        self.obsolete: set[str] = set()
        self.doubts: dict[str, set[str]] = {}
        """The concepts that several others fit equally well, with those."""

    def of(self, iri: str) -> Group:
        if iri not in self._groups:
            kind, namers = self._holdings.kind(iri), self._holdings.namers.get(iri, 0)
            prefix = vocabulary(iri)
            claims = {prefix} if prefix and (namers or kind == "drug") else set()
            holders = self._holdings.holders.get(iri, 0)
            self._groups[iri] = Group([iri], kind, claims, holders, namers, bool(prefix))
        return self._groups[iri]

    def holders(self, iri: str) -> int:
        """The sources that hold a concept under any of its spellings."""
        return self._groups[iri].holders if iri in self._groups else self._holdings.holders[iri]

    def namers(self, iri: str) -> int:
        """The sources that give a concept a label under any of its spellings."""
        group = self._groups.get(iri)
        return group.namers if group else self._holdings.namers.get(iri, 0)

    def is_bare_number(self, iri: str) -> bool:
        """Whether the concept is a number from a table, and no more."""
        return (
            iri.startswith(BASE) and bool(NUMBER.fullmatch(compact(iri))) and not self.namers(iri)
        )

    def join(self, one: str, other: str, *, link: bool = True) -> None:
        """Make two concepts one. Without ``link``, the graph says so itself."""
        kept, gone = self.of(one), self.of(other)
        if link:
            self._links[one].add(other)
            self._links[other].add(one)
        if kept is gone:
            return
        kept.members += gone.members
        kept.kind = kept.kind or gone.kind
        kept.vocabularies |= gone.vocabularies
        kept.holders |= gone.holders
        kept.namers |= gone.namers
        kept.identified |= gone.identified
        self._groups |= dict.fromkeys(gone.members, kept)

    def join_all(self, pairs: Iterable[Pair], allowed: Callable[[Group, Group], bool]) -> None:
        """Join each pair that is allowed, whatever else its concepts point to."""
        for one, other in sorted(set(pairs)):
            if self.of(one) is not self.of(other) and allowed(self.of(one), self.of(other)):
                self.join(one, other)

    def join_clear(self, pairs: Iterable[Pair], *, link: bool = True) -> None:
        """Join each pair that fits, unless one of its concepts also points to the other's rival."""
        partners: dict[Group, dict[Group, Pair]] = defaultdict(dict)
        for one, other in sorted(set(pairs)):
            first, second = self.of(one), self.of(other)
            if first is not second and first.fits(second):
                partners[first][second], partners[second][first] = (one, other), (other, one)
        unclear: set[Pair] = set()
        for found in partners.values():
            for group, (one, other) in found.items():
                others = (rival for rival in found if rival is not group)
                if len(found) > MAX_MEMBERS or any(map(group.rivals, others)):
                    unclear |= {(one, other), (other, one)}
                    self.doubts.setdefault(one, set()).add(other)
        for one, other in sorted({p for found in partners.values() for p in found.values()}):
            first, second = self.of(one), self.of(other)
            if (one, other) not in unclear and first is not second and first.fits(second):
                self.join(one, other, link=link)

    def heads(self) -> dict[str, str]:
        """For each concept that was linked, the one that stands for it."""
        heads: dict[str, str] = {}
        for start in self._links:
            if start not in heads:
                linked = edge = {start}
                while edge := {other for iri in edge for other in self._links[iri]} - linked:
                    linked = linked | edge
                heads |= dict.fromkeys(linked, min(linked, key=self._precedence))
        return {alias: head for alias, head in heads.items() if alias != head}

    def _precedence(self, iri: str) -> tuple[object, ...]:
        namers, prefix = self._holdings.namers.get(iri, 0), vocabulary(iri)
        place = (*_LEADING, prefix).index(prefix)
        return iri in self.obsolete, not namers & FETCHED, not prefix, not namers, place, iri
