"""What the sources of a store say about the identity of their concepts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import pyoxigraph as ox

from kgsparql.concepts.identifiers import compact, is_iri, parse
from kgsparql.concepts.names import name_key
from kgsparql.concepts.vocabulary import SOURCE
from kgsparql.graph.queries import shipped_queries
from kgsparql.graph.source_list import GraphName
from kgsparql.sources.facts import FORMER_ID, OWL, REPLACED_BY, SPELLING
from kgsparql.sources.kinds import Kind, importers_profile, kind_of_identifier, kind_of_types

FETCHED = 1
"""The bit of all fetched sources. They count as one, since ``fetch`` has joined them."""


def identifier_key(text: str) -> str:
    """One text for an IRI and for every cross-reference that spells it."""
    return str(parse(text) or (text if is_iri(text) else f"local:{text}"))


@dataclass(frozen=True, eq=False)
class Part:
    """One source: its name, and where its statements are."""

    name: str
    store: ox.Store
    graphs: Collection[GraphName]
    fetched: bool = False


class Holdings:
    """Each source is one bit, and a set of sources is their sum."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._profile = importers_profile()
        self.bits = {p: FETCHED if p.fetched else FETCHED << at for at, p in enumerate(parts, 1)}
        self.everyone = sum(set(self.bits.values()))
        self._stores: dict[ox.Store, dict[object, int]] = defaultdict(dict)
        for part in parts:
            self._stores[part.store] |= dict.fromkeys(part.graphs, self.bits[part])
        self._kinds: dict[str, Kind | None] = {}

        self.holders: dict[str, int] = {}
        """The sources that give each concept an edge, a name or a mapping."""
        self.namers: dict[str, int] = {}
        """The sources that give each concept a label."""
        self.labels: dict[str, list[str]] = defaultdict(list)
        self.spellings: dict[str, list[str]] = defaultdict(list)
        for part in parts:
            for iri in () if part.fetched else self._in_use(part):
                self._hold(iri, self.bits[part])
        for verb in self._profile.labels:
            for iri, text, bit in self._said([verb]):
                self._hold(iri, bit)
                if verb == SPELLING and identifier_key(iri).startswith("local:"):
                    self.spellings[iri] += [] if text.isdigit() else [text]
                else:
                    self.labels[iri].append(text)
                    self.namers[iri] = self.namers.get(iri, 0) | bit
        self.same = self._links(self._profile.same)
        self.equivalent = self._links([OWL + "equivalentClass"])
        self.own = {iri for iri, holders in self.holders.items() if holders != FETCHED}

        self.by_key: dict[str, list[str]] = defaultdict(list)
        for iri in self.holders:
            self.by_key[compact(iri)].append(iri)
        self.by_label: dict[str, list[str]] = defaultdict(list)
        for iri in self.holders:
            for key in set(map(name_key, self.names(iri))):
                self.by_label[key].append(iri)
        self.by_synonym: dict[str, set[str]] = defaultdict(set)
        for iri, text, bit in self._said(self._profile.synonyms):
            if (key := name_key(text)) in self.by_label:
                self._hold(iri, bit)
                self.by_synonym[key].add(iri)
        self.citers: dict[str, dict[str, int]] = defaultdict(dict)
        """For each identifier, the concepts that cross-refer to it, and in which sources."""
        for iri, text, bit in self._said(self._profile.cross_references):
            self._hold(iri, bit)
            citers = self.citers[text if bit == FETCHED else identifier_key(text)]
            citers[iri] = citers.get(iri, 0) | bit

    def _hold(self, iri: str, bit: int) -> None:
        self.holders[iri] = self.holders.get(iri, 0) | bit

    def _links(self, verbs: Iterable[str]) -> list[tuple[str, str]]:
        links = [link for link in self._said(verbs) if is_iri(link[1])]
        for one, other, bit in links:
            self._hold(one, bit)
            self._hold(other, bit)
        return [link[:2] for link in links]

    def _in_use(self, part: Part) -> list[str]:
        def column(name: str, **values: list[str]) -> list[str]:
            text = shipped_queries()[name].bind(**values)
            rows = part.store.query(text, default_graph=list(part.graphs))
            assert isinstance(rows, ox.QuerySolutions)
            return [row[0].value for row in rows]

        edges = list(filter(self._profile.is_edge, column("predicates-in-use")))
        return column("concepts-in-use", predicates=edges)

    def _said(self, verbs: Iterable[str]) -> Iterator[tuple[str, str, int]]:
        """The subject, value and source of each statement with one of these predicates."""
        for (store, bit_of), verb in product(self._stores.items(), verbs):
            for quad in store.quads_for_pattern(None, ox.NamedNode(verb), None):
                subject, value, bit = quad.subject, quad.object, bit_of.get(quad.graph_name)
                if not bit or not isinstance(subject, ox.NamedNode):
                    continue
                if isinstance(value, ox.Literal):
                    # "Gift" is another thing in German.
                    language = (value.language or "").partition("-")[0]
                    if language and language not in self._profile.languages:
                        continue
                elif not isinstance(value, ox.NamedNode):
                    continue
                if not subject.value.startswith(SOURCE):
                    yield subject.value, value.value, bit

    def names(self, iri: str) -> list[str]:
        """A concept's labels, or else the text that a table has in place of its identifier."""
        return self.labels.get(iri) or self.spellings.get(iri, [])

    def replacements(self) -> Iterator[tuple[str, str]]:
        """Each obsolete concept that has a single successor, with that successor."""
        successors: dict[str, set[str]] = defaultdict(set)
        for old, new, _ in self._said([REPLACED_BY]):
            known = self.by_key.get(identifier_key(new))
            successors[old].update(known[:1] if known else [new] if is_iri(new) else [])
        for new, former, _ in self._said([FORMER_ID]):
            for old in self.by_key.get(identifier_key(former), ()):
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
