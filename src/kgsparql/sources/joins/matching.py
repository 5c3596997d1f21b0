"""The rules by which two concepts are one, from the surest to the least sure."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations, product

from kgsparql.concepts.names import name_key
from kgsparql.errors import InputError
from kgsparql.sources.joins.groups import MAX_MEMBERS, NUMBER, Group, Groups, Pair
from kgsparql.sources.joins.holdings import FETCHED, Holdings, key_vocabulary, vocabulary

# These classify: two diseases under one heading needn't be one disease.
_COARSE = re.compile(r"MESH|ICD.*|ATC|MEDDRA|OMIMPS|NCBITaxon", re.IGNORECASE)
_LONGEST_ABBREVIATION = 6


def match(held: Holdings) -> Groups:
    """Group the concepts of all sources."""
    groups = Groups(held)
    groups.join_clear(held.same, link=False)
    groups.join_all(_spelt_twice(held), Group.same_kind)
    for old, new in sorted(held.replacements()):
        if groups.of(old).same_kind(groups.of(new)):
            groups.obsolete.add(old)
            groups.join(old, new)
    groups.join_clear(held.equivalent)
    groups.join_all(_known_to_fetch(held), Group.same_kind)

    cited, namesakes = list(_cited(held)), list(_namesakes(held))
    # Reading every synonym is the slowest step, and only a term that is still alone needs it.
    alone = (iri for iri in held.own if held.names(iri) and groups.namers(iri).bit_count() < 2)
    is_needed = held.everyone.bit_count() > 1 and any(map(vocabulary, alone))
    synonymous = list(_synonymous(held)) if is_needed else []
    alike = {frozenset(pair) for pair in (*namesakes, *synonymous)}
    groups.join_clear(pair for pair in cited if frozenset(pair) in alike)
    exact = [
        (citer, iri)
        for citer, iri in cited
        if iri not in held.namers
        or groups.of(citer).kind == "gene"
        or held.cites_one(citer, vocabulary(iri))
    ]
    groups.join_clear(exact)
    groups.join_clear(pair for pair in namesakes if _same_symbol(held, groups, pair))
    groups.join_clear(pair for pair in synonymous if _both(groups, pair, "drug", "disease"))
    shared = _sharing(held)
    groups.join_clear(pair for pair in shared if _both(groups, pair, "gene", "disease"))
    groups.join_clear(exact)  # those whose rivals have since proved to be one

    _join_names(held, groups)
    _join_numbers(held, groups)
    return groups


def _apart(held: Holdings, one: str, other: str) -> bool:
    """Whether one source describes both, and so has had its say."""
    return one == other or bool(held.namers.get(one, 0) & held.namers.get(other, 0))


def _both(groups: Groups, pair: Pair, *kinds: str) -> bool:
    return groups.of(pair[0]).kind == groups.of(pair[1]).kind in kinds


def _spelt_twice(held: Holdings) -> Iterator[Pair]:
    """One identifier under two IRIs. A source that uses both means two things."""
    for iris in held.by_key.values():
        for one, other in combinations(iris, 2):
            if not held.holders[one] & held.holders[other]:
                yield one, other


def _known_to_fetch(held: Holdings) -> Iterator[Pair]:
    """An identifier that leads to a fetched concept goes on doing so once a file uses it."""
    for key, citers in held.citers.items():
        if key in held.by_key:
            fetched = [iri for iri, sources in citers.items() if sources & FETCHED]
            if len(fetched) == 1:
                yield from product(held.own.intersection(held.by_key[key]), fetched)


def _cited(held: Holdings) -> Iterator[Pair]:
    for key, citers in held.citers.items():
        if key in held.by_key and not NUMBER.fullmatch(key):
            for citer, iri in product(citers, held.by_key[key]):
                if (iri in held.own or citers[citer] != FETCHED) and not _apart(held, citer, iri):
                    yield citer, iri


def _identified_pairs(
    held: Holdings, ones: Collection[str], others: Collection[str]
) -> Iterator[Pair]:
    if len(ones) * len(others) <= MAX_MEMBERS**2:
        for one, other in product(ones, others):
            is_ours = one in held.own or other in held.own
            if is_ours and not _apart(held, one, other) and vocabulary(one) and vocabulary(other):
                yield one, other


def _namesakes(held: Holdings) -> Iterator[Pair]:
    for key, iris in held.by_label.items():
        if key and len(iris) > 1:
            yield from _identified_pairs(held, iris, iris)


def _synonymous(held: Holdings) -> Iterator[Pair]:
    for key, iris in held.by_synonym.items():
        if len(key) > _LONGEST_ABBREVIATION:
            yield from _identified_pairs(held, held.by_label[key], iris)


def _sharing(held: Holdings) -> Iterator[Pair]:
    """Concepts that two sources map to one identifier."""
    for key, citers in held.citers.items():
        if (
            len(set(citers.values())) > 1
            and (prefix := key_vocabulary(key))
            and not _COARSE.fullmatch(prefix)
        ):
            exact = [iri for iri in citers if held.cites_one(iri, prefix)]
            pairs = _identified_pairs(held, exact, exact)
            yield from ((one, other) for one, other in pairs if not citers[one] & citers[other])


def _same_symbol(held: Holdings, groups: Groups, pair: Pair) -> bool:
    """Letter case is all that tells the mouse's Pkd1 from the human PKD1."""
    is_gene = any(groups.of(iri).kind == "gene" for iri in pair)
    return not is_gene or not set(held.names(pair[0])).isdisjoint(held.names(pair[1]))


def _join_names(held: Holdings, groups: Groups) -> None:
    """Give each concept that has no identifier the one concept that bears its name."""
    nameless = [iri for iri in sorted(held.own) if held.names(iri) and not vocabulary(iri)]
    for identified in (True, False):
        for iri in nameless:
            group = groups.of(iri)
            if group.identified or iri in groups.doubts:
                continue
            for bearers in _bearers(held, iri, is_gene=group.kind == "gene"):
                found = {
                    groups.of(other): other
                    for other in sorted(bearers)
                    if groups.of(other).identified == identified and groups.of(other) is not group
                }
                choices = _likeliest([other for other in found if group.fits(other)])
                if len(choices) == 1:
                    groups.join(iri, found[choices[0]])
                elif choices:
                    groups.doubts[iri] = {found[choice] for choice in choices}
                if choices:
                    break


def _bearers(held: Holdings, iri: str, *, is_gene: bool) -> Iterator[Collection[str]]:
    def under(index: dict[str, list[str]] | dict[str, set[str]], names: Iterable[str]) -> set[str]:
        found = (index.get(name_key(name) or " ", ()) for name in names)
        # A name that so many bear, such as "unknown", names nothing.
        return {other for bearers in found if len(bearers) <= MAX_MEMBERS for other in bearers}

    yield under(held.by_label, held.names(iri))
    if is_gene:  # a symbol in place of the identifier, and the long name beside it
        yield under(held.by_label, held.spellings.get(iri, ()))
    yield under(held.by_synonym, held.names(iri))


def _likeliest(choices: list[Group]) -> list[Group]:
    """Pathways are named after diseases and drugs, and the name alone means the latter."""
    return [group for group in choices if group.kind != "other"] or choices


def _join_numbers(held: Holdings, groups: Groups) -> None:
    """Give each bare number of a table of edges the node that has it."""
    for key, iris in held.by_key.items():
        if number := NUMBER.fullmatch(key):
            citers = held.citers.get(key) or held.citers.get(number[1], {})
            nodes = {groups.of(c): c for c in citers if groups.of(c).same_kind(groups.of(iris[0]))}
            if len(nodes) > 1:
                first, second, *_ = sorted(min(held.names(c), default=c) for c in nodes.values())
                raise InputError(
                    f"An edge has the number {number[1].removeprefix('local:')}, which stands for "
                    f"both {first} and {second}. Give the edges columns of types, or load each "
                    "graph's nodes and edges with a `prefix=` of their own."
                )
            for node in nodes.values():
                groups.join(iris[0], node)
