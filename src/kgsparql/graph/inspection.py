"""Whether a graph will work, judged from a few small samples of it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

import pandas as pd

from kgsparql import tables
from kgsparql.concepts.identifiers import is_iri, local_name, parse
from kgsparql.concepts.mention import mentions_in
from kgsparql.concepts.semantic_types import ENDS, group_of
from kgsparql.concepts.vocabulary import BIOLINK, KGS, RDF, UMLS
from kgsparql.graph import columns
from kgsparql.graph.endpoint import Endpoint
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.profile_file import shipped_profiles

SAMPLED_EDGES = 500
SAMPLED_CONCEPTS = 50
# A profile, and a property and value that give its kind of graph away. The most telling is first.
_SIGNS = (
    ("wikidata", "http://www.wikidata.org/prop/direct/P31", "*"),
    ("biohealth", BIOLINK + "category", "https://biohealthkg.proto-okn.net/*"),
    ("biolink", BIOLINK + "predicate", "*"),
    ("biolink", RDF + "predicate", BIOLINK + "*"),
    ("default", UMLS + "hasSTY", "*"),
    ("default", KGS + "ruleAssignedType", "*"),
    ("default", BIOLINK + "category", "*"),
)


@dataclass(frozen=True)
class Sample:
    """What a profile makes of some concepts. ``predicates`` counts their edges."""

    concepts: int
    named: int
    typed: int
    identifiers: Counter[str]
    types: Counter[str]
    predicates: Counter[str]


@dataclass(frozen=True)
class Inspection:
    """``fitting`` names the shipped profile for this kind of graph, and is empty if none is.

    ``row_cap`` is None where none was met. ``coverage`` gives, for a reference set's drugs,
    diseases, approved pairs and terminated pairs, how many the graph has and how many there are.
    """

    address: str
    profile: str
    fitting: str
    row_cap: int | None
    sample: Sample
    coverage: Mapping[str, tuple[int, int]]
    advice: tuple[str, ...]


def inspect(graph: KnowledgeGraph, reference: tables.Source | None = None) -> Inspection:
    """Look at a graph through its profile, and say what to do next."""
    pairs = None if reference is None else tables.read_reference(reference).pairs
    fitting = next((name for name, *sign in _SIGNS if _shows(graph, *sign)), "")
    row_cap = graph.backend.row_cap() if isinstance(graph.backend, Endpoint) else None
    coverage, found = ({}, []) if pairs is None else _coverage(graph, pairs)
    sample = _sample(graph, found or _some_concepts(graph), min(row_cap or 10**6, SAMPLED_EDGES))
    advice = tuple(_advice(graph, fitting, sample, coverage, row_cap))
    address, profile = graph.backend.address, graph.profile.name
    return Inspection(address, profile, fitting, row_cap, sample, coverage, advice)


def _shows(graph: KnowledgeGraph, prop: str, pattern: str) -> bool:
    values = graph.runner.select("property-sample", property=prop)["value"]
    return any(fnmatchcase(value, pattern) for value in values)


def _some_concepts(graph: KnowledgeGraph) -> list[str]:
    profile = graph.profile
    for prop in (*profile.identifiers, *profile.types, *profile.labels):
        if concepts := _iris(graph.runner.select("property-sample", property=prop)["concept"]):
            return concepts
    return _iris(graph.runner.select("triple-sample")["subject"])


def _iris(column: "pd.Series[str]") -> list[str]:
    return sorted({text for text in column if is_iri(text) and not text.startswith("nodeID:")})


def _sample(graph: KnowledgeGraph, seeds: list[str], limit: int) -> Sample:
    seeds = seeds[:SAMPLED_CONCEPTS]
    edges = graph.members[0].edge_sample(seeds, limit)
    concepts = {*seeds, *list(dict.fromkeys(edges["neighbour"]))[:SAMPLED_CONCEPTS]}
    types = graph.types(concepts)
    return Sample(
        concepts=len(concepts),
        named=len(graph.names(concepts)),
        typed=len(types),
        identifiers=Counter(map(_style, sorted(graph.identifiers(concepts).values()))),
        types=Counter(sorted(name for names in types.values() for name in names)),
        predicates=Counter(sorted(edges["predicate"])),
    )


def _style(text: str) -> str:
    identifier = parse(text)
    return identifier.prefix if identifier else text.removesuffix(local_name(text)) + "…"


def _coverage(
    graph: KnowledgeGraph, pairs: pd.DataFrame
) -> tuple[dict[str, tuple[int, int]], list[str]]:
    """The counts, and some of the concepts found."""
    coverage, concepts, both = {}, [], pd.Series(True, pairs.index)
    for role in ENDS:
        mentions = mentions_in(pairs, role)
        found = graph.resolve(mentions, role).found
        coverage[f"{role}s"] = len(found), len(mentions)
        concepts += sorted(set(found.values()))[: SAMPLED_CONCEPTS // 2]
        both &= pairs[role].isin({mention.text for mention in found})
    for status, rows in (("approved", pairs["approved"]), ("terminated", ~pairs["approved"])):
        coverage[f"{status} pairs"] = int((both & rows).sum()), int(rows.sum())
    return coverage, concepts


def _advice(
    graph: KnowledgeGraph,
    fitting: str,
    sample: Sample,
    coverage: Mapping[str, tuple[int, int]],
    row_cap: int | None,
) -> Iterator[str]:
    name = graph.profile.name
    if fitting not in ("", name) and (name in shipped_profiles() or not sample.predicates):
        yield f"This graph is written as the {fitting} profile expects. Add --profile {fitting}."
        return
    problems = list(_problems(graph, sample, coverage))
    yield from problems
    if row_cap is not None and row_cap < 1000:
        yield f"With {row_cap:,} rows a reply, answers will be complete but take many requests."
    if not problems:
        yield (
            "The graph will work. Next, run `kgsparql rank DISEASE` with the same options."
            if coverage
            else "The profile fits. Add --reference FILE to see how much of it the graph covers."
        )


def _problems(
    graph: KnowledgeGraph, sample: Sample, coverage: Mapping[str, tuple[int, int]]
) -> Iterator[str]:
    def seen(literals: bool) -> str:
        rows = graph.runner.select("triple-sample")
        predicates = rows["predicate"][columns.where(rows["object"], is_iri) != literals]
        common = [iri for iri, _ in Counter(sorted(predicates)).most_common(5)]
        return f" Some of the graph's own: {', '.join(common)}" if common else ""

    if not sample.concepts:
        yield "No concept was found. Check that this is the right graph, and a profile's `layout`."
        return
    if not sample.predicates:
        yield (
            "The sampled concepts have no edges. Check a profile's `edges` and `sources`, or "
            f"override its `neighbours` query if edges are nodes of their own.{seen(False)}"
        )
    if 2 * sample.typed < sample.concepts:
        yield (
            "Most concepts have no type. In a profile, set `types_file`, `types_endpoint`, or "
            f"`types` to the property that gives their classes.{seen(False)}"
        )
    elif not any(group_of([name]) for name in sample.types):
        yield (
            "The types are the graph's own classes, which suit only a model trained here. To "
            "use one trained on UMLS types, map them under [classes] in a profile."
        )
    if 2 * sample.named < sample.concepts:
        yield f"Most concepts have no name. In a profile, set `labels` to a property.{seen(True)}"
    if coverage and 10 * coverage["approved pairs"][0] <= coverage["approved pairs"][1]:
        yield (
            "The graph has few of the reference set's pairs. In a profile, list under "
            "[identifiers] the properties that hold its codes, or map them with --lens."
        )
