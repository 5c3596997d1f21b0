"""Find concepts by a name, a part of one, or an identifier."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd

from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import BEST_FIT, ENDS, End, fit
from kgsparql.graph import suggestions
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.name_index import Name

# Names are typed in small lots, since the first lot mostly fills the list.
_LOT = 100


class Completion(NamedTuple):
    """A concept that some typed letters may lead to. ``synonym`` is set if it was what matched."""

    iri: str
    identifier: str
    name: str
    synonym: str
    kind: End


def search(graph: KnowledgeGraph, text: str, *, limit: int = 20) -> pd.DataFrame:
    """The closest concepts first: ``identifier``, ``name``, ``types`` and ``synonym``."""
    mention = Mention(text.strip())
    outcome = graph.resolve([mention])
    matched = dict.fromkeys([*outcome.found.values(), *outcome.choices.get(mention, ())], "")
    near = suggestions.containing(graph.runner, text)
    if not near and not matched:
        near = suggestions.resembling(graph.runner, text)
    for name in _as_heads(graph, suggestions.first_of_each(near)[: limit + _LOT]):
        matched[name.concept] = matched.get(name.concept) or name.text
    iris = list(matched)[:limit]
    names, types, shown = graph.names(iris), graph.types(iris), graph.identifiers(iris)
    rows = [
        (
            shown[iri],
            names.get(iri, ""),
            "; ".join(types.get(iri, ())),
            "" if matched[iri] == names.get(iri) else matched[iri],
        )
        for iri in iris
    ]
    return pd.DataFrame(rows, columns=["identifier", "name", "types", "synonym"])


def complete(
    graph: KnowledgeGraph, text: str, *, kind: End | None = None, limit: int = 10
) -> list[Completion]:
    """The diseases and drugs, or those of one ``kind``, for a name that is still being typed.

    Names and synonyms that begin with the text come first, and then those that hold it.
    """
    found = dict(islice(_of_kinds(graph, text.strip(), [kind] if kind else ENDS[::-1]), limit))
    names, shown = graph.names(found), graph.identifiers(found)
    completions = []
    for iri, (matched, end) in found.items():
        name = names.get(iri, matched)
        synonym = "" if matched.casefold() == name.casefold() else matched
        completions.append(Completion(iri, shown[iri], name, synonym, end))
    return completions


def _of_kinds(
    graph: KnowledgeGraph, text: str, kinds: Sequence[End]
) -> Iterator[tuple[str, tuple[str, End]]]:
    """Each concept once, with the name that matched and its kind. Nothing is asked in advance."""
    seen = set()
    for find in (suggestions.starting, suggestions.containing)[: 1 + (len(text) > 2)]:
        names = suggestions.first_of_each(find(graph.runner, text))
        for start in range(0, len(names), _LOT):
            lot = _as_heads(graph, names[start : start + _LOT])
            types = graph.types(name.concept for name in lot)
            for iri, matched, _ in lot:
                fitting = [end for end in kinds if fit(end, types.get(iri, ())) == BEST_FIT]
                if fitting and iri not in seen:
                    seen.add(iri)
                    yield iri, (matched, fitting[0])


def _as_heads(graph: KnowledgeGraph, names: Sequence[Name]) -> list[Name]:
    heads = graph.heads(name.concept for name in names)
    return [name._replace(concept=heads.get(name.concept, name.concept)) for name in names]
