"""From the drugs and diseases that a user named to concepts of the graph. It never guesses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from kgsparql.concepts.identifiers import compact, is_iri, parse
from kgsparql.concepts.lens import STANDARD_PREFIXES, Find, Groups, Lens, Mappings
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End, group_of
from kgsparql.concepts.vocabulary import KGS
from kgsparql.errors import AmbiguousConceptError, Match, UnknownConceptError, WrongKindError
from kgsparql.graph import lookup, provenance
from kgsparql.graph.namesakes import namesakes
from kgsparql.graph.runner import Runner
from kgsparql.graph.suggestions import similar_names
from kgsparql.graph.typing_rules import Typer
from kgsparql.progress import log

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

ABSENT = "not in the graph"
MOST_SUGGESTIONS = 8


@dataclass(frozen=True)
class Resolution:
    """Each mention is in ``found``, with its concept's IRI, or in ``problems``, with the reason.

    ``by_name`` holds those whose identifier the graph lacks, but whose name it has. ``choices``
    holds the concepts that each ambiguous one fits.
    """

    found: Mapping[Mention, str]
    problems: Mapping[Mention, str]
    by_name: frozenset[Mention]
    choices: Mapping[Mention, tuple[str, ...]] = field(default_factory=dict)

    def revised(
        self, fitting: Mapping[Mention, Sequence[str]], names: Mapping[str, str]
    ) -> "Resolution":
        """The same, where some mentions fit these concepts instead."""
        before = {m: (iri,) for m, iri in self.found.items()} | dict(self.choices)
        after = before | {mention: tuple(sorted(iris)) for mention, iris in fitting.items()}
        found = {mention: iris[0] for mention, iris in after.items() if len(iris) == 1}
        choices = {mention: iris for mention, iris in after.items() if len(iris) > 1}
        problems = {**self.problems, **{m: _choices(after[m], names) for m in fitting}}
        problems = {mention: why for mention, why in problems.items() if mention not in found}
        return Resolution(found, problems, self.by_name, choices)


def is_identifier(text: str) -> bool:
    """Whether the text is an IRI or a known CURIE, and so no name."""
    return is_iri(text) or parse(text) is not None


def own_iri(text: str) -> str:
    """The IRI for an identifier that the graph doesn't hold."""
    identifier = parse(text)
    return identifier.iri if identifier else text


def make_lens(runner: Runner, typer: Typer, pairs: Sequence[tuple[str, str]]) -> Lens:
    """The user's pairs of identifiers or names, together with the graph's own mappings."""
    texts = {text for pair in pairs for text in pair}
    found = _matches(runner, texts, lookup.ANY)
    links = _mappings(runner, typer)
    plain = Lens([], links)
    heads = plain.heads(iri for iris in found.values() for iri in iris)
    for text in sorted(found):
        if len({compact(heads.get(iri, iri)) for iri in found[text]}) > 1:
            raise AmbiguousConceptError(
                f"In the lens, {text!r} is {_choices(found[text], {})}.",
                text=text,
                choices=(Match(compact(iri), "") for iri in sorted(found[text])),
            )
    names = sorted(text for text in texts if not is_identifier(text))
    if absent := [name for name in names if name not in found]:
        log.warning("The graph lacks %d names of the lens, such as %r.", len(absent), absent[0])
    # An identifier that the graph lacks joins its group all the same, to be looked up by.
    iris = {text: found.get(text) or {own_iri(text)} for text in texts - set(absent)}
    own = [(x, y) for a, b in pairs for x in iris.get(a, ()) for y in iris.get(b, ())]
    return Lens([*own, *namesakes(runner, typer, plain)], links)


def _mappings(runner: Runner, typer: Typer) -> Mappings:
    def same(concepts: Collection[str]) -> lookup.Matches:
        stated, bridged = lookup.same_as(runner, concepts), runner.bridged(concepts)
        return stated | {iri: stated.get(iri, set()) | bridged[iri] for iri in bridged}

    def joined(concepts: Collection[str]) -> lookup.Matches:
        found = runner.values("values", concepts, KGS + "joinedTo")
        return {alias: set(map(runner.canonical, heads)) for alias, heads in found.items()}

    def apart(find: Find, concepts: Collection[str]) -> Mapping[str, Collection[str]]:
        # Whichever request meets a concept first does this work, so it is on no one's record.
        with provenance.recording(apart=True):
            return find(concepts)

    finds: list[Find] = [same, joined, lambda iris: typer.types({iri: (iri,) for iri in iris})]
    return Mappings(*(partial(apart, find) for find in finds))


def resolve(graph: "KnowledgeGraph", mentions: Iterable[Mention], end: End | None) -> Resolution:
    """Find each mention's concept, by its text or else by the name beside it."""
    runner, lens, kind = graph.runner, graph.lens, lookup.Kind(end, graph.types)
    asked = set(mentions)
    texts = {mention.text for mention in asked}
    matches = _matches(runner, texts, kind)
    absent = {text: own_iri(text) for text in texts - matches.keys() if is_identifier(text)}
    grouped = lens.heads(absent.values())
    matches |= {text: {iri} for text, iri in absent.items() if iri in grouped}

    spare = {mention for mention in asked if mention.name and mention.text not in matches}
    named = lookup.by_name(runner, {mention.name for mention in spare}, scan=False, kind=kind)
    usable = lens.groups(graph.may_be(end, set().union(*named.values())))
    by_name = {m: iris for m in spare if (iris := _compatible(m, named.get(m.name, ()), usable))}
    # Last come IRIs with only treatment edges, so that loading those changes no other match.
    weak = lookup.by_own_iri(runner, absent.keys() - matches.keys())
    hits = {m: matches.get(m.text) or by_name.get(m) or weak.get(m.text, set()) for m in asked}

    heads = lens.heads(iri for iris in hits.values() for iri in iris)
    concepts = {m: {heads.get(iri, iri) for iri in iris} for m, iris in hits.items()}
    found = {mention: min(iris) for mention, iris in concepts.items() if len(iris) == 1}
    choices = {m: tuple(sorted(iris)) for m, iris in concepts.items() if len(iris) > 1}
    labels = graph.names(iri for iris in choices.values() for iri in iris)
    problems = {m: _choices(concepts[m], labels) for m in asked - found.keys()}
    return Resolution(found, problems, frozenset(by_name.keys() & found.keys()), choices)


def failure(
    graph: "KnowledgeGraph", mention: Mention, outcome: Resolution, end: End | None
) -> UnknownConceptError:
    """Why a mention led to no concept of the kind, with the choices or some suggestions."""
    text = mention.text
    fitting = [outcome.found[mention]] if mention in outcome.found else []
    fitting += outcome.choices.get(mention, ())
    types = graph.types(fitting)
    if fitting and not graph.may_be(end, set(fitting)):
        names = sorted(set().union(*types.values()))
        return WrongKindError(
            f"{text!r} is no {end}: the graph types it as {'; '.join(names)}. "
            f"Look the {end} up with `kgsparql search`.",
            text=text,
            wanted=str(end),
            types=names,
        )
    if fitting:
        choices = _described(graph, dict.fromkeys(fitting, ""))
        # Only twins are worth joining: concepts of one name and one sort.
        sorts = {group_of(types[iri]) for iri in types}
        are_twins = len(sorts) <= 1 and len({name.casefold() for _, name in choices}) == 1
        advice = " If they are one concept, join them with `lens=`." * are_twins
        message = f"{text!r} is {outcome.problems[mention]}.{advice}"
        return AmbiguousConceptError(message, text=text, choices=choices)
    suggestions = [] if is_identifier(text) else _suggestions(graph, text, end)
    if suggestions:
        lines = (f"\n  {identifier}  {name}" for identifier, name in suggestions)
        advice = "Did you mean one of these?" + "".join(lines)
    else:
        advice = (
            "Look for it with `kgsparql search`, and check with `kgsparql inspect` that the "
            f"profile ({graph.profile_name}) fits the graph."
        )
    return UnknownConceptError(
        f"{text!r} is {ABSENT}. {advice}", text=text, suggestions=suggestions
    )


def _suggestions(graph: "KnowledgeGraph", text: str, end: End | None) -> list[Match]:
    similar = similar_names(graph.runner, text, lookup.Kind(end, graph.types))
    heads = graph.heads(iri for iri, _ in similar)
    best: dict[str, str] = {}
    for iri, name in similar:
        if len(best) < MOST_SUGGESTIONS:
            best.setdefault(heads.get(iri, iri), name)
    return _described(graph, best)


def _described(graph: "KnowledgeGraph", matched: Mapping[str, str]) -> list[Match]:
    """Concepts by their own names, with the synonym that matched, if it was one."""
    names, shown = graph.names(matched), graph.identifiers(matched)
    described = []
    for iri, synonym in matched.items():
        name = names.get(iri, synonym)
        is_other = synonym and synonym.casefold() != name.casefold()
        described.append(Match(shown[iri], f"{name} ({synonym})" if is_other else name))
    return described


def _matches(runner: Runner, texts: set[str], kind: lookup.Kind) -> lookup.Matches:
    identifiers = set(filter(is_identifier, texts))
    found = lookup.by_identifier(runner, identifiers)
    # Some drugs' code names, such as "MP 470", read as identifiers.
    doubtful = {text for text in identifiers - found.keys() if _may_be_name(text)}
    return found | lookup.by_name(runner, texts - identifiers | doubtful, scan=True, kind=kind)


def _may_be_name(text: str) -> bool:
    return ":" not in text and not compact(text).startswith(STANDARD_PREFIXES)


def _compatible(mention: Mention, iris: Iterable[str], usable: Groups) -> set[str]:
    """The usable concepts, but none that has another code under the mention's own prefix."""
    wanted = parse(mention.text)
    rival = (f"{wanted.prefix}:",) if wanted else ()
    return {
        iri
        for iri in iris
        if iri in usable and not any(compact(alias).startswith(rival) for alias in usable[iri])
    }


def _choices(iris: Collection[str], names: Mapping[str, str]) -> str:
    shown = sorted(iris)[:10]
    if not shown:
        return ABSENT
    if len({compact(iri) for iri in iris}) == 1:
        return (
            f"ambiguous: the graph spells it {' and '.join(shown)}; give one of these, or set "
            "`merge_spellings = true` in a profile"
        )
    options = ", ".join(f"{compact(iri)} {names.get(iri, '')}".strip() for iri in shown)
    return f"ambiguous: give one of {options}"
