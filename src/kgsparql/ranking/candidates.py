"""The drugs to rank and the diseases to rank them for, as concepts of the graph."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgsparql.concepts.identifiers import compact, parse
from kgsparql.concepts.mention import Mention
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.resolution import Resolution


@dataclass(frozen=True)
class Candidate:
    """One row of a list. It has an ``iri`` if it can be scored, and otherwise a note on why not."""

    identifier: str
    name: str
    iri: str = ""
    note: str = ""


def to_candidates(
    graph: KnowledgeGraph,
    mentions: Sequence[Mention],
    resolution: Resolution,
    *,
    remarks: bool = True,
) -> list[Candidate]:
    """A candidate for each distinct mention. Of several that are one concept, one is scored.

    With ``remarks``, its note says under which other identifiers it was asked for and is known.
    """
    found = resolution.found
    concepts = {found[mention] for mention in mentions if mention in found}
    shown, names = graph.identifiers(concepts), graph.names(concepts)
    groups = graph.groups(concepts)
    # The mention that is scored: one by the concept's own identifier, or else the first.
    scored: dict[str, Mention] = {}
    known = [mention for mention in mentions if mention in found]
    for mention in sorted(known, key=lambda m: compact(m.text) != shown[found[m]]):
        scored.setdefault(found[mention], mention)

    def candidate(mention: Mention) -> Candidate:
        text = compact(mention.text)
        if mention not in found:
            return Candidate(text, mention.name, note=resolution.problems[mention])
        iri = found[mention]
        name = names.get(iri) or scored[iri].name or shown[iri]
        if text != compact(scored[iri].text):
            note = f"the same concept as {name} ({shown[iri]}), and ranked there"
            return Candidate(text, mention.name, note=note)
        notes = []
        if mention in resolution.by_name:
            notes.append(f"found by name: the graph lacks {text}")
        elif remarks and text != shown[iri] and parse(text):
            notes.append(f"asked for as {text}")
        if remarks and (merged := groups[iri][1:]):
            others = f" and {len(merged) - 3} more" if len(merged) > 3 else ""
            notes.append(f"merged with {', '.join(map(compact, merged[:3]))}{others}")
        return Candidate(shown[iri], name, iri, "; ".join(notes))

    return list({item.identifier: item for item in map(candidate, mentions)}.values())


def from_iris(graph: KnowledgeGraph, concepts: Sequence[str]) -> list[Candidate]:
    """A candidate for each concept that the graph itself offered."""
    shown, names = graph.identifiers(concepts), graph.names(concepts)
    return [Candidate(shown[iri], names.get(iri) or shown[iri], iri) for iri in concepts]
