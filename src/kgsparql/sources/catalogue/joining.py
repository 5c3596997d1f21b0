"""Join the facts of several sources into one graph: twins merged, one label and one type each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.semantic_types import all_types
from kgsparql.concepts.vocabulary import STY
from kgsparql.sources.catalogue.entries import read_toml
from kgsparql.sources.catalogue.names import initials, parents
from kgsparql.sources.catalogue.twins import KEY, Twins, prefix_of
from kgsparql.sources.facts import NAME, PARENT, RULE_TYPE, SAME, SYNONYM, XREF, Fact, concept

_DESCRIBING = (NAME, SYNONYM, XREF, SAME, RULE_TYPE)


def join(sources: Mapping[str, Sequence[Fact]]) -> tuple[dict[str, list[Fact]], list[Fact]]:
    """Each source's facts about the joined concepts, and the facts that rules add.

    Only a concept with an edge is described.
    """
    rules = read_toml("rules")
    facts = list(chain(*sources.values()))
    types = [STY + rule["type"] for rule in rules["types"]]
    fitting = _first_rules(facts, types)
    group_of = {kind.iri: kind.group for kind in all_types()}
    groups = {iri: group_of[types[index]] for iri, index in fitting.items()}
    twins = Twins(facts, groups, hubs=rules["hubs"], twins=rules["twins"])
    joined = {name: list(_edges(source, twins)) for name, source in sources.items()}

    names = ((twins.homes(iri)[0], text) for iri, verb, text in facts if verb == NAME)
    diseases = [(iri, name) for iri, name in names if groups.get(iri) == "Disorders"]
    placed = {edge[0] for edge in chain(*joined.values()) if edge[1] == PARENT}
    ancestors = {edge[2] for edge in chain(*joined.values()) if edge[1] == PARENT}
    orphans = {
        iri: name
        for iri, name in reversed(diseases)
        if iri not in placed and iri not in ancestors and prefix_of(iri) == "UMLS"
    }
    added = list(parents(orphans, (pair for pair in diseases if pair[0] in placed)))

    kept = set(chain.from_iterable(chain(added, *joined.values())))
    labels: dict[str, str] = {}
    taken = {
        text.lower()
        for iri, verb, text in facts
        if verb in (NAME, SYNONYM) and groups.get(iri) == "Disorders"
    }
    for name, source in sources.items():
        joined[name] += _descriptions(source, twins, kept, labels, taken)
    best: dict[str, int] = {}
    for iri, index in fitting.items():
        for home in kept.intersection(twins.homes(iri) + twins.near(iri)):
            best[home] = min(index, best.get(home, index))
    for child, _, parent in added:
        best[child] = min(best[child], best[parent])
    added += [(iri, RULE_TYPE, types[index]) for iri, index in best.items()]
    added += [(concept(p), NAME, name) for p, name in rules["names"].items() if concept(p) in kept]
    long_names = {iri: name for iri, name in labels.items() if groups.get(iri) == "Disorders"}
    added += initials(long_names, (text for _, verb, text in facts if verb in (NAME, SYNONYM)))
    return joined, added


def _edges(facts: Iterable[Fact], twins: Twins) -> Iterator[Fact]:
    for subject, verb, target in facts:
        if verb not in _DESCRIBING:
            for start in twins.homes(subject) + twins.near(subject):
                yield from ((start, verb, end) for end in twins.homes(target) if end != start)


def _descriptions(
    facts: Iterable[Fact], twins: Twins, kept: set[str], labels: dict[str, str], taken: set[str]
) -> Iterator[Fact]:
    for subject, verb, value in facts:
        if verb == RULE_TYPE or subject.startswith(KEY):
            continue
        (home,) = twins.homes(subject)
        if home not in kept:
            continue
        if home != subject:
            yield home, XREF, compact(subject)
        if verb != NAME and subject in twins.doubted:
            continue
        if prefix_of(home) == "NCBIGene" and value.lower() in taken:
            value += " (gene)"  # or COPD would be a gene first, and a disease only by synonym
        if verb == NAME and labels.setdefault(home, value) == value:
            yield home, NAME, value
        elif verb in (NAME, SYNONYM) and value.lower() != labels.get(home, "").lower():
            yield home, SYNONYM, value
        elif verb == XREF and kept.isdisjoint(twins.homes(concept(value))):
            yield home, XREF, value


def _first_rules(facts: Sequence[Fact], types: list[str]) -> dict[str, int]:
    """For each term, the position of the first rule that it fits."""
    by_prefix: dict[str, set[str]] = defaultdict(set)
    children: dict[str, list[str]] = defaultdict(list)
    given: dict[str, set[str]] = defaultdict(set)
    terms, cui_names = set(), []
    for subject, verb, value in facts:
        terms.add(subject)
        if verb == PARENT:
            children[value].append(subject)
        if verb == RULE_TYPE:
            given[value].add(subject)
        elif verb == NAME and prefix_of(subject) == "UMLS":
            cui_names.append((subject, value.lower()))
        elif verb not in (NAME, SYNONYM):
            terms.add(concept(value) if verb == XREF else value)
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
