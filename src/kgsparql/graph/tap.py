"""A graph that notes what it is asked, and can then save just that much of itself."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pyoxigraph as ox

from kgsparql.concepts.identifiers import is_iri, parse
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End, find_type
from kgsparql.concepts.vocabulary import KGS, OBO_IN_OWL, SKOS, SOURCE, UMLS
from kgsparql.graph import source_list
from kgsparql.graph.knowledge_graph import KnowledgeGraph, Known
from kgsparql.graph.neighbourhoods import Background, Role
from kgsparql.graph.resolution import Resolution
from kgsparql.graph.snapshots import Contents
from kgsparql.graph.source_list import Source
from kgsparql.graph.store import writing

# The graph of all that is no edge: names, types, mappings and the hierarchy.
DESCRIPTIONS = SOURCE + "snapshot"
_TYPE, _SAME, _BROADER = UMLS + "hasSTY", SKOS + "exactMatch", SKOS + "broader"
_KEPT_KEYS = (
    "name", "labels", "synonyms", "identifiers", "cross_references", "replaced_by", "disease_first",
)  # fmt: skip

_Triple = tuple[str, str, str]


class Tap(KnowledgeGraph):
    """The same members and lens. Edges are saved after the lens, under their own sources."""

    def __init__(self, graph: KnowledgeGraph) -> None:
        vars(self).update(vars(graph))
        self._known = Known()
        self._graph = graph
        self._whole: dict[str, set[str]] = {"edges": set(), "parents": set(), "children": set()}
        self._tables: list[pd.DataFrame] = []
        self._facts: set[_Triple] = set()
        self._named: set[str] = set()
        self._absence: str | None = None

    @property
    def version(self) -> None:
        """None, so that no cached result spares a run its questions."""

    def edges(self, concepts: Iterable[str]) -> pd.DataFrame:
        self._tables.append(super().edges(self._noted("edges", concepts)))
        return self._tables[-1]

    def parents(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        found = super().parents(self._noted("parents", concepts))
        self._facts.update((iri, _BROADER, f"<{up}>") for iri in found for up in found[iri])
        return found

    def children(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        found = super().children(self._noted("children", concepts))
        self._facts.update((down, _BROADER, f"<{iri}>") for iri in found for down in found[iri])
        return found

    def subtypes(self, concept: str) -> set[str]:
        found = super().subtypes(concept)
        self.children({concept, *found})
        return found

    def background(self) -> Background:
        network = self._graph.background()
        if self._absence is None:
            self._absence = network.absence
            self._tables.append(network.edges)
            self.heads([*network.genes, *network.processes])
        return network

    def values(self, concepts: Iterable[str], prop: str) -> dict[str, tuple[str, ...]]:
        found = super().values(concepts, prop)
        self._facts.update((iri, prop, _term(text)) for iri in found for text in found[iri])
        return found

    def having(self, prop: str, text: str | None = None) -> set[str]:
        found = super().having(prop, text)
        self.values(found, prop)
        return found

    def resolve(self, mentions: Iterable[Mention], end: End | None = None) -> Resolution:
        outcome = super().resolve(mentions, end)
        fitting = {m: (iri,) for m, iri in outcome.found.items()} | dict(outcome.choices)
        for mention, iris in fitting.items():
            self._named.update(iris)
            # However the members led from this identifier to the concept, the snapshot must too.
            code = parse(mention.text)
            if code and mention not in outcome.by_name:
                xref = OBO_IN_OWL + "hasDbXref"
                self._facts.update((i, xref, _text(str(code))) for i in iris if i != code.iri)
        return outcome

    def _noted(self, part: str, concepts: Iterable[str]) -> set[str]:
        asked = set(concepts)
        self._whole[part] |= asked
        return asked

    def save(self, folder: Path) -> None:
        """Write a new store with all that has been asked so far."""
        described = [f"<{s}> <{p}> {o} <{DESCRIPTIONS}> .\n" for s, p, o in self._descriptions()]
        own = Source(
            DESCRIPTIONS,
            "snapshot",
            triples=len(set(described)),
            citation=f"Taken from {self.title} on {datetime.now(UTC):%Y-%m-%d}",
            graphs=(DESCRIPTIONS,),
        )
        sources = [source for source in self.sources() if source.iri != DESCRIPTIONS]
        with writing(folder) as draft:
            for lines in (described, *map(_lines, self._tables)):
                # Stores and endpoints hold IRIs that a strict parser would refuse.
                draft.store.bulk_load("".join(lines), ox.RdfFormat.N_QUADS, lenient=True)
            source_list.record(draft.store, [*sources, own])
        whole = {part: sorted(iris) for part, iris in self._whole.items()}
        Contents(self._settings(), whole, self._absence).write(folder)

    def _settings(self) -> dict[str, object]:
        profile = self.profile
        settings = {key: getattr(profile, key) for key in _KEPT_KEYS}
        xrefs = dict.fromkeys((*profile.cross_references, OBO_IN_OWL + "hasDbXref"))
        # The members' links to a parent stay edges, and must not count as the hierarchy twice.
        roles = {Role.HIERARCHY: (*profile.hierarchy, *profile.roles.get(Role.HIERARCHY, ()))}
        return settings | {
            "types": [_TYPE],
            "same": [_SAME],
            "hierarchy": [_BROADER],
            "cross_references": list(xrefs),
            "roles": roles | {r: p for r, p in profile.roles.items() if r != Role.HIERARCHY},
        }

    def _descriptions(self) -> Iterator[_Triple]:
        yield from self._facts
        seen, profile = self.lens.seen, self.profile
        heads = self.heads(seen)
        for alias, head in heads.items():
            if alias != head:
                yield from ((alias, verb, f"<{head}>") for verb in (_SAME, KGS + "joinedTo"))
        for iri, names in self.types({heads.get(iri, iri) for iri in seen}).items():
            for name in names:
                kind = find_type(name)
                yield iri, _TYPE, f"<{kind.iri}>" if kind else _text(name)
        predicates = {p for table in self._tables for p in table["predicate"].cat.categories}
        named = set().union(*self.groups(self._named | self._whole["edges"]).values())
        wanted = {
            **dict.fromkeys((*profile.synonyms, *profile.cross_references), named),
            **dict.fromkeys((*profile.identifiers, *profile.replaced_by), seen),
            **dict.fromkeys(profile.labels, seen | predicates),
        }
        for prop, concepts in wanted.items():
            is_link = prop in (*profile.cross_references, *profile.replaced_by)
            found = self.runner.values("values" if is_link else "literals", concepts, prop)
            term = _term if is_link else _text
            yield from ((iri, prop, term(text)) for iri in found for text in found[iri])


def _lines(edges: pd.DataFrame) -> Iterator[str]:
    for concept, predicate, neighbour, outgoing, source in zip(
        *(edges[name].tolist() for name in edges.columns), strict=True
    ):
        subject, value = (concept, neighbour) if outgoing else (neighbour, concept)
        graph = source if not source or source.startswith("_:") else f"<{source}>"
        yield f"<{subject}> <{predicate}> <{value}> {graph} .\n"


def _text(text: str) -> str:
    return str(ox.Literal(text))


def _term(text: str) -> str:
    """Text that is a valid IRI was most likely one, and reads back as the same text either way."""
    try:
        return str(ox.NamedNode(text)) if is_iri(text) else _text(text)
    except ValueError:
        return _text(text)
