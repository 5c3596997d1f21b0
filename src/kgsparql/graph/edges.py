"""The edges and the hierarchy around concepts, as the profile and the lens see them."""

from collections.abc import Callable, Iterable

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.lens import Lens
from kgsparql.errors import InputError
from kgsparql.graph import columns
from kgsparql.graph.neighbourhoods import EDGE_COLUMNS
from kgsparql.graph.runner import Runner

MAX_SUBTYPES = 5000
# The deepest ontologies of disease have about twenty levels.
MAX_LEVELS = 60


def edges_of(
    fetch: Callable[[Iterable[str]], pd.DataFrame], lens: Lens, concepts: Iterable[str]
) -> pd.DataFrame:
    """The distinct edges that ``fetch`` gives for the concepts' groups, less self-loops."""
    owners = {member: head for head, group in lens.groups(concepts).items() for member in group}
    rows = fetch(owners)
    neighbours = rows["neighbour"].unique().tolist()
    rows = rows.assign(
        concept=columns.rename(rows["concept"], owners),
        neighbour=columns.rename(rows["neighbour"], lens.heads(neighbours)),
    )
    as_concept = rows["concept"].cat.categories.get_indexer(rows["neighbour"].cat.categories)
    rows = rows[as_concept[rows["neighbour"].cat.codes] != rows["concept"].cat.codes]
    rows = columns.stack([columns.without_echoes(rows).drop_duplicates()])
    return rows.assign(outgoing=rows["direction"] == "out")[EDGE_COLUMNS]


def descendants(runner: Runner, lens: Lens, concept: str) -> set[str]:
    """Everything below a concept in the hierarchy."""
    found, level = {concept}, {concept}
    for _ in range(MAX_LEVELS + 1):
        level = set().union(*step(runner, lens, "referrers", level).values()) - found
        if not level:
            return found - {concept}
        found |= level
        if len(found) > MAX_SUBTYPES:
            raise InputError(
                f"{compact(concept)} has over {MAX_SUBTYPES:,} subtypes. Choose a narrower one."
            )
    raise InputError(
        f"{compact(concept)} has over {MAX_LEVELS} levels of subtypes, which no hierarchy of "
        "diseases has. Choose a narrower one, or check the profile's `hierarchy`."
    )


def step(runner: Runner, lens: Lens, query: str, concepts: set[str]) -> dict[str, tuple[str, ...]]:
    """One level up, by the query ``parents``, or down, by ``referrers``."""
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
