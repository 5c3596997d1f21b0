"""A lens: groups of concepts that count as one."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from kgsparql.concepts.identifiers import compact, local_name, parse
from kgsparql.concepts.kinds import drug_or_gene
from kgsparql.errors import InputError
from kgsparql.progress import log

MAX_GROUP = 200
STANDARD_PREFIXES = ("DRUGBANK", "UMLS")
_PREFERRED_PREFIXES = ("NCBIGene", "MONDO")
# Only an ATC code of seven characters names one drug.
_DRUG_CLASS = re.compile(r"\bATC[/:_#][A-Z](\d\d[A-Z]{0,2})?$", re.IGNORECASE)

# Gives some concepts, or some names, for each of these concepts.
Find = Callable[[Collection[str]], Mapping[str, Collection[str]]]

# The members of each group, by its head.
Groups = Mapping[str, tuple[str, ...]]

_Links = dict[str, set[str]]


def _nothing(_: Collection[str]) -> dict[str, set[str]]:
    return {}


@dataclass(frozen=True)
class Mappings:
    """What a graph says about sameness.

    ``same`` gives links in both directions. ``joined`` gives the concept that loading joined an
    alias to, which was checked then. ``types`` gives type names, to check the other links by.
    """

    same: Find = _nothing
    joined: Find = _nothing
    types: Find = _nothing


class Lens:
    """Follows links to their end, so a group is the same whichever member is met first.

    ``pairs`` are the user's own links, which always hold. The graph's never make one concept of
    two drugs, or of a drug and a gene or protein. Threads may share a lens: a group is kept only
    once it is whole.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]], mappings: Mappings) -> None:
        self._mappings = mappings
        self._own: _Links = defaultdict(set)
        self._aliases: set[str] = set()
        self._explored: set[str] = set()
        self._groups: dict[str, tuple[str, ...]] = {}
        self._has_warned = False
        for alias, concept in pairs:
            self._aliases.add(alias)
            _link(self._own, alias, [concept])

    @property
    def seen(self) -> set[str]:
        """Every concept that the lens has been asked about, and the rest of their groups."""
        return set(self._explored)

    def heads(self, concepts: Iterable[str]) -> dict[str, str]:
        """The concept that stands for each of these, for those that are in a group."""
        asked = set(concepts)
        if new := {concept for concept in asked if concept not in self._explored}:
            self._explore(new)
        return {c: self._groups[c][0] for c in asked if c in self._groups}

    def groups(self, heads: Iterable[str]) -> Groups:
        """The members of each of these concepts' groups, the head first."""
        asked = set(heads)
        self.heads(asked)
        return {head: self._groups.get(head, (head,)) for head in asked}

    def _explore(self, concepts: set[str]) -> None:
        links: _Links = defaultdict(set)
        seen = frontier = concepts
        while frontier:
            found = self._mappings.same(frontier)
            for concept in frontier:
                _link(links, concept, [*found.get(concept, ()), *self._own.get(concept, ())])
            # Looking at each step stops a runaway chain before it is followed to its end.
            for group in _components(links, frontier & links.keys()):
                if len(group) > MAX_GROUP:
                    raise InputError(_refusal(links, group))
            frontier = links.keys() - seen
            seen = seen | frontier
        if links:
            self._groups.update(self._grouped(dict(links)))
        self._explored.update(seen)

    def _grouped(self, links: _Links) -> dict[str, tuple[str, ...]]:
        joined, types = self._mappings.joined(links.keys()), self._mappings.types(links.keys())
        sure: _Links = defaultdict(set)
        for iri in links:
            _link(sure, iri, links[iri] & {*joined.get(iri, ()), *self._own.get(iri, ())})
        kinds = {iri: drug_or_gene(iri, types.get(iri, ())) for iri in links}
        kinds |= {iri: "class" for iri in links if _DRUG_CLASS.search(iri)}

        def precedence(iri: str) -> tuple[bool, int, bool, int, str]:
            prefix = identifier.prefix if (identifier := parse(iri)) else ""
            later = {**dict.fromkeys(_PREFERRED_PREFIXES, 0), "": 2, "local": 3}.get(prefix, 1)
            standard = (*STANDARD_PREFIXES, prefix).index(prefix)
            return iri in joined, standard, iri in self._aliases, later, iri

        groups = {}
        for whole in _components(links, links):
            parts = list(_sound_parts(whole, links, sure, kinds))
            if len(parts) > 1 and not self._has_warned:
                self._has_warned = True
                heads = sorted(compact(min(part, key=precedence)) for part in parts)
                log.warning(
                    "The graph's mappings would merge different drugs, or a drug and a protein, "
                    "such as %s. All such are kept apart.",
                    " and ".join(heads[:3]),
                )
            for part in (part for part in parts if len(part) > 1):
                groups.update(dict.fromkeys(part, tuple(sorted(part, key=precedence))))
        return groups


def _link(links: _Links, concept: str, others: Iterable[str]) -> None:
    for other in others:
        if other != concept:
            links[concept].add(other)
            links[other].add(concept)


def _components(links: _Links, starts: Iterable[str]) -> Iterator[set[str]]:
    waiting = set(starts)
    while waiting:
        group = edge = {waiting.pop()}
        while edge := {other for concept in edge for other in links.get(concept, ())} - group:
            group |= edge
        waiting -= group
        yield group


def _sound_parts(
    group: set[str], links: _Links, sure: _Links, kinds: Mapping[str, str]
) -> Iterator[set[str]]:
    """Cut a group between its rivals. Every other concept stays with the nearest, if one is."""
    rivals = _rivals(group, links, sure, kinds)
    if len(rivals) < 2:
        yield group
        return
    side: dict[str, int] = {}
    reached = {iri: {number} for number, rival in enumerate(rivals) for iri in rival}
    while reached:
        for unit in _components(sure, reached):
            claims = set().union(*(reached.get(iri, ()) for iri in unit))
            side |= dict.fromkeys(unit, min(claims) if len(claims) == 1 else -1)
        reached = defaultdict(set)
        for iri, number in side.items():
            for other in (links[iri] & group) - side.keys():
                reached[other].add(number)
    kept = {iri: {o for o in links[iri] & group if side[o] == side[iri]} for iri in group}
    for part in _components(kept, group):
        yield from _sound_parts(part, links, sure, kinds) if part != group else [part]


def _rivals(
    group: set[str], links: _Links, sure: _Links, kinds: Mapping[str, str]
) -> list[set[str]]:
    """Sets of concepts that may not be one: drugs and others, or two drugs of one register."""
    drugs = {iri for iri in group if kinds[iri] == "drug"}
    if not drugs:
        return []
    others = {iri for iri in group - drugs if kinds[iri]} - set().union(*_components(sure, drugs))
    if others:
        return [drugs, others]
    registers: _Links = defaultdict(set)
    for iri in drugs:
        identifier = parse(iri)
        registers[identifier.prefix if identifier else iri.removesuffix(local_name(iri))].add(iri)
    # Other registers give salts and brands codes of their own, which one DrugBank code unites.
    for register in ["DRUGBANK"] if "DRUGBANK" in registers else sorted(registers):
        own = registers[register]
        direct = {iri: set(sure.get(iri, ())) for iri in group}
        for iri in own:
            direct[iri] |= links[iri] & own | {o for o in own if compact(o) == compact(iri)}
        if len(found := list(_components(direct, own))) > 1:
            return found
    return []


def _refusal(links: _Links, group: set[str]) -> str:
    culprit = max(sorted(group), key=lambda concept: len(links[concept]))
    examples = ", ".join(compact(iri) for iri in sorted(links[culprit])[:3])
    return (
        f"Mappings chain over {MAX_GROUP} concepts into one, which can't be right. The most "
        f"linked is {compact(culprit)}, mapped to {len(links[culprit])} others such as "
        f"{examples}. Remove its mappings from the lens or the graph, or ignore the graph's "
        "with `same = []` in a profile."
    )
