"""From what a user wrote to the concepts that it may mean. Nothing here chooses among them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from string import capwords

import pyoxigraph as ox

from kgsparql.concepts.identifiers import Identifier, is_iri, parse
from kgsparql.graph import columns
from kgsparql.graph.neighbourhoods import ANSWER_ROLES
from kgsparql.graph.runner import Runner

Matches = dict[str, set[str]]
# Picks, from some concepts, those of the kind that is wanted.
Keep = Callable[[set[str]], set[str]]


def by_identifier(runner: Runner, texts: Iterable[str]) -> Matches:
    """The IRIs for each identifier, from the most direct way of holding it that has any.

    An IRI of which the graph knows nothing but treatment edges is no match.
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


def by_name(runner: Runner, names: Iterable[str], *, scan: bool, keep: Keep = set) -> Matches:
    """The IRIs for each name: by label or else by synonym, in any letter case.

    The usual spellings come from the index. Only with ``scan`` are all names read for the rest.
    Concepts that ``keep`` passes over are a match only where no other has the name.
    """
    asked = set(names)
    found: Matches = {}
    unkept: Matches = {}
    ways: list[tuple[str, Callable[[str], list[str]]]] = [("concepts-by-text", _letter_cases)]
    if scan and runner.profile.scan_names:
        ways.append(("concepts-by-name", lambda name: [name_key(name)]))
    for properties in (runner.profile.labels, runner.profile.synonyms):
        for query, spell in ways:
            keys = {name: spell(name) for name in asked if name not in found}
            hits = _gather(keys, runner.values(query, _flat(keys.values()), *properties))
            kept = keep(set().union(*hits.values()))
            found |= {name: iris & kept for name, iris in hits.items() if iris & kept}
            unkept = hits | unkept
    return unkept | found


def name_key(name: str) -> str:
    """A name as the query ``concepts-by-name`` compares it."""
    return re.sub(r"[ ,'’-]", "", name.lower())


def similar_names(runner: Runner, text: str) -> list[tuple[str, str]]:
    """Concepts with a name that holds the text or looks like it, as IRI and name, best first."""
    from rapidfuzz import fuzz, utils

    words = sorted(re.findall(r"\w+", text), key=len, reverse=True)[:2]
    if not words or not runner.profile.scan_names:
        return []
    # A misspelt word mostly keeps its start or its end.
    loose = [f"{word[:4]}|{word[-4:]}" for word in words]
    scores: dict[tuple[str, str], float] = {}
    for patterns, floor in ((words, 0), (loose, 60), (loose[:1], 60)):
        for prop in (*runner.profile.labels, *runner.profile.synonyms):
            if not runner.may_answer("search", prop):
                continue
            rows = runner.select("search", property=prop, pattern=patterns[0], also=patterns[-1])
            for iri, name in zip(rows["concept"], rows["name"], strict=True):
                score = fuzz.token_sort_ratio(text, name, processor=utils.default_process)
                if score >= floor:
                    scores[iri, name] = score
        if scores:
            break
    best: dict[str, str] = {}
    for iri, name in sorted(scores, key=lambda hit: (-scores[hit], hit)):
        best.setdefault(iri, name)
    return list(best.items())


def _spellings(runner: Runner, texts: Iterable[str]) -> Matches:
    return _present(runner, {text: parsed.iris for text in texts if (parsed := parse(text))})


def _present(runner: Runner, candidates: Mapping[str, list[str]]) -> Matches:
    if not candidates:
        return {}
    rows = runner.select_each("present", _flat(candidates.values()))
    return _gather(candidates, {iri: {iri} for iri in rows["concept"].tolist()})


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


def _flat(lists: Iterable[list[str]]) -> set[str]:
    return {item for items in lists for item in items}


def _gather(keys: Mapping[str, list[str]], hits: Mapping[str, Collection[str]]) -> Matches:
    found: Matches = defaultdict(set)
    for text, spelt in keys.items():
        for key in spelt:
            if key in hits:
                found[text].update(hits[key])
    return dict(found)
