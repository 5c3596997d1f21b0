"""From the drugs and diseases that a user named to concepts of the graph. It never guesses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from kgsparql.concepts.identifiers import compact, is_iri, parse
from kgsparql.concepts.lens import Lens
from kgsparql.concepts.mention import Mention
from kgsparql.errors import UnknownConceptError
from kgsparql.graph import lookup, naming
from kgsparql.graph.runner import Runner
from kgsparql.progress import log

ABSENT = "not in the graph"


@dataclass(frozen=True)
class Resolution:
    """Each mention is in ``found``, with its concept's IRI, or in ``problems``, with the reason.

    ``by_name`` holds those whose identifier the graph lacks, but whose name it has.
    """

    found: Mapping[Mention, str]
    problems: Mapping[Mention, str]
    by_name: frozenset[Mention]


def is_identifier(text: str) -> bool:
    """Whether the text is an IRI or a known CURIE, and so no name."""
    return is_iri(text) or parse(text) is not None


def own_iri(text: str) -> str:
    """The IRI for an identifier that the graph doesn't hold."""
    identifier = parse(text)
    return identifier.iri if identifier else text


def make_lens(runner: Runner, pairs: Sequence[tuple[str, str]]) -> Lens:
    """The user's pairs of identifiers or names, together with the graph's own mappings."""
    texts = {text for pair in pairs for text in pair}
    found = _matches(runner, texts, set)
    links = partial(lookup.same_as, runner)
    heads = Lens([], links).heads(iri for iris in found.values() for iri in iris)
    for text in sorted(found):
        if len({compact(heads.get(iri, iri)) for iri in found[text]}) > 1:
            raise UnknownConceptError(f"In the lens, {text!r} is {_choices(found[text], {})}.")
    names = sorted(text for text in texts if not is_identifier(text))
    if absent := [name for name in names if name not in found]:
        log.warning("The graph lacks %d names of the lens, such as %r.", len(absent), absent[0])
    # An identifier that the graph lacks joins its group all the same, to be looked up by.
    iris = {text: found.get(text) or {own_iri(text)} for text in texts - set(absent)}
    own = [(x, y) for a, b in pairs for x in iris.get(a, ()) for y in iris.get(b, ())]
    return Lens(own, links)


def resolve(
    runner: Runner, lens: Lens, mentions: Iterable[Mention], keep: lookup.Keep
) -> Resolution:
    """Find each mention's concept, by its text or else by the name beside it."""
    asked = set(mentions)
    texts = {mention.text for mention in asked}
    matches = _matches(runner, texts, keep)
    absent = {text: own_iri(text) for text in texts - matches.keys() if is_identifier(text)}
    grouped = lens.heads(absent.values())
    matches |= {text: {iri} for text, iri in absent.items() if iri in grouped}

    spare = {mention for mention in asked if mention.name and mention.text not in matches}
    named = lookup.by_name(runner, {mention.name for mention in spare}, scan=False, keep=keep)
    usable = keep(set().union(*named.values()))
    by_name = {
        m: iris for m in spare if (iris := _compatible(m, named.get(m.name, set()) & usable))
    }
    # Last come IRIs with only treatment edges, so that loading those changes no other match.
    weak = lookup.by_own_iri(runner, absent.keys() - matches.keys())
    hits = {m: matches.get(m.text) or by_name.get(m) or weak.get(m.text, set()) for m in asked}

    heads = lens.heads(iri for iris in hits.values() for iri in iris)
    concepts = {m: {heads.get(iri, iri) for iri in iris} for m, iris in hits.items()}
    found = {mention: min(iris) for mention, iris in concepts.items() if len(iris) == 1}
    labels = naming.names(runner, lens.groups(c for m in asked - found.keys() for c in concepts[m]))
    problems = {m: _choices(concepts[m], labels) for m in asked - found.keys()}
    return Resolution(found, problems, frozenset(by_name.keys() & found.keys()))


def find(runner: Runner, lens: Lens, text: str, keep: lookup.Keep) -> str:
    """The one concept with this name or identifier, or an error that lists the choices."""
    mention = Mention(text.strip())
    resolution = resolve(runner, lens, [mention], keep)
    if mention in resolution.found:
        return resolution.found[mention]
    problem = resolution.problems[mention]
    if problem != ABSENT:
        advice = "If they are one concept, join them with --lens."
    elif not is_identifier(text) and (similar := lookup.similar_names(runner, text)):
        choices = (f"\n  {compact(iri)}  {name}" for iri, name in similar[:8])
        advice = "Did you mean one of these?" + "".join(choices)
    else:
        advice = (
            "Look for it with `kgsparql search`, and check with `kgsparql inspect` that the "
            f"profile ({runner.profile.name}) fits the graph."
        )
    raise UnknownConceptError(f"{text!r} is {problem}. {advice}")


def _matches(runner: Runner, texts: set[str], keep: lookup.Keep) -> lookup.Matches:
    identifiers = set(filter(is_identifier, texts))
    by_name = lookup.by_name(runner, texts - identifiers, scan=True, keep=keep)
    return lookup.by_identifier(runner, identifiers) | by_name


def _compatible(mention: Mention, iris: Iterable[str]) -> set[str]:
    """Concepts of the mention's name, but none that has another code under the same prefix."""
    wanted = parse(mention.text)
    return {iri for iri in iris if not (wanted and compact(iri).startswith(f"{wanted.prefix}:"))}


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
