"""What to call a concept in output: its label, and its identifier."""

import re
from collections import Counter
from collections.abc import Iterable

from kgsparql.concepts.identifiers import compact, parse
from kgsparql.concepts.lens import STANDARD_PREFIXES, Groups
from kgsparql.concepts.predicates import predicate_name
from kgsparql.graph.runner import Runner


def names(runner: Runner, groups: Groups) -> dict[str, str]:
    """A label for each group that has one, its head's if possible."""
    members = {member for group in groups.values() for member in group}
    labels: dict[str, str] = {}
    for prop in runner.profile.labels:
        found = runner.values("literals", members - labels.keys(), prop)
        labels |= {concept: min(texts) for concept, texts in found.items()}
    named = {head: [labels[m] for m in group if m in labels] for head, group in groups.items()}
    return {head: found[0] for head, found in named.items() if found}


def values(runner: Runner, groups: Groups, query: str, *props: str) -> dict[str, tuple[str, ...]]:
    """The sorted values of each group that has any, over all its members."""
    found = runner.values(query, {member for group in groups.values() for member in group}, *props)
    texts = {head: {v for m in group for v in found.get(m, ())} for head, group in groups.items()}
    return {head: tuple(sorted(texts[head])) for head in groups if texts[head]}


def synonyms(runner: Runner, groups: Groups) -> dict[str, tuple[str, ...]]:
    """Every name of each group but the one that is shown."""
    shown = names(runner, groups)
    every = values(runner, groups, "literals", *runner.profile.labels, *runner.profile.synonyms)
    others = {head: tuple(t for t in every[head] if t != shown.get(head)) for head in every}
    return {head: texts for head, texts in others.items() if texts}


def predicate_names(runner: Runner, predicates: Iterable[str]) -> dict[str, str]:
    """Words for each predicate. Only a code that kgsparql doesn't know takes the graph's label."""
    known = {iri: predicate_name(iri) for iri in predicates}
    codes = {iri: (iri,) for iri in known if re.search(r"\d{2}", known[iri])}
    labels = names(runner, codes)
    return known | {iri: label.replace("_", " ").lower() for iri, label in labels.items()}


def identifiers(runner: Runner, concepts: Iterable[str]) -> dict[str, str]:
    """The CURIE for each concept: DrugBank's or the UMLS's, where it has just one."""
    shown = {concept: compact(concept) for concept in concepts}
    for prefix in STANDARD_PREFIXES:
        for prop in [p for p, known in runner.profile.identifiers.items() if known == prefix]:
            others = [c for c in shown if shown[c].partition(":")[0] not in STANDARD_PREFIXES]
            for concept, (code, *more) in runner.values("literals", others, prop).items():
                if not more:
                    shown[concept] = str(parse(code) or compact(f"{prefix}:{code}"))
    # Two concepts that carry one code must stay apart.
    uses = Counter(shown.values())
    return {concept: curie if uses[curie] == 1 else concept for concept, curie in shown.items()}
