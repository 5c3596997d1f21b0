"""Fetches what a method needs around some drugs and diseases. The leak guard is here."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from kgsparql.concepts.kinds import kind_of
from kgsparql.graph import columns
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.neighbourhoods import ANSWER_ROLES, Neighbourhoods, Role, stacked

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

Hierarchy = dict[str, tuple[str, ...]]

SUBTYPE_LEVELS = 2
PHENOTYPE_LEVELS = 3
# How many levels of a disease's ancestors come with their names.
NAMED_LEVELS = 3
# A parent with more children than this says little about any one of them.
NARROW_PARENT = 12


def gather(graph: "KnowledgeGraph", ends: Ends, needs: Needs) -> Neighbourhoods:
    """The neighbourhoods of the ends, and whatever else ``needs`` names."""
    diseases = set(ends.diseases)
    children = _levels(graph.children, diseases, SUBTYPE_LEVELS * needs.relatives)
    family = diseases.union(*children.values())
    parents = _levels(graph.parents, family, needs.ancestors)
    asked = family.union(ends.drugs)
    named = diseases if needs.ancestors else set()
    if needs.relatives:
        above = {parent for disease in diseases for parent in parents.get(disease, ())}
        named = diseases.union(
            *_levels(graph.parents, diseases, NAMED_LEVELS).values(),
            *(children.get(disease, ()) for disease in diseases),
        )
        children |= graph.children(above - children.keys())
        asked |= {parent for parent in above if len(children.get(parent, ())) <= NARROW_PARENT}
    widened = {disease: graph.subtypes(disease) for disease in diseases if ends.subtypes}
    edges = graph.edges(asked.union(*widened.values()))
    if widened:
        edges = _widen(edges, asked, widened)

    roles = graph.roles(edges["predicate"].cat.categories)
    answers = columns.where(edges["predicate"], lambda p: roles.get(p) in ANSWER_ROLES)
    treatments = _both_ways(edges[answers], roles)
    if not needs.answers and answers.any():
        edges = stacked(edges[~answers])
    types = graph.types(asked.union(edges["neighbour"].cat.categories)) if needs.types else {}
    if needs.relatives:
        # A predicate may run either way, but a disease that points here has this one as its sign.
        pointing = _reached(edges[~edges["outgoing"]], roles, Role.PHENOTYPE)
        phenotypes = _reached(edges[edges["outgoing"]], roles, Role.PHENOTYPE)
        phenotypes |= {iri for iri in pointing if kind_of(iri, types.get(iri, ())) != "disease"}
        parents = _levels(graph.parents, phenotypes, PHENOTYPE_LEVELS) | parents
        named |= _reached(edges, roles, Role.INHIBITS, Role.ACTIVATES).union(ends.drugs)
    return Neighbourhoods(
        edges=edges,
        types=types,
        parents=parents,
        roles=roles,
        blocked=ends.blocked,
        names=graph.names(named),
        children=children,
        background=graph.background() if needs.background and ends.drugs else None,
        treatments=treatments,
        widened=ends.subtypes,
        synonyms=graph.synonyms(diseases) if needs.relatives else {},
    )


def _levels(step: Callable[[set[str]], Hierarchy], start: Iterable[str], depth: int) -> Hierarchy:
    """The hierarchy as far as ``depth`` steps from the start."""
    found = Hierarchy()
    seen = level = set(start)
    for _ in range(depth):
        found |= step(level)
        level = {other for concept in level for other in found.get(concept, ())} - seen
        seen = seen | level
    return found


def _reached(edges: pd.DataFrame, roles: Mapping[str, Role], *wanted: Role) -> set[str]:
    has_role = columns.where(edges["predicate"], lambda p: roles.get(p) in wanted)
    return set(edges["neighbour"][has_role].unique())


def _both_ways(answers: pd.DataFrame, roles: Mapping[str, Role]) -> frozenset[tuple[str, str]]:
    rows = answers[columns.where(answers["predicate"], lambda p: roles.get(p) is Role.TREATMENT)]
    pairs = set(zip(rows["concept"].tolist(), rows["neighbour"].tolist(), strict=True))
    return frozenset(pairs | {pair[::-1] for pair in pairs})


def _widen(
    edges: pd.DataFrame, concepts: set[str], widened: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    """The edges of the concepts, where some take those of others as their own."""
    parts = [edges[edges["concept"].isin(concepts - widened.keys())]]
    for concept, others in widened.items():
        inside = {concept, *others}
        part = edges[edges["concept"].isin(inside) & ~edges["neighbour"].isin(inside)]
        merged = columns.rename(part["concept"], dict.fromkeys(others, concept))
        parts.append(part.assign(concept=merged))
    return stacked(*parts).drop_duplicates(ignore_index=True)
