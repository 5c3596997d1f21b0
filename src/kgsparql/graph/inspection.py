"""Whether a graph will work, judged from a few small samples of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import pandas as pd

from kgsparql import tables
from kgsparql.concepts.identifiers import is_iri
from kgsparql.concepts.mention import mentions_in
from kgsparql.concepts.semantic_types import ENDS, group_of
from kgsparql.concepts.vocabulary import BIOLINK, KGS, RDF, UMLS
from kgsparql.graph import columns, lookup
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.meeting import Meeting, meetings, style
from kgsparql.graph.member import Member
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
    A graph of several ``members`` has an inspection of each, and their ``meetings``.
    """

    address: str
    profile: str
    fitting: str
    row_cap: int | None
    sample: Sample
    coverage: Mapping[str, tuple[int, int]]
    advice: tuple[str, ...]
    members: Mapping[str, "Inspection"] = field(default_factory=dict)
    meetings: tuple[Meeting, ...] = ()


def inspect(graph: KnowledgeGraph, reference: tables.Source | None = None) -> Inspection:
    """Look at a graph through its profile, and say what to do next."""
    pairs = None if reference is None else tables.read_reference(reference).pairs
    coverage, found = ({}, []) if pairs is None else _coverage(graph, pairs)
    members = graph.runner.members
    if len(members) == 1:
        alone, _ = _of_member(graph, members[0], found)
        advice = _misfit(alone, 'Add `profile="{}"`.') or _advice(graph, alone, coverage)
        return replace(alone, coverage=coverage, advice=tuple(advice))

    aliases = set().union(*graph.groups(found).values())

    def look(member: Member) -> tuple[Inspection, pd.DataFrame, set[str]]:
        held = sorted(set().union(*lookup.by_own_iri(member, aliases).values()))
        seeds = [*held[: SAMPLED_CONCEPTS // 2], *_some_concepts(member)]
        alone, edges = _of_member(KnowledgeGraph([member]), member, seeds)
        return alone, edges, {*seeds[:SAMPLED_CONCEPTS], *edges["neighbour"]}

    looks = dict(zip(members, graph.runner.each(look), strict=True))
    met = meetings(graph, {member: concepts for member, (_, _, concepts) in looks.items()})
    concepts = {graph.runner.canonical(iri) for *_, own in looks.values() for iri in own}
    heads = graph.heads(concepts)
    predicates = [p for _, edges, _ in looks.values() for p in edges["predicate"]]
    sample = _sample(graph, {heads.get(iri, iri) for iri in concepts}, predicates)
    each = {member.name: alone for member, (alone, _, _) in looks.items()}
    whole = Inspection(
        graph.title, graph.profile_name, "", None, sample, coverage, (), each, (*met,)
    )
    return replace(whole, advice=(*_apart(whole),) or (*_advice(graph, whole, coverage),))


def _of_member(
    graph: KnowledgeGraph, member: Member, seeds: list[str]
) -> tuple[Inspection, pd.DataFrame]:
    """What a member shows by itself, and the edges that were sampled."""
    fitting = next((name for name, *sign in _SIGNS if _shows(member, *sign)), "")
    row_cap = member.backend.row_cap()
    seeds = (seeds or _some_concepts(member))[:SAMPLED_CONCEPTS]
    edges = member.edge_sample(seeds, min(row_cap or SAMPLED_EDGES, SAMPLED_EDGES))
    concepts = {*seeds, *list(dict.fromkeys(edges["neighbour"]))[:SAMPLED_CONCEPTS]}
    sample = _sample(graph, concepts, edges["predicate"])
    address, profile = member.backend.address, member.profile.name
    return Inspection(address, profile, fitting, row_cap, sample, {}, ()), edges


def _shows(member: Member, prop: str, pattern: str) -> bool:
    values = member.select("property-sample", property=prop)["value"]
    return any(fnmatchcase(value, pattern) for value in values)


def _some_concepts(member: Member) -> list[str]:
    profile = member.profile
    # Everything has an rdf:type, so that would mostly give records that are no concepts.
    props = (*profile.identifiers, *profile.types, *profile.labels)
    for prop in sorted(props, key=lambda prop: prop == RDF + "type"):
        if concepts := _iris(member.select("property-sample", property=prop)["concept"]):
            return concepts
    return _iris(member.select("triple-sample")["subject"])


def _iris(column: "pd.Series[str]") -> list[str]:
    return sorted({text for text in column if is_iri(text) and not text.startswith("nodeID:")})


def _sample(graph: KnowledgeGraph, concepts: set[str], predicates: Iterable[str]) -> Sample:
    types = graph.types(concepts)
    return Sample(
        concepts=len(concepts),
        named=len(graph.names(concepts)),
        typed=len(types),
        identifiers=Counter(map(style, sorted(graph.identifiers(concepts).values()))),
        types=Counter(sorted(name for names in types.values() for name in names)),
        predicates=Counter(sorted(predicates)),
    )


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


def _misfit(alone: Inspection, remedy: str) -> list[str]:
    """Advice to use another profile, where the graph gives itself away."""
    name, fitting = alone.profile, alone.fitting
    if fitting in ("", name) or (name not in shipped_profiles() and alone.sample.predicates):
        return []
    return [f"This graph is written as the {fitting} profile expects. {remedy.format(fitting)}"]


def _apart(whole: Inspection) -> Iterator[str]:
    """Advice on the members that are misread, or that meet no other."""
    joined = {name for m in whole.meetings if m.joins for name in (m.member, *m.joins)}
    for name, alone in whole.members.items():
        if misfit := _misfit(alone, "Give it that profile in a file of `members=`."):
            yield f"{name}: {misfit[0]}"
        elif name not in joined:
            yield (
                f"No sampled concept of {name} is known to another member, so it may add nothing. "
                "Add a source that maps its identifiers to theirs, or give pairs with `lens=`."
            )


def _advice(
    graph: KnowledgeGraph, seen: Inspection, coverage: Mapping[str, tuple[int, int]]
) -> Iterator[str]:
    sample, row_cap = seen.sample, seen.row_cap
    problems = list(_problems(graph, sample, coverage))
    yield from problems
    if row_cap is not None and row_cap < 1000:
        yield f"With {row_cap:,} rows a reply, answers will be complete but take many requests."
    if not problems:
        yield (
            "The graph will work. Next, run `kgsparql rank DISEASE` with the same options."
            if coverage
            else "The profile fits. Add `reference=FILE` to see how much of it the graph covers."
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
            "[identifiers] the properties that hold its codes, or map them with `lens=`."
        )
