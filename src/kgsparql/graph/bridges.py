"""Where one member names another's concept by a code, as Mondo gives a disease's CUI.

A code joins two concepts only if just one concept of the member gives it, and the member has no
concept of its own for it. A cross-reference is looser than an identifier: it must also lead to
another member's concept, and to only one under its prefix.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from kgsparql.concepts.identifiers import Identifier, parse
from kgsparql.concepts.vocabulary import SKOS
from kgsparql.graph import spellings
from kgsparql.graph.member import Member

if TYPE_CHECKING:
    from kgsparql.graph.federation import Federation

Links = dict[str, set[str]]


def bridged(graph: "Federation", concepts: Collection[str]) -> Links:
    """The concepts that a code joins to each of these, whichever of the two gives the code."""
    sides = {member: _Side(graph, member) for member in graph.members}
    asked = set(concepts)
    if not any(graph.each(lambda member: sides[member].has_codes())):
        return {}

    def givers(codes: set[str]) -> tuple[dict[Member, Links], dict[Member, set[str]]]:
        held = dict(zip(sides, graph.each(lambda m: sides[m].holds(codes)), strict=True))
        anywhere = set().union(*held.values())
        found = graph.each(lambda m: sides[m].givers(codes - held[m], anywhere - held[m]))
        others = {member: anywhere - held[member] for member in sides}
        return dict(zip(sides, found, strict=True)), others

    found, _ = givers({iri for iri in asked if parse(iri)})
    ends = asked.union(*(iris for links in found.values() for iris in links.values()))
    given = dict(zip(sides, graph.each(lambda member: sides[member].codes(ends)), strict=True))
    found, others = givers({c for pair in given.values() for part in pair for _, c in part})
    links: Links = defaultdict(set)
    for member, (identifiers, references) in given.items():
        reaching = {(iri, code) for iri, code in references if code in others[member]}
        uses = Counter((iri, _prefix(code)) for iri, code in reaching)
        for iri, code in identifiers | {p for p in reaching if uses[p[0], _prefix(p[1])] == 1}:
            if found[member].get(code) == {iri}:
                links[iri].add(code)
                links[code].add(iri)
    return {iri: links[iri] for iri in asked & links.keys()}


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

    def has_codes(self) -> bool:
        profile = self._member.profile
        return bool(self._used([*profile.identifiers, *profile.cross_references]))

    def holds(self, concepts: set[str]) -> set[str]:
        """Those of the concepts that the member says something about."""
        rows = self._member.select_each("present", self._graph.spell(self._member, concepts))
        return set(map(spellings.canonical, rows["concept"]))

    def codes(self, concepts: set[str]) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
        """Each concept beside its identifiers, and beside its cross-references."""
        profile, own = self._member.profile, self._graph.spell(self._member, concepts)

        def pairs(props: Iterable[str]) -> set[tuple[str, str]]:
            return {
                (spellings.canonical(iri), code.iri)
                for prop in self._used(props)
                for iri, texts in self._member.values("values", own, prop).items()
                for text in texts
                if (code := parse(text) or parse(f"{profile.identifiers.get(prop, '')}:{text}"))
            }

        return pairs(profile.identifiers), pairs(profile.cross_references)

    def givers(self, identifiers: set[str], references: set[str]) -> Links:
        """The concepts that give each code, as an identifier or as a cross-reference."""
        profile, found = self._member.profile, defaultdict[str, set[str]](set)

        def ask(query: str, prop: str, code_of: dict[str, str]) -> None:
            keys = spellings.held_codes(self._member, prop, code_of) if code_of else ()
            for key, iris in self._member.values(query, keys, prop).items():
                found[code_of[key]].update(map(spellings.canonical, iris))

        for prop in self._used(profile.identifiers):
            prefix = _prefix(f"{profile.identifiers[prop]}:1")
            codes = [code for code in _parsed(identifiers) if code.prefix == prefix]
            texts = {t: c.iri for c in codes for t in (c.code, str(c), "_".join(c))}
            ask("concepts-by-text", prop, texts)
        for prop in self._used(profile.cross_references):
            codes = _parsed(references)
            ask("concepts-by-text", prop, {text: c.iri for c in codes for text in c.curies})
            ask("referrers", prop, {iri: c.iri for c in codes for iri in c.iris})
        return found


def _parsed(iris: Iterable[str]) -> list[Identifier]:
    return [code for iri in iris if (code := parse(iri))]
