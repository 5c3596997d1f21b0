"""From what a user wrote to the concepts that it may mean. Nothing here chooses among them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from string import capwords

import pyoxigraph as ox

from kgsparql.concepts.identifiers import Identifier, is_iri, parse
from kgsparql.concepts.names import name_keys, plain, without_possessive
from kgsparql.concepts.semantic_types import BEST_FIT, End, fit
from kgsparql.graph import columns
from kgsparql.graph.member import Member
from kgsparql.graph.name_index import index_of
from kgsparql.graph.neighbourhoods import ANSWER_ROLES
from kgsparql.graph.runner import Runner

Matches = dict[str, set[str]]

# Codes that are known without their prefix only once no name has matched, since some are names.
_BARE_CODES: tuple[tuple[End, str, str], ...] = (
    ("gene", "NCBIGene", r"([1-9]\d{0,8})(?:\.0)?"),
    ("gene", "UniProtKB", r"([A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?)(?:-\d+)?"),
    ("drug", "UNII", r"((?=.*\d)[A-Z\d]{10})"),
)
_MOST_REPLACEMENTS = 10


@dataclass(frozen=True)
class Kind:
    """What a name should stand for, and how to learn the types of some concepts."""

    end: End | None = None
    types: Callable[[Iterable[str]], Mapping[str, Collection[str]]] = lambda _: {}

    def fits(self, concepts: Collection[str]) -> dict[str, int]:
        """How well each concept suits, from 0 to ``BEST_FIT``."""
        if self.end is None or not concepts:
            return dict.fromkeys(concepts, BEST_FIT)
        types = self.types(concepts)
        return {iri: fit(self.end, types.get(iri, ())) for iri in concepts}


ANY = Kind()


def by_identifier(runner: Runner, texts: Iterable[str]) -> Matches:
    """The IRIs for each identifier, from the most direct way of holding it that has any.

    An IRI of which the graph knows nothing but treatment edges is no match. A retired concept
    gives way to its replacement.
    """
    profile = runner.profile
    asked = set(texts)
    own = by_own_iri(runner, asked)
    weak = _only_treated(runner, set().union(*own.values()))
    found = {text: iris - weak for text, iris in own.items() if iris - weak}
    identifiers = {text: parsed for text in asked - found.keys() if (parsed := parse(text))}

    def attempt(name: str, prop: str, spell: Callable[[Identifier], list[str]]) -> None:
        keys = {text: spell(i) for text, i in identifiers.items() if text not in found}
        found.update(_gather(keys, runner.values(name, _flat(keys.values()), prop)))

    for prop, prefix in profile.identifiers.items():
        attempt("concepts-by-text", prop, _codes_under(prefix))
    for prop in profile.same:
        attempt("mappings", prop, lambda identifier: identifier.iris)
    for prop in profile.cross_references:
        attempt("concepts-by-text", prop, lambda identifier: identifier.curies)
        attempt("referrers", prop, lambda identifier: identifier.iris)
    return _current(runner, found)


def _current(runner: Runner, found: Matches) -> Matches:
    """The matches, with each retired concept replaced by a successor that the graph has."""
    for _ in range(_MOST_REPLACEMENTS):
        named = runner.values("values", _flat(found.values()), *runner.profile.replaced_by)
        successors = _gather(named, by_own_iri(runner, _flat(named.values())))
        if not successors:
            break
        found = {t: _flat(successors.get(i, {i}) for i in iris) for t, iris in found.items()}
    return found


def by_own_iri(runner: Runner, texts: Collection[str]) -> Matches:
    """Each identifier's IRI as it was given, or else those of its spellings that the graph has."""
    found = _present(runner, {text: [text] for text in texts if _is_valid_iri(text)})
    return found | _spellings(runner, (text for text in texts if text not in found))


def _only_treated(runner: Runner, iris: set[str]) -> set[str]:
    profile = runner.profile
    bare = set(iris)
    for query, properties in (("types", profile.types), ("literals", profile.labels)):
        for prop in properties:
            bare -= runner.values(query, bare, prop).keys()
    if not bare:
        return bare
    rows = runner.edge_rows(bare)
    treats = columns.where(rows["predicate"], lambda p: profile.role(p) in ANSWER_ROLES)
    return set(rows["concept"][treats].unique()) - set(rows["concept"][~treats].unique())


def same_as(runner: Runner, concepts: Collection[str]) -> Matches:
    """The concepts that the graph declares the same as each of these."""
    found = runner.values("mappings", concepts, *runner.profile.same)
    spelt = _spellings(runner, concepts) if runner.profile.merge_spellings else {}
    return found | {concept: found.get(concept, set()) | iris for concept, iris in spelt.items()}


def by_name(runner: Runner, names: Iterable[str], *, scan: bool, kind: Kind = ANY) -> Matches:
    """The IRIs for each name: by label, or else by synonym, or else as a code without its prefix.

    Without ``scan``, only the usual letter cases are tried, and any concept that can be of the
    kind will do. With it, the spelling doesn't matter, and the concepts that suit the kind best
    are the match. Concepts of another kind are a match only where no other has the name.
    """
    profile, enough = runner.profile, BEST_FIT if scan else 1
    steps: list[Callable[[set[str]], Matches]] = []
    for is_synonym, properties in enumerate((profile.labels, profile.synonyms)):
        steps.append(partial(_as_typed, runner, properties))
        steps += [partial(_however_spelt, runner, bool(is_synonym))] * scan
    steps += [partial(_as_bare_codes, runner, kind.end)] * scan

    waiting = set(names)
    found: Matches = {}
    best: dict[str, int] = {}
    for step in steps:
        hits = _current(runner, step(waiting)) if waiting else {}
        fits = {iri: min(n, enough) for iri, n in kind.fits(_flat(hits.values())).items()}
        for name, iris in hits.items():
            if (top := max(fits[iri] for iri in iris)) > best.get(name, -1):
                best[name], found[name] = top, {iri for iri in iris if fits[iri] == top}
        waiting -= {name for name in hits if best[name] == enough}
    return found


def _as_typed(runner: Runner, properties: Collection[str], names: set[str]) -> Matches:
    return _by_text(runner, properties, {name: _letter_cases(name) for name in names})


def _by_text(
    runner: Runner, properties: Collection[str], texts: Mapping[str, Collection[str]]
) -> Matches:
    return _gather(texts, runner.values("concepts-by-text", _flat(texts.values()), *properties))


def _however_spelt(runner: Runner, is_synonym: bool, names: set[str]) -> Matches:
    keys = {name: name_keys(name) for name in names}

    def ask(member: Member) -> Matches:
        properties = member.profile.synonyms if is_synonym else member.profile.labels
        if not member.profile.scan_names:
            forms = {name: (plain(name), without_possessive(name)) for name in names}
            texts = {name: _flat(map(_letter_cases, forms[name])) for name in names}
            return _by_text(member, properties, texts)
        index, wanted = index_of(member), _flat(keys.values())
        hits: Matches = defaultdict(set)
        if not index.is_whole:
            hits.update(_scanned(member, properties, wanted))
        for key, name in index.having(wanted):
            if name.is_synonym == is_synonym:
                hits[key].add(name.concept)
        return _gather(keys, hits)

    found: Matches = defaultdict(set)
    for answer in runner.each(ask):
        for name, iris in answer.items():
            found[name].update(map(runner.canonical, iris))
    return found


def _scanned(member: Member, properties: Collection[str], keys: set[str]) -> Matches:
    """The concepts under each key, as far as the server can work keys out."""
    joined = {key: [key.replace(" ", "")] for key in keys}
    hits = _gather(joined, member.values("concepts-by-name", _flat(joined.values()), *properties))
    # The server drops what stands between two digits too, and so takes H1-2 for H12.
    doubtful = {key for key in hits if re.search(r"\d ?\d", key)}
    names = member.values("literals", _flat(hits[key] for key in doubtful), *properties)
    for key in doubtful:
        hits[key] = {iri for iri in hits[key] if key in _flat(map(name_keys, names.get(iri, ())))}
    return {key: iris for key, iris in hits.items() if iris}


def _as_bare_codes(runner: Runner, end: End | None, names: set[str]) -> Matches:
    codes: Matches = defaultdict(set)
    for own_end, prefix, pattern in _BARE_CODES:
        for name in names if end in (own_end, None) else ():
            if match := re.fullmatch(pattern, name.strip().upper()):
                codes[name].add(f"{prefix}:{match[1]}")
    return _gather(codes, by_identifier(runner, _flat(codes.values())))


def _spellings(runner: Runner, texts: Iterable[str]) -> Matches:
    return _present(runner, {text: parsed.iris for text in texts if (parsed := parse(text))})


def _present(runner: Runner, candidates: Mapping[str, list[str]]) -> Matches:
    if not candidates:
        return {}
    # Most concepts show by a label under their first spelling, which spares reading their edges.
    first = {iris[0] for iris in candidates.values()}
    held = set(runner.values("literals", first, *runner.profile.labels))
    held.update(runner.select_each("present", _flat(candidates.values()) - held)["concept"])
    return _gather(candidates, {iri: {iri} for iri in held})


def _codes_under(prefix: str) -> Callable[[Identifier], list[str]]:
    proper = parse(f"{prefix}:1")

    def spell(identifier: Identifier) -> list[str]:
        codes = [identifier.code, str(identifier), "_".join(identifier)]
        return codes if proper and identifier.prefix == proper.prefix else []

    return spell


def _letter_cases(name: str) -> list[str]:
    name = " ".join(name.split())
    return [name, name.lower(), name.upper(), name.capitalize(), name.title(), capwords(name)]


def _is_valid_iri(text: str) -> bool:
    try:
        return is_iri(text) and bool(ox.NamedNode(text).value)
    except ValueError:
        return False


def _flat(lists: Iterable[Iterable[str]]) -> set[str]:
    return {item for items in lists for item in items}


def _gather(keys: Mapping[str, Collection[str]], hits: Mapping[str, Collection[str]]) -> Matches:
    found: Matches = defaultdict(set)
    for text, spelt in keys.items():
        for key in spelt:
            if key in hits:
                found[text].update(hits[key])
    return dict(found)
