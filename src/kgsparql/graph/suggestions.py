"""Names that hold some text, begin with it or look like it. None of them is taken for a match."""

import re
from collections.abc import Callable, Iterable, Sequence

from kgsparql.concepts.names import name_key, plain, without_possessive
from kgsparql.graph.lookup import ANY, Kind
from kgsparql.graph.member import Member
from kgsparql.graph.name_index import Name, index_of
from kgsparql.graph.runner import Runner

MOST_NAMES = 2000
MOST_COMPARED = 20_000
LEAST_LIKENESS = 60
_LONGEST_TEXT = 300


def similar_names(runner: Runner, text: str, kind: Kind = ANY) -> list[tuple[str, str]]:
    """Concepts with a name or synonym near the text, as IRI and that name, best first."""
    best = first_of_each(_by_likeness(text, [*containing(runner, text), *resembling(runner, text)]))
    fits = kind.fits([name.concept for name in best[:200]])
    return [(name.concept, name.text) for name in best[:200] if fits[name.concept]]


def containing(runner: Runner, text: str) -> list[Name]:
    """The names that hold the two longest words of the text, the most alike first."""
    words = _words(text)
    names = _with_pieces(runner, [[word] for word in words], MOST_NAMES)
    return _by_likeness(text, [n for n in names if all(word in plain(n.text) for word in words)])


def resembling(runner: Runner, text: str) -> list[Name]:
    """The names of which the text may be a misspelling, the most alike first."""
    # A misspelt word mostly keeps its start or its end.
    ends = [[w[:size], w[-size:]] for w in _words(text) for size in [min(4, (len(w) + 1) // 2)]]
    for groups in [ends, ends[:1]][: len(ends)]:
        names = _by_likeness(text, _with_pieces(runner, groups, MOST_COMPARED), LEAST_LIKENESS)
        if names:
            return names
    return []


def starting(runner: Runner, text: str) -> list[Name]:
    """The names that begin with the text: the whole name first, then labels, then short ones."""
    key = name_key(text)

    def ask(member: Member) -> list[Name]:
        index = index_of(member)
        if index.is_whole:
            return index.starting(key, MOST_NAMES)
        return [name for name in containing(member, text) if name_key(name.text).startswith(key)]

    def order(name: Name) -> tuple[bool, bool, int, Name]:
        is_whole = len(name.text) <= len(text) + 3 and name_key(name.text) == key
        return not is_whole, name.is_synonym, len(name.text), name

    return sorted(_from_each(runner, ask), key=order) if key else []


def with_initials(runner: Runner, letters: str) -> list[Name]:
    """The labels that these letters abbreviate, in the members whose names are all indexed."""
    names = _from_each(runner, lambda m: [] if m.host else index_of(m).with_initials(letters))
    return [name for name in names if len(name.text.split()) == len(letters)]


def first_of_each(names: Iterable[Name]) -> list[Name]:
    """The first name of each concept."""
    first: dict[str, Name] = {}
    for name in names:
        first.setdefault(name.concept, name)
    return list(first.values())


def _words(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", without_possessive(text[:_LONGEST_TEXT]))
    return sorted(words, key=len, reverse=True)[:2]


def _with_pieces(runner: Runner, groups: Sequence[Sequence[str]], most: int) -> list[Name]:
    """The shortest names that hold some piece from each of one or two groups."""

    def ask(member: Member) -> list[Name]:
        index, profile = index_of(member), member.profile
        names = index.containing(groups, most)
        patterns = {"pattern": "|".join(groups[0]), "also": "|".join(groups[-1])}
        for prop in () if index.is_whole else (*profile.labels, *profile.synonyms):
            if member.may_answer("search", prop):
                rows = member.select("search", property=prop, **patterns)
                pairs = zip(rows["concept"], rows["name"], strict=True)
                names += [Name(iri, text, prop not in profile.labels) for iri, text in pairs]
        return names

    return _from_each(runner, ask) if groups else []


def _from_each(runner: Runner, ask: Callable[[Member], list[Name]]) -> list[Name]:
    answers = runner.each(lambda member: ask(member) if member.profile.scan_names else [])
    return [Name(runner.canonical(n.concept), *n[1:]) for names in answers for n in names]


def _by_likeness(text: str, names: Iterable[Name], least: float = 0) -> list[Name]:
    from rapidfuzz import fuzz, utils

    wanted = utils.default_process(without_possessive(text[:_LONGEST_TEXT]))
    scores = {}
    for name in set(names):
        other = utils.default_process(without_possessive(name.text))
        scores[name] = max(fuzz.ratio(wanted, other), fuzz.token_sort_ratio(wanted, other))
    alike = (name for name in scores if scores[name] >= least)
    return sorted(alike, key=lambda name: (-scores[name], name.is_synonym, name))
