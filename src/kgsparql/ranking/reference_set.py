"""The pairs to learn from, as concepts of a graph, with all that a method needs around them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from kgsparql import tables
from kgsparql.concepts.semantic_types import ENDS
from kgsparql.errors import InputError, UsageError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.graph.treatments import stated_treatments
from kgsparql.progress import log
from kgsparql.ranking.pairs import Located, locate
from kgsparql.sources.opening import default_reference
from kgsparql.tables.pairs import STATUSES


@dataclass(frozen=True, eq=False)
class GraphPairs:
    """The reference pairs that the graph has, as IRIs, and the count of the others by reason."""

    pairs: pd.DataFrame
    dropped: Mapping[str, int]
    located: Located


def reference_source(graph: KnowledgeGraph, given: tables.Source | None) -> tables.Source | None:
    """The reference set given, or else the default one. None stands for the graph's own edges."""
    return default_reference(graph) if given is None else given


def find_reference(
    graph: KnowledgeGraph, reference: tables.Source | None, *, stops: tables.Stops = "all"
) -> tables.Reference:
    """The reference set given, or else the default one, or else the graph's treatment edges."""
    if (source := reference_source(graph, reference)) is not None:
        return tables.read_reference(source, stops=stops)
    treatments = stated_treatments(graph)
    if treatments.empty:
        raise UsageError(
            "There is nothing to learn from: the graph has no treatment edges. Give a reference "
            "set with `reference=` or a model with `model=`, or run `kgsparql fetch`."
        )
    name = "the graph's treatment edges"
    log.info("No reference set was given, so %s serve as one.", name)
    return replace(tables.read_reference(treatments), name=name)


def weightiest(pairs: pd.DataFrame) -> pd.DataFrame:
    """One row for each pair. Two spellings or a lens can make two rows one pair."""
    weight = pairs["status"].map({status: n for n, status in enumerate(STATUSES)})
    ordered = pairs.loc[weight.sort_values(kind="stable").index]
    return ordered.drop_duplicates(["drug", "disease"]).sort_index().reset_index(drop=True)


def pairs_in(graph: KnowledgeGraph, reference: tables.Reference) -> GraphPairs:
    """Find the reference set's pairs in the graph. Select the statuses to learn from first."""
    named = pd.concat([reference.outcomes, reference.pairs], join="inner", ignore_index=True)
    located = locate(graph, named, reference.name)
    iris = located.iris(reference.pairs)
    found = reference.pairs.assign(**iris)[iris.ne("").all(axis=1)]
    for end in ENDS:
        concepts = set(found[end])
        if 2 * len(graph.may_be(end, concepts)) < len(concepts):
            raise InputError(
                f"By their semantic types, most entries in the {end} column of {reference.name} "
                f"are no {end}s. Check that its columns aren't swapped."
            )
    pairs = weightiest(found)
    steps = {
        "not in the graph": len(reference.pairs) - len(found),
        "the same pair in the graph": len(found) - len(pairs),
    }
    return GraphPairs(pairs, with_steps(reference.dropped, steps), located)


def gather_pairs(
    graph: KnowledgeGraph, pairs: pd.DataFrame, needs: Needs, name: str
) -> Neighbourhoods:
    """What a method needs around the ends of the pairs, which come from the table of this name."""
    subgraph = graph.gather(Ends(set(pairs["drug"]), set(pairs["disease"])), needs)
    if subgraph.edges.empty:
        raise InputError(
            f"No drug or disease of {name} has an edge under this profile, treatments apart. Run "
            "`kgsparql inspect` to see which profile fits the graph."
        )
    return subgraph


def with_steps(dropped: Mapping[str, int], steps: Mapping[str, int]) -> dict[str, int]:
    """The counts of dropped rows, with those of further steps that dropped any."""
    return {**dropped, **{reason: count for reason, count in steps.items() if count}}
