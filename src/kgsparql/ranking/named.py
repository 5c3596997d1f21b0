"""The concepts that a request names, each looked up once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, cast

from kgsparql import tables
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End
from kgsparql.errors import UnknownConceptError, UnknownConceptsError
from kgsparql.graph import meanings
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.resolution import Resolution
from kgsparql.progress import log
from kgsparql.ranking import unmapped
from kgsparql.ranking.candidates import Candidate, to_candidates
from kgsparql.ranking.unmapped import Row

if TYPE_CHECKING:
    from kgsparql.ranking.request import Listed

# Looking for near misses is slow, and nobody reads more of them.
_SUGGESTED = 50


@dataclass(frozen=True)
class Found:
    """The distinct concepts of some names, and a row and an error for each name that has none."""

    concepts: Sequence[Candidate] = ()
    unmapped: Sequence[Row] = ()
    failures: Sequence[UnknownConceptError] = ()


def listed(source: "Listed", kind: Literal["drug", "concept"]) -> list[Mention]:
    """The entries of a file, a table or a list."""
    if isinstance(source, list) and all(isinstance(item, Mention) for item in source) and source:
        return source
    return tables.read_list(cast("tables.Source | Iterable[str]", source), kind=kind)


def resolve_as(graph: KnowledgeGraph, mentions: Iterable[Mention], end: End) -> Resolution:
    """Resolve, and turn away what its types show to be no drug, or no disease."""
    return only_fitting(graph, graph.resolve(mentions, end), end)


def only_fitting(graph: KnowledgeGraph, resolution: Resolution, end: End) -> Resolution:
    """The same resolution, in which a concept of the wrong type is a problem."""
    fitting = graph.may_be(end, set(resolution.found.values()))
    found = {mention: iri for mention, iri in resolution.found.items() if iri in fitting}
    wrong = dict.fromkeys(resolution.found.keys() - found.keys(), f"no {end}, by its semantic type")
    return replace(resolution, found=found, problems={**resolution.problems, **wrong})


def find_all(
    graph: KnowledgeGraph,
    names: Iterable[str | Mention],
    end: End,
    pairs: meanings.PairCount = lambda _: 0,
) -> Found:
    """Look up a batch. A name that is unknown costs the others nothing, unless all are."""
    mentions = [name if isinstance(name, Mention) else Mention(name.strip()) for name in names]
    if not mentions:
        return Found()
    found = graph.resolve(mentions, end)
    if end == "disease":
        found = meanings.as_meant(graph, found, pairs)
    resolution = only_fitting(graph, found, end)
    missing = unmapped.rows(end, mentions, resolution)
    failures = [
        graph.failure(Mention(text, name), found, end)
        if number < _SUGGESTED
        else UnknownConceptError(f"{text!r} is {reason}.", text=text)
        for number, (_, text, name, reason) in enumerate(missing)
    ]
    for number, failure in enumerate(failures):
        if failure.suggestions:
            near = " or ".join(f"{name} ({code})" for code, name in failure.suggestions[:3])
            missing[number] = (*missing[number][:3], f"{missing[number][3]}; did you mean {near}?")
    concepts = [item for item in to_candidates(graph, mentions, resolution) if item.iri]
    if not concepts:
        raise together(failures, end)
    for mention, iri in resolution.found.items():
        if meanings.ABBREVIATION.fullmatch(mention.text) and end != "gene":
            name = graph.names([iri]).get(iri, iri)
            log.warning(
                "%s was taken for %s. If you mean another, spell it out.", mention.text, name
            )
    return Found(concepts, missing, failures)


def together(failures: Sequence[UnknownConceptError], kind: str) -> UnknownConceptError:
    """One error for several."""
    if len(failures) == 1:
        return failures[0]
    lines = "".join(f"\n{failure}" for failure in failures[:_SUGGESTED])
    more = f"\nand {len(failures) - _SUGGESTED:,} more." if len(failures) > _SUGGESTED else ""
    return UnknownConceptsError(
        f"{len(failures):,} {kind}s were not found.{lines}{more}", errors=failures
    )


def blocked_concepts(graph: KnowledgeGraph, block: "Listed") -> frozenset[str]:
    """Their IRIs. One that isn't found is an error, or it would go on counting unseen."""
    if isinstance(block, tuple | list) and not block:
        return frozenset()
    resolution = graph.resolve(listed(block, "concept"))
    for mention, problem in sorted(resolution.problems.items()):
        raise UnknownConceptError(
            f"Can't block {mention.text!r}, which is {problem}. Look it up with `kgsparql search`.",
            text=mention.text,
        )
    return frozenset(resolution.found.values())
