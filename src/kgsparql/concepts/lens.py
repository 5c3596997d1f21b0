"""A lens: groups of concepts that count as one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from kgsparql.concepts.identifiers import compact, parse
from kgsparql.errors import InputError

MAX_GROUP = 200
STANDARD_PREFIXES = ("DRUGBANK", "UMLS")

# Gives the concepts declared the same as each of these.
FindSame = Callable[[Collection[str]], Mapping[str, Collection[str]]]

# The members of each group, by its head.
Groups = Mapping[str, tuple[str, ...]]


class Lens:
    """Follows links to their end, so a group is the same whichever member is met first.

    ``pairs`` are the user's own links, and ``links`` finds the graph's.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]], links: FindSame) -> None:
        self._find_links = links
        self._links: dict[str, set[str]] = defaultdict(set)
        self._aliases: set[str] = set()
        self._explored: set[str] = set()
        self._groups: dict[str, tuple[str, ...]] = {}
        for alias, concept in pairs:
            self._aliases.add(alias)
            self._link(alias, concept)

    def heads(self, concepts: Iterable[str]) -> dict[str, str]:
        """The concept that stands for each of these, for those that are in a group."""
        asked = set(concepts)
        frontier = asked - self._explored
        while frontier:
            for concept, others in self._find_links(frontier).items():
                for other in others:
                    self._link(concept, other)
            linked = frontier & self._links.keys()
            # Grouping at each step stops a runaway chain before it is followed to its end.
            self._regroup(linked)
            self._explored |= frontier
            frontier = {other for c in linked for other in self._links[c]} - self._explored
        return {concept: self._groups[concept][0] for concept in asked & self._groups.keys()}

    def groups(self, heads: Iterable[str]) -> Groups:
        """The members of each of these concepts' groups, the head first."""
        asked = set(heads)
        self.heads(asked)
        return {head: self._groups.get(head, (head,)) for head in asked}

    def _link(self, one: str, other: str) -> None:
        if one != other:
            self._links[one].add(other)
            self._links[other].add(one)

    def _regroup(self, concepts: set[str]) -> None:
        waiting = set(concepts)
        while waiting:
            group = edge = {waiting.pop()}
            while edge := {other for concept in edge for other in self._links[concept]} - group:
                group |= edge
            if len(group) > MAX_GROUP:
                raise InputError(self._refusal(group))
            self._groups |= dict.fromkeys(group, tuple(sorted(group, key=self._precedence)))
            waiting -= group

    def _precedence(self, iri: str) -> tuple[int, bool, bool, str]:
        identifier = parse(iri)
        order = (*STANDARD_PREFIXES, identifier.prefix if identifier else "")
        return order.index(order[-1]), iri in self._aliases, identifier is None, iri

    def _refusal(self, group: set[str]) -> str:
        culprit = max(sorted(group), key=lambda concept: len(self._links[concept]))
        examples = ", ".join(compact(iri) for iri in sorted(self._links[culprit])[:3])
        return (
            f"Mappings chain over {MAX_GROUP} concepts into one, which can't be right. The most "
            f"linked is {compact(culprit)}, mapped to {len(self._links[culprit])} others such as "
            f"{examples}. Remove its mappings from the lens or the graph, or ignore the graph's "
            "with `same = []` in a profile."
        )
