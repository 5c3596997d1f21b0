"""A profile: how one graph spells edges, types, labels, identifiers, hierarchy and treatment."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Literal

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.concepts.semantic_types import find_type
from kgsparql.concepts.vocabulary import RDF, SOURCE, STY
from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.graph.neighbourhoods import Role
from kgsparql.graph.queries import NamedQuery, Value, read_query


@dataclass(frozen=True)
class Profile:
    """The keys of a profile's file, with every CURIE expanded. ``*`` is a wildcard in patterns."""

    name: str
    description: str = ""
    endpoint: str = ""
    layout: Literal["auto", "named", "default"] = "auto"

    types: tuple[str, ...] = ()
    classes: Mapping[str, str] = field(default_factory=dict)
    types_file: str = ""
    types_endpoint: str = ""
    types_profile: str = "default"

    labels: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    scan_names: bool = True
    identifiers: Mapping[str, str] = field(default_factory=dict)
    cross_references: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    same: tuple[str, ...] = ()
    same_between: tuple[str, ...] = ()
    merge_spellings: bool = False

    hierarchy: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    not_edges: tuple[str, ...] = ()
    not_concepts: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    not_sources: tuple[str, ...] = ()
    drop_negated: bool = False
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    disease_first: tuple[str, ...] = ()
    own_reference: bool = False

    queries: Mapping[str, NamedQuery] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> dict[str, Value]:
        """What the profile binds in any named query that asks for it."""
        descriptive = (
            *self.types,
            *self.labels,
            *self.synonyms,
            *self.identifiers,
            *self.cross_references,
            *self.replaced_by,
            *self.same,
        )
        return {
            "edge": _regex(self.edges or ("*",)),
            "notEdge": _regex((*self.not_edges, *descriptive)),
            "notConcept": _regex(self.not_concepts),
            "inSource": _regex(self.sources or ("*",)),
            "notSource": _regex(self.not_sources),
            "edges": [iri for iri in self.edges if "*" not in iri],
            # The commonest links that are no edges, which the server may as well keep.
            "notEdges": [
                *self.types,
                *self.same,
                *(RDF + p for p in ("type", "subject", "object")),
            ],
            "classes": [iri for iri in self.classes if self.classes[iri]],
            # Sources have labels too, and are no concepts.
            "ownRecords": SOURCE,
            "mapped": _regex(self.same_between or ("*",)),
            "pointers": self.same,
            "type": self.types[:1],
            "languages": self.languages,
            "language": _regex(("", *self.languages, *(f"{tag}-*" for tag in self.languages))),
        }

    def query(self, name: StrPath) -> NamedQuery:
        """A named query, or the one in a file."""
        if str(name) in self.queries:
            return self.queries[str(name)]
        if not Path(name).is_file():
            raise InputError(f"{name} is no file and no named query. `kgsparql query` lists those.")
        return read_query(name)

    def catalogue(self) -> str:
        """A line for each named query, with the parameters that a user has to bind."""
        lines = []
        for name, query in self.queries.items():
            unbound = [
                p for p in query.parameters if p not in {**query.defaults, **self.parameters}
            ]
            lines.append(f"{name:24}{query.summary}" + f" [{', '.join(unbound)}]" * bool(unbound))
        return "\n".join(lines)

    def _matches(self, parameter: str, iri: str) -> bool:
        return re.search(str(self.parameters[parameter]), iri) is not None

    def is_edge(self, predicate: str) -> bool:
        """Whether a triple with this predicate, between two concepts, is an edge."""
        if self.drop_negated and self._has_role(predicate, Role.NEGATED):
            return False
        return self._matches("edge", predicate) and not self._matches("notEdge", predicate)

    def is_source(self, graph: str) -> bool:
        """Whether the edges of this named graph count. The default graph is the empty text."""
        return self._matches("inSource", graph) and not self._matches("notSource", graph)

    def is_concept(self, iri: str) -> bool:
        """Whether the IRI stands for a concept rather than for a term of a schema."""
        return not self._matches("notConcept", iri)

    def role(self, predicate: str) -> Role | None:
        """What the predicate means, where the profile knows."""
        if predicate in self.hierarchy:
            return Role.HIERARCHY
        role = next((role for role, fits in self._role_tests if fits(predicate)), None)
        # A denial gives the answer away as much as a claim does.
        if role is Role.NEGATED and self._has_role(predicate, Role.TREATMENT):
            return Role.TRIAL
        return role

    @cached_property
    def _role_tests(self) -> list[tuple[Role, Callable[[str], bool]]]:
        """Whole IRIs, then whole names, then patterns, so a profile's own word beats a rule."""
        return [
            (Role(role), partial(_fits, patterns=tuple(some)))
            for rank in range(3)
            for role, patterns in self.roles.items()
            if (some := [p for p in patterns if rank == (2 if "*" in p else int(":" not in p))])
        ]

    def points_to_drug(self, predicate: str) -> bool:
        """Whether a treatment predicate runs from the disease to the drug."""
        return _fits(predicate, self.disease_first)

    def _has_role(self, predicate: str, role: Role) -> bool:
        return _fits(predicate, self.roles.get(role, ()))

    def type_name(self, value: str) -> str:
        """The UMLS name for a type or class, or else its own CURIE. Empty if it is ignored."""
        value = self.classes.get(value, value)
        kind = find_type(value)
        if kind is not None:
            return kind.name
        return f"STY:{local_name(value)}" if value.startswith(STY) else compact(value)


@lru_cache(maxsize=4096)
def predicate_words(predicate: str) -> str:
    """A predicate's local name in lower case, with its words joined by ``_``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", local_name(predicate))
    return re.sub(r"[^a-z0-9]+", "_", spaced.lower())


def _fits(predicate: str, patterns: tuple[str, ...]) -> bool:
    name = predicate_words(predicate)
    of_iri, of_name = _compiled(patterns)
    return bool(of_iri.match(predicate) or any(map(of_name.match, (name, f"_{name}_", f"_{name}"))))


@lru_cache(maxsize=512)
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], ...]:
    """One expression for the patterns of IRIs, and one for those of local names."""
    groups = ([translate(p) for p in patterns if (":" in p) == is_iri] for is_iri in (True, False))
    return tuple(re.compile("|".join(group) or "(?!)") for group in groups)


def _regex(patterns: Iterable[str]) -> str:
    """Wildcard patterns as a regular expression that Python and SPARQL servers read alike."""
    escaped = (re.sub(r"[.?+()|{}$\[\]\\^]", r"\\\g<0>", p).replace("*", ".*") for p in patterns)
    # No IRI is a lone space, so an empty list matches nothing.
    return "^(" + ("|".join(escaped) or " ") + ")$"
