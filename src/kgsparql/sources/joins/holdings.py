"""What the sources of a store say about the identity of their concepts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import pyoxigraph as ox

from kgsparql.concepts.identifiers import compact, expand, is_iri, parse
from kgsparql.concepts.names import name_key
from kgsparql.concepts.vocabulary import BASE, SOURCE
from kgsparql.graph.queries import Value, shipped_queries
from kgsparql.graph.source_list import GraphName
from kgsparql.sources.facts import FORMER_ID, OWL, REPLACED_BY, SPELLING, XREF
from kgsparql.sources.kinds import Kind, importers_profile, kind_of_identifier, kind_of_types

FETCHED = 1
"""The bit of all fetched sources. They count as one, since ``fetch`` has joined them."""


def identifier_key(text: str) -> str:
    """One text for an IRI and for every cross-reference that spells it."""
    return str(parse(text) or (text if is_iri(text) else f"local:{text}"))


def key_vocabulary(key: str) -> str:
    """The prefix or namespace of an identifier. A name, or a file's own code, has none."""
    if is_iri(key):
        return key[: max(map(key.rfind, "/#:")) + 1]
    prefix, colon, code = key.removeprefix("local:").partition(":")
    return prefix if colon and not code.startswith(" ") else ""


@lru_cache(1 << 18)
def vocabulary(iri: str) -> str:
    return key_vocabulary(compact(iri))


@dataclass(frozen=True, eq=False)
class Part:
    """One source: its name, and where its statements are."""

    name: str
    store: ox.Store
    graphs: Collection[GraphName]
    fetched: bool
    triples: int


def _rows(part: Part, query: str, **values: Value) -> ox.QuerySolutions:
    text = shipped_queries()[query].bind(**values)
    rows = part.store.query(text, default_graph=list(part.graphs))
    assert isinstance(rows, ox.QuerySolutions)
    return rows


def _concepts_with_edges(part: Part) -> Iterator[str]:
    predicates = (row[0].value for row in _rows(part, "predicates-in-use"))
    edges = list(filter(importers_profile().is_edge, predicates))
    for query in ("subjects-in-use", "objects-in-use"):
        terms = (row[0] for row in _rows(part, query, predicates=edges))
        yield from (term.value for term in terms if isinstance(term, ox.NamedNode))


class Holdings:
    """Each source is one bit, and a set of sources is their sum.

    The fetched sources are large and come with every store, so they are read only as needed.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self._profile = importers_profile()
        self.bits = {p: FETCHED if p.fetched else FETCHED << at for at, p in enumerate(parts, 1)}
        self.everyone = sum(set(self.bits.values()))
        self._loaded = [part for part in parts if not part.fetched]
        self._fetched = [part for part in parts if part.fetched]
        self._stores: dict[ox.Store, set[GraphName]] = {part.store: set() for part in parts}
        for part in self._fetched:
            self._stores[part.store].update(part.graphs)
        self._kinds: dict[str, Kind | None] = {}

        self.holders: dict[str, int] = {}
        """The sources that give each concept an edge, a name or a mapping."""
        self.namers: dict[str, int] = {}
        """The sources that give each concept a label."""
        self.labels: dict[str, list[str]] = defaultdict(list)
        self.spellings: dict[str, list[str]] = defaultdict(list)
        self.citers: dict[str, dict[str, int]] = defaultdict(dict)
        """For each identifier, the concepts that cross-refer to it, and in which sources."""
        self._breadth: Counter[tuple[str, str]] = Counter()
        self._read_names(parts)
        self.same = self._links(self._profile.same)
        self.equivalent = self._links([OWL + "equivalentClass"])
        self._read_cross_references()
        self.own = {iri for iri, holders in self.holders.items() if holders != FETCHED}
        """The concepts of the sources that were loaded."""

        self.by_label: dict[str, list[str]] = defaultdict(list)
        for iri in self.holders:
            for key in set(map(name_key, self.names(iri))):
                self.by_label[key].append(iri)
        self.by_key: dict[str, list[str]] = defaultdict(list)
        for iri in self.own:
            self.by_key[compact(iri)].append(iri)
        for key in {*self.by_key, *self.citers} if self._fetched else ():
            self._ask_fetched(key)

    def _hold(self, iri: str, bit: int) -> None:
        self.holders[iri] = self.holders.get(iri, 0) | bit

    def _read_names(self, parts: Sequence[Part]) -> None:
        for part in self._loaded:
            for iri in _concepts_with_edges(part):
                self._hold(iri, self.bits[part])
        leading = sorted(parts, key=lambda part: (not part.fetched, -part.triples, part.name))
        for part, verb in product(leading, self._profile.labels):
            for iri, text, bit in self._said([part], [verb]):
                self._hold(iri, bit)
                if verb == SPELLING and iri.startswith(BASE):
                    self.spellings[iri] += [] if text.isdigit() else [text]
                else:
                    self.labels[iri].append(text)
                    self.namers[iri] = self.namers.get(iri, 0) | bit

    def _links(self, verbs: Iterable[str]) -> list[tuple[str, str]]:
        links = [link for link in self._said(self.bits, verbs) if is_iri(link[1])]
        for one, other, bit in links:
            self._hold(one, bit)
            self._hold(other, bit)
        return [link[:2] for link in links]

    def _read_cross_references(self) -> None:
        for iri, text, bit in self._said(self._loaded, self._profile.cross_references):
            self._hold(iri, bit)
            key = identifier_key(text)
            self._breadth[iri, key_vocabulary(key)] += iri not in self.citers[key]
            self.citers[key][iri] = self.citers[key].get(iri, 0) | bit

    def _ask_fetched(self, key: str) -> None:
        """Note the fetched concept with this identifier, and those that cross-refer to it."""
        if self.holders.get(iri := expand(key)) == FETCHED:
            self.by_key[key].append(iri)
        for quad in self._fetched_quads(None, ox.Literal(key)):
            if quad.predicate.value in self._profile.cross_references:
                assert isinstance(quad.subject, ox.NamedNode)
                citer = quad.subject.value
                self._hold(citer, FETCHED)
                self.citers[key][citer] = self.citers[key].get(citer, 0) | FETCHED

    def _fetched_quads(self, iri: str | None, value: ox.Literal | None) -> Iterator[ox.Quad]:
        subject, verb = (ox.NamedNode(iri), ox.NamedNode(XREF)) if iri else (None, None)
        for store, graphs in self._stores.items():
            quads = store.quads_for_pattern(subject, verb, value) if graphs else ()
            yield from (quad for quad in quads if quad.graph_name in graphs)

    def _said(self, parts: Iterable[Part], verbs: Iterable[str]) -> Iterator[tuple[str, str, int]]:
        """The subject, value and source of each statement with one of these predicates."""
        for part, verb in product(parts, verbs):
            for row in _rows(part, "values-in-use", property=verb):
                if not (iri := row[0].value).startswith(SOURCE):
                    yield iri, row[1].value, self.bits[part]

    def names(self, iri: str) -> list[str]:
        """A concept's labels, or else the text that a table has in place of its identifier."""
        return self.labels.get(iri) or self.spellings.get(iri, [])

    def usual_labels(self) -> Iterator[tuple[str, str]]:
        """Where sources differ on a label, that of the fetched graph or else of the largest."""
        for iri, labels in self.labels.items():
            if self.namers[iri].bit_count() > 1 and labels[0] != min(labels):
                yield iri, labels[0]

    @cached_property
    def by_synonym(self) -> dict[str, set[str]]:
        """The concepts that have some concept's name as a synonym."""
        found: dict[str, set[str]] = defaultdict(set)
        for iri, text, _ in self._said(self.bits, self._profile.synonyms):
            if (key := name_key(text)) in self.by_label:
                found[key].add(iri)
        return found

    def cites_one(self, iri: str, vocabulary: str) -> bool:
        """Whether a concept cites just one term of a vocabulary. If not, it is the broader."""
        values = {str(quad.object).strip('"') for quad in self._fetched_quads(iri, None)}
        fetched = sum(key_vocabulary(value) == vocabulary for value in values)
        return max(fetched, self._breadth[iri, vocabulary]) == 1

    def replacements(self) -> Iterator[tuple[str, str]]:
        """Each obsolete concept that has a single successor, with that successor."""
        successors: dict[str, set[str]] = defaultdict(set)
        for old, new, _ in self._said(self.bits, [REPLACED_BY]):
            if old in self.own:
                known = self.by_key.get(identifier_key(new)) or [expand(new)]
                successors[old].update(iri for iri in known[:1] if iri in self.holders)
        for new, former, _ in self._said(self.bits, [FORMER_ID]):
            for old in self.own.intersection(self.by_key.get(identifier_key(former), ())):
                successors[old].add(new)
        return ((old, min(new)) for old, new in successors.items() if len(new) == 1)

    def kind(self, iri: str) -> Kind | None:
        """What a concept is, by its vocabulary or else by its types."""
        if iri not in self._kinds:
            self._kinds[iri] = kind_of_identifier(iri) or self._kind_by_type(iri)
        return self._kinds[iri]

    def _kind_by_type(self, iri: str) -> Kind | None:
        for verb, store in product(self._profile.types, self._stores):
            quads = store.quads_for_pattern(ox.NamedNode(iri), ox.NamedNode(verb), None)
            values = (q.object.value for q in quads if not isinstance(q.object, ox.Triple))
            if kind := kind_of_types(frozenset(values)):
                return kind
        return None
