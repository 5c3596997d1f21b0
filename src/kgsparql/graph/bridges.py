"""Where one member names another's concept by a code, as Mondo gives a disease's CUI.

A code joins two concepts only if just one concept of the member gives it, and the member has no
concept of its own for it. A cross-reference is looser than an identifier: it must also lead to
another member's concept, and to only one under its prefix.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from kgsparql.concepts.identifiers import Identifier, parse
from kgsparql.concepts.vocabulary import SKOS
from kgsparql.graph import spellings
from kgsparql.graph.member import Member
from kgsparql.graph.runner import T

if TYPE_CHECKING:
    from kgsparql.graph.federation import Federation

Links = dict[str, set[str]]
# A concept, and a code that it gives.
Pairs = set[tuple[str, str]]


def bridged(graph: "Federation", concepts: Collection[str]) -> Links:
    """The concepts that a code joins to each of these, whichever of the two gives the code."""
    sides = {member: _Side(graph, member) for member in graph.members}
    asked = set(concepts)
    if not any(graph.each(lambda m: sides[m].identifiers() or sides[m].cross_references())):
        return {}

    def each(ask: Callable[[_Side], T]) -> dict[_Side, T]:
        return dict(zip(sides.values(), graph.each(lambda m: ask(sides[m])), strict=True))

    # Each member's namespaces are learnt in its own turn, before the others want them.
    graph.each(graph.stems)
    # Asking whether a member has a concept costs the most, so it is left to the last.
    citing = each(lambda side: side.givers(asked, side.foreign(asked)))
    ends = asked.union(*(iris for links in citing.values() for iris in links.values()))
    identified = each(lambda side: side.codes(ends, side.identifiers()))
    cited = each(lambda side: side.codes(ends, side.cross_references()))
    wanted = {side: side.foreign(_codes(cited[side])) for side in cited}
    held = each(lambda side: side.holds(_of_others(wanted, side)))

    def pairs(side: _Side) -> Pairs:
        elsewhere = wanted[side] & _of_others(held, side)
        codes = _codes(identified[side])
        own = side.holds(codes | elsewhere)
        reaching = {(i, code) for i, code in cited[side] if code in elsewhere and code not in own}
        uses = Counter((iri, _prefix(code)) for iri, code in reaching)
        single = {(iri, code) for iri, code in reaching if uses[iri, _prefix(code)] == 1}
        givers = side.givers(codes - own, _codes(single))
        return {(iri, code) for iri, code in identified[side] | single if givers.get(code) == {iri}}

    links: Links = defaultdict(set)
    for iri, code in set().union(*each(pairs).values()):
        links[iri].add(code)
        links[code].add(iri)
    return {iri: links[iri] for iri in asked & links.keys()}


def _codes(pairs: Pairs) -> set[str]:
    return {code for _, code in pairs}


def _of_others(sets: Mapping["_Side", set[str]], side: "_Side") -> set[str]:
    return set().union(*(sets[other] for other in sets if other is not side))


def _prefix(code: str) -> str:
    return (parse(code) or Identifier("", code)).prefix


class _Side:
    """One member's codes. Concepts and codes alike are the IRIs that all members share."""

    def __init__(self, graph: "Federation", member: Member) -> None:
        self._graph, self._member = graph, member

    def _used(self, props: Iterable[str]) -> list[str]:
        # A close match is by its own account another concept.
        wanted = (prop for prop in props if prop != SKOS + "closeMatch")
        return [prop for prop in wanted if self._member.may_answer("values", prop)]

    def identifiers(self) -> list[str]:
        return self._used(self._member.profile.identifiers)

    def cross_references(self) -> list[str]:
        return self._used(self._member.profile.cross_references)

    def foreign(self, concepts: set[str]) -> set[str]:
        """Those of the concepts whose namespace another member has."""
        others = [member for member in self._graph.members if member is not self._member]
        stems = [self._graph.stems(member) for member in others]
        return {iri for iri in concepts if any(spellings.spell([iri], own) for own in stems)}

    def holds(self, concepts: set[str]) -> set[str]:
        """Those of the concepts that the member says something about."""
        member, own = self._member, self._graph.spell(self._member, concepts)
        found = set(member.values("literals", own, *member.profile.labels))
        if own - found:
            found.update(member.select_each("present", own - found)["concept"])
        return set(map(spellings.canonical, found))

    def codes(self, concepts: set[str], props: list[str]) -> Pairs:
        """Each concept beside the codes that these properties give it."""
        prefixes = self._member.profile.identifiers
        own = self._graph.spell(self._member, concepts) if props else ()
        return {
            (spellings.canonical(iri), code.iri)
            for prop in props
            for iri, texts in self._member.values("values", own, prop).items()
            for text in texts
            if (code := parse(text) or parse(f"{prefixes.get(prop, '')}:{text}"))
        }

    def givers(self, identifiers: set[str], references: set[str]) -> Links:
        """The concepts that give each code, as an identifier or as a cross-reference."""
        profile, found = self._member.profile, defaultdict[str, set[str]](set)

        def ask(query: str, prop: str, code_of: dict[str, str]) -> None:
            for key, iris in spellings.givers(self._member, query, prop, code_of).items():
                found[code_of[key]].update(map(spellings.canonical, iris))

        for prop in self.identifiers():
            prefix = _prefix(f"{profile.identifiers[prop]}:1")
            codes = [code for code in _parsed(identifiers) if code.prefix == prefix]
            texts = {t: c.iri for c in codes for t in (c.code, str(c), "_".join(c))}
            ask("concepts-by-text", prop, texts)
        for prop in self.cross_references():
            codes = _parsed(references)
            ask("concepts-by-text", prop, {text: c.iri for c in codes for text in c.curies})
            ask("referrers", prop, {iri: c.iri for c in codes for iri in c.iris})
        return found


def _parsed(iris: Iterable[str]) -> list[Identifier]:
    return [code for iri in iris if (code := parse(iri))]
