"""Find the terms that are one concept.

A term moves to a hub, or to a term of an earlier vocabulary, and never pulls two of those
together. So a loose cross-reference can misplace one term, but can't start a chain.
"""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from kgsparql.concepts.identifiers import parse
from kgsparql.sources.catalogue.names import is_abbreviation, name_key
from kgsparql.sources.catalogue.other_names import OtherNames
from kgsparql.sources.catalogue.verbs import ALIAS, KEY
from kgsparql.sources.facts import NAME, SAME, SYNONYM, XREF, Fact, concept

DISEASES = "Disorders"
_CODE = string.ascii_uppercase + string.digits


def prefix_of(iri: str) -> str:
    """The prefix of a concept's identifier, if it has a known one."""
    return _prefix_of_namespace(iri.rstrip(_CODE))


@cache
def _prefix_of_namespace(namespace: str) -> str:
    identifier = parse(namespace + "0")
    return identifier.prefix if identifier else ""


@dataclass(slots=True)
class _Term:
    labels: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    same: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)


class Twins:
    """Where each term went. Names match only within a semantic group, given by ``groups``."""

    def __init__(
        self,
        facts: Iterable[Fact],
        groups: Mapping[str, str],
        *,
        hubs: Sequence[str],
        twins: Sequence[str],
        signs: Sequence[str],
        diseases: Sequence[str],
    ) -> None:
        self._groups, self._hubs, self._signs = groups, hubs, signs
        self.vocabularies = twins
        self._terms: dict[str, _Term] = defaultdict(_Term)
        self._homes: dict[str, list[str]] = {}
        keys: dict[str, list[str]] = defaultdict(list)
        for subject, verb, value in facts:
            if verb == SAME and subject.startswith(KEY):
                keys[subject].append(value)
            elif verb == NAME:
                self._terms[subject].labels.append(value)
            elif verb == SYNONYM:
                self._terms[subject].synonyms.append(value)
            elif verb == ALIAS and groups.get(subject) == DISEASES:
                self._terms[subject].aliases.append(value)
            elif verb == SAME:
                self._terms[subject].same.append(value)
            elif verb == XREF and prefix_of(subject) in twins:
                self._terms[subject].xrefs.append(concept(value))
        self._terms = dict(self._terms)
        self._named: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._cited: dict[str, dict[str, None]] = defaultdict(dict)
        self._near: dict[str, list[str]] = {}
        self.doubted: set[str] = set()
        """Terms whose name and cross-references point to different hubs. The name won."""
        vocabularies: dict[str, list[str]] = defaultdict(list)
        for iri, term in self._terms.items():
            vocabularies[prefix := prefix_of(iri)].append(iri)
            if prefix in hubs:
                self._index(iri, term.labels, iri)
        others, earlier = OtherNames(), list[str]()
        for prefix in twins:
            vocabulary = vocabularies[prefix]
            for iri in vocabulary:
                self._place(iri, self._terms[iri])
            if prefix in diseases:
                self._add_names(earlier, others)
                earlier = [iri for iri in vocabulary if groups.get(iri) == DISEASES]
                self._join_leftovers(earlier, others)
            self._settle(vocabulary)
        del self._terms, self._named, self._cited  # most of the memory
        for key, terms in keys.items():
            self._homes[key] = list(dict.fromkeys(h for term in terms for h in self.homes(term)))
            self._near[key] = [hub for term in terms for hub in self.near(term)]

    def homes(self, iri: str) -> list[str]:
        """The concepts that take a term's place: one, except for a key."""
        return self._homes.get(iri) or ([] if iri.startswith(KEY) else [iri])

    def near(self, iri: str) -> list[str]:
        """Other hubs that the term stands for. They get what it says, but not its children."""
        return self._near.get(iri, [])

    def _index(self, iri: str, names: Iterable[str], home: str) -> None:
        for name in set(names):
            self._named[self._groups.get(iri, ""), name_key(name)].setdefault(home)

    def _bearers(self, iri: str, names: Iterable[str]) -> list[str]:
        keys = ((self._groups.get(iri, ""), name_key(name)) for name in names)
        return list(dict.fromkeys(home for key in keys for home in self._named.get(key, ())))

    def _settle(self, vocabulary: list[str]) -> None:
        """Let later vocabularies find the terms that have been placed."""
        taken = {self._homes[iri][0] for iri in vocabulary}
        for iri in vocabulary:
            (home,), term = self._homes[iri], self._terms[iri]
            self._near[iri] = [hub for hub in self._near[iri] if hub not in taken]
            self._index(iri, term.labels, home)
            # A term that cites several of one vocabulary's terms is broader than each.
            counts = Counter(map(prefix_of, term.xrefs))
            for other in term.xrefs:
                if counts[prefix_of(other)] == 1 and iri not in self.doubted:
                    self._cited[other].setdefault(home)

    def _join_leftovers(self, diseases: list[str], others: OtherNames) -> None:
        """Left alone, "Sanfilippo Syndrome" would hide the concept that has its genes and trials.

        Ontologies list subtypes among synonyms. So a concept takes no term if the vocabulary
        has another for it, or if two would come.
        """
        taken = {self._homes[iri][0] for iri in diseases}
        comers: dict[str, list[str]] = defaultdict(list)
        for iri in diseases:
            if self._homes[iri] == [iri] and self._terms[iri].labels:
                homes = others.bearers(self._terms[iri].labels[0])
                if len(homes) == 1 and not homes <= taken:
                    comers[min(homes)].append(iri)
        self._homes |= {iris[0]: [home] for home, iris in comers.items() if len(iris) == 1}

    def _add_names(self, diseases: list[str], others: OtherNames) -> None:
        for iri in set(diseases) - self.doubted:
            (home,), term = self._homes[iri], self._terms[iri]
            others.add(home, self._terms.get(home, term).labels, term.synonyms, term.aliases)

    def _place(self, iri: str, term: _Term) -> None:
        group = self._groups.get(iri)
        mapped = [
            other
            for other in sorted(term.xrefs)
            if prefix_of(other) in self._hubs and self._groups.get(other) == group
        ] + list(self._cited.get(iri, ()))
        by_label = self._bearers(iri, term.labels)
        by_synonym = self._bearers(iri, (s for s in term.synonyms if not is_abbreviation(s)))
        if prefix_of(iri) in self._signs:
            by_synonym = [hub for hub in by_synonym if hub in mapped]
        confirmed = [hub for hub in by_label + by_synonym if hub in mapped]
        described = [hub for hub in mapped if hub in self._terms]
        same = [home for other in term.same for home in self.homes(other)]
        choices = [
            *(home for home in same if prefix_of(home) in self._hubs),
            *(hub for hub in by_label if hub in mapped),
            *by_label,
            *confirmed,
            *same,
            *(described if len(described) == 1 else []),
            *(mapped if len(set(mapped)) == 1 else []),
            *(by_synonym if len(by_synonym) == 1 else []),
            iri,
        ]
        self._homes[iri] = choices[:1]
        if described and choices[0] not in (iri, *mapped):
            self.doubted.add(iri)
        namesakes = self._bearers(iri, self._terms.get(choices[0], term).labels)
        loose = [] if prefix_of(iri) in self._signs else [*by_synonym, *described]
        others = dict.fromkeys([*same, *by_label, *namesakes, *loose])
        self._near[iri] = [o for o in others if o != choices[0] and prefix_of(o) in self._hubs]
