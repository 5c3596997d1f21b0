"""The edges and the hierarchy around concepts, as the profile and the lens see them."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.lens import Lens
from kgsparql.errors import InputError
from kgsparql.graph import columns
from kgsparql.graph.runner import Runner

MAX_SUBTYPES = 5000


def edges_of(runner: Runner, lens: Lens, concepts: Iterable[str]) -> pd.DataFrame:
    """The distinct rows of the query ``neighbours`` that are edges, less self-loops."""
    owners = {member: head for head, group in lens.groups(concepts).items() for member in group}
    rows = runner.edge_rows(owners)
    rows = rows.assign(
        concept=columns.rename(rows["concept"], owners),
        neighbour=columns.rename(rows["neighbour"], lens.heads(rows["neighbour"].unique())),
    )
    as_concept = rows["concept"].cat.categories.get_indexer(rows["neighbour"].cat.categories)
    rows = rows[as_concept[rows["neighbour"].cat.codes] != rows["concept"].cat.codes]
    if "" in rows["source"].cat.categories:
        # A default graph may repeat the named ones, and is then no source of its own.
        rows = rows.sort_values("source", ascending=False)
        repeated = rows.duplicated(["concept", "predicate", "neighbour", "direction"])
        rows = rows[~(repeated & (rows["source"] == ""))]
    return columns.stack([rows.drop_duplicates()])


def widen(
    edges: pd.DataFrame, concepts: set[str], widened: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    """The edges of the concepts, where some take those of others as their own."""
    parts = [edges[edges["concept"].isin(concepts - widened.keys())]]
    for concept, others in widened.items():
        inside = {concept, *others}
        part = edges[edges["concept"].isin(inside) & ~edges["neighbour"].isin(inside)]
        merged = columns.rename(part["concept"], dict.fromkeys(others, concept))
        parts.append(part.assign(concept=merged))
    return columns.stack(parts).drop_duplicates(ignore_index=True)


def ancestry(
    runner: Runner, lens: Lens, concepts: Iterable[str], depth: int
) -> dict[str, tuple[str, ...]]:
    """The parents of the concepts, and of their ancestors up to ``depth`` levels above."""
    parents: dict[str, tuple[str, ...]] = {}
    seen = level = set(concepts)
    for _ in range(depth):
        parents |= _step(runner, lens, "parents", level)
        level = {parent for concept in level for parent in parents.get(concept, ())} - seen
        seen = seen | level
    return parents


def descendants(runner: Runner, lens: Lens, concept: str) -> set[str]:
    """Everything below a concept in the hierarchy."""
    found = level = {concept}
    while level := set().union(*_step(runner, lens, "referrers", level).values()) - found:
        found = found | level
        if len(found) > MAX_SUBTYPES:
            raise InputError(
                f"{compact(concept)} has over {MAX_SUBTYPES:,} subtypes. Choose a narrower one."
            )
    return found - {concept}


def _step(runner: Runner, lens: Lens, query: str, concepts: set[str]) -> dict[str, tuple[str, ...]]:
    """One level up or down."""
    groups = lens.groups(concepts)
    members = [member for group in groups.values() for member in group]
    found = runner.values(query, members, *runner.profile.hierarchy)
    heads = lens.heads(iri for iris in found.values() for iri in iris)
    usable = set(filter(runner.profile.is_concept, set().union(*found.values())))
    steps = {
        head: {heads.get(iri, iri) for m in group for iri in found.get(m, set()) & usable} - {head}
        for head, group in groups.items()
    }
    return {head: tuple(sorted(iris)) for head, iris in steps.items() if iris}
