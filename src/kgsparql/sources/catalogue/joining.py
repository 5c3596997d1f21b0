"""Join the facts of several sources into one graph: twins merged, one label and one type each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from kgsparql.concepts.semantic_types import all_types
from kgsparql.concepts.vocabulary import STY
from kgsparql.graph.drug_facts import STATUS
from kgsparql.sources.catalogue.describing import Describer
from kgsparql.sources.catalogue.entries import read_toml
from kgsparql.sources.catalogue.names import initials, is_abbreviation, parents
from kgsparql.sources.catalogue.twins import DISEASES, Twins, prefix_of
from kgsparql.sources.catalogue.verbs import KEY, NOT_EDGES
from kgsparql.sources.facts import NAME, PARENT, RULE_TYPE, SAME, SYNONYM, XREF, Fact, concept


@dataclass(frozen=True)
class Joined:
    """Each source's facts about the joined concepts, and the facts that rules add."""

    sources: dict[str, list[Fact]]
    added: list[Fact]
    twins: Twins
    labels: dict[str, str]
    diseases: set[str]


def join(sources: Mapping[str, Sequence[Fact]], *, keep_nameless: bool = False) -> Joined:
    """Join sources. A concept is kept if it has a name, and an edge or a place on the drug list.

    ``keep_nameless`` is for sources whose concepts are named in another dataset.
    """
    rules = read_toml("rules")
    stated = {name: [f for f in facts if f[1] in NOT_EDGES] for name, facts in sources.items()}
    edges = {name: [f for f in facts if f[1] not in NOT_EDGES] for name, facts in sources.items()}
    facts = list(chain(*stated.values()))
    types = [STY + rule["type"] for rule in rules["types"]]
    fitting = _first_rules(facts, chain(*edges.values()), types)
    group_of = {kind.iri: kind.group for kind in all_types()}
    groups = {iri: group_of[types[index]] for iri, index in fitting.items()}
    twins = Twins(
        facts,
        groups,
        hubs=rules["hubs"],
        twins=rules["twins"],
        signs=rules["signs"],
        diseases=rules["diseases"],
    )
    names = [(twins.homes(iri)[0], text) for iri, verb, text in facts if verb == NAME]
    named = set(fitting) if keep_nameless else {iri for iri, _ in names}
    joined = {name: _moved(source, twins, named) for name, source in edges.items()}
    synonyms = (
        (twins.homes(iri)[0], text)
        for iri, verb, text in facts
        if verb == SYNONYM and iri not in twins.doubted and not is_abbreviation(text)
        if prefix_of(iri) not in rules["signs"]
    )
    added = _parents_by_name(
        [(iri, name) for iri, name in names if groups.get(iri) == DISEASES],
        [(iri, name) for iri, name in synonyms if groups.get(iri) == DISEASES],
        [edge for edge in chain(*joined.values()) if edge[1] == PARENT],
    )

    kept = set(chain.from_iterable(chain(added, *joined.values())))
    kept.update(home for iri, verb, _ in facts if verb == STATUS for home in twins.homes(iri))
    describer = Describer(facts, twins, groups, kept)
    for name, source in stated.items():
        joined[name] = list(dict.fromkeys(chain(joined[name], describer.describe(source))))
    best: dict[str, int] = {}
    for iri, index in fitting.items():
        for home in kept.intersection(twins.homes(iri) + twins.near(iri)):
            best[home] = min(index, best.get(home, index))
    for child, _, parent in added:
        best[child] = min(best[child], best[parent])
    added += [(iri, RULE_TYPE, types[index]) for iri, index in best.items()]
    diseases = {iri: name for iri, name in describer.labels.items() if groups.get(iri) == DISEASES}
    added += initials(diseases, (text for _, verb, text in facts if verb in (NAME, SYNONYM)))
    return Joined(joined, added, twins, describer.labels, set(diseases))


def _moved(edges: Sequence[Fact], twins: Twins, named: set[str]) -> list[Fact]:
    """Edges between the concepts that take their ends' places."""
    starts = cache(lambda iri: [s for s in twins.homes(iri) + twins.near(iri) if s in named])
    ends = cache(lambda iri: [end for end in twins.homes(iri) if end in named])
    above: dict[str, list[str]] = defaultdict(list)
    for child, verb, parent in edges:
        if verb == PARENT:
            above[child].append(parent)

    def named_above(term: str, seen: tuple[str, ...] = ()) -> Iterator[str]:
        """A term with no name has been retired, and its parents take its children."""
        yield from ends(term)
        if not ends(term) and term not in seen:
            for parent in above.get(term, ()):
                yield from named_above(parent, (*seen, term))

    return [
        (start, verb, end)
        for subject, verb, target in edges
        for start in starts(subject)
        for end in (named_above(target) if verb == PARENT else ends(target))
        if end != start
    ]


def _parents_by_name(
    diseases: Sequence[tuple[str, str]],
    synonyms: Sequence[tuple[str, str]],
    hierarchy: Sequence[Fact],
) -> list[Fact]:
    placed, ancestors = {edge[0] for edge in hierarchy}, {edge[2] for edge in hierarchy}
    orphans = {
        iri: name
        for iri, name in reversed(diseases)
        if iri not in placed and iri not in ancestors and prefix_of(iri) == "UMLS"
    }
    return list(
        parents(orphans, *([p for p in texts if p[0] in placed] for texts in (diseases, synonyms)))
    )


def _first_rules(facts: Iterable[Fact], edges: Iterable[Fact], types: list[str]) -> dict[str, int]:
    """For each term, the position of the first rule that it fits."""
    by_prefix: dict[str, set[str]] = defaultdict(set)
    children: dict[str, list[str]] = defaultdict(list)
    given: dict[str, set[str]] = defaultdict(set)
    terms, cui_names = set(), []
    hubs = tuple(read_toml("rules")["hubs"])
    for subject, verb, value in edges:
        terms.add(subject)
        terms.add(value)
        if verb == PARENT:
            children[value].append(subject)
    for subject, verb, value in facts:
        terms.add(subject)
        if verb == RULE_TYPE:
            given[value].add(subject)
        elif verb == NAME and prefix_of(subject) == "UMLS":
            cui_names.append((subject, value.lower()))
        elif verb == SAME:
            terms.add(value)
        elif verb == XREF and value.startswith(hubs):
            terms.add(concept(value))
    for term in terms:
        if not term.startswith(KEY):
            by_prefix[prefix_of(term)].add(term)
    first: dict[str, int] = {}
    for index, rule in enumerate(read_toml("rules")["types"]):
        fits = given[types[index]] | _below(map(concept, rule.get("under", ())), children)
        fits.update(*(by_prefix[prefix] for prefix in rule.get("prefixes", ())))
        if "named" in rule:
            fits.update(iri for iri, name in cui_names if re.search(rule["named"], name))
        first.update((iri, index) for iri in fits if iri not in first)
    return first


def _below(roots: Iterable[str], children: Mapping[str, list[str]]) -> set[str]:
    found = layer = set(roots)
    while layer := {child for iri in layer for child in children.get(iri, ())} - found:
        found = found | layer
    return found
