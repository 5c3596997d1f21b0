"""Each piece of evidence as a chain of concepts that reads from the drug to the disease."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from kgsparql.methods.scorer import Edge, Evidence, Precedent
from kgsparql.output import wording
from kgsparql.ranking.results import Ranking

_COLOURS = {
    "Anatomy": "#a8761a",
    "Chemicals & Drugs": "#16876f",
    "Disorders": "#c8553d",
    "Genes & Molecular Sequences": "#2c6fbb",
    "Living Beings": "#6f8a1f",
    "Phenomena": "#1b93ad",
    "Physiology": "#8659b5",
    "Procedures": "#bd4f8e",
}
_OTHER = "Other or untyped"
COLOURS = {**_COLOURS, _OTHER: "#737d87"}

_SMALLEST_HUB = 10


@dataclass(frozen=True)
class Node:
    """A box. ``group`` is a key of :data:`COLOURS`."""

    iri: str
    label: str
    group: str
    hub: bool = False


@dataclass(frozen=True)
class Link:
    """The line between two neighbours in a chain.

    ``note`` names its sources, or says what makes the two alike. A line of the kind "inferred"
    is one that nobody states. ``arrow`` is "forward" where the label reads towards the disease.
    """

    label: str
    note: str = ""
    arrow: Literal["forward", "backward", ""] = ""
    kind: Literal["stated", "stopped", "inferred"] = "stated"


@dataclass(frozen=True)
class Chain:
    """Boxes, the lines between them, and the piece's edges that no line stands for."""

    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    other_edges: tuple[Edge, ...]


def is_stopped(case: Precedent) -> bool:
    """Whether a precedent is a trial that ended early."""
    return not case.approved and case.status != "Trial"


def supports(piece: Evidence) -> bool:
    """Whether a piece may be drawn without its label, where a line reads as support."""
    return piece.fall >= 0 and not (piece.precedent and is_stopped(piece.precedent))


class Network:
    """Turns a ranking's pieces of evidence into chains."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking

    def chain(self, drug: str, disease: str, piece: Evidence) -> Chain:
        """One piece of evidence for the pair with these IRIs."""
        if piece.precedent:
            return self._precedent(drug, disease, piece.precedent, piece)
        stops = [drug, *piece.via, disease]
        steps = [
            [edge for edge in piece.edges if {edge.subject, edge.object} == {left, right}]
            for left, right in pairwise(stops)
        ]
        links = [self._step(left, edges) for left, edges in zip(stops, steps, strict=False)]
        if piece.action and piece.via:
            links[0] = Link(piece.action, links[0].note, "forward")
        # A target that many drugs share is still how this one acts.
        target = piece.via[:1] if piece.action else ()
        middle = (self._node(iri, may_be_hub=iri not in target) for iri in piece.via)
        others = tuple(edge for edge in piece.edges if not any(edge in step for step in steps))
        return Chain((self._node(drug), *middle, self._node(disease)), tuple(links), others)

    @cached_property
    def _hub_degree(self) -> int:
        """Hubs are the best-connected fifth of the concepts in the evidence."""
        pieces = (piece for pieces in self._ranking.evidence.values() for piece in pieces)
        via = {iri for piece in pieces for iri in piece.via}
        degrees = sorted(wording.concept(self._ranking, iri).degree for iri in via)
        return max([_SMALLEST_HUB, *degrees[len(degrees) * 4 // 5 :][:1]])

    def _name(self, iri: str) -> str:
        return wording.name(self._ranking, iri)

    def _node(self, iri: str, *, may_be_hub: bool = False) -> Node:
        concept = wording.concept(self._ranking, iri)
        group = concept.group if concept.group and concept.group in _COLOURS else _OTHER
        return Node(iri, self._name(iri), group, may_be_hub and concept.degree >= self._hub_degree)

    def _step(self, left: str, edges: Sequence[Edge]) -> Link:
        if not edges:
            return Link("linked indirectly", kind="inferred")
        graphs = dict.fromkeys(source for edge in edges for source in edge.sources)
        sources = wording.source_names(self._ranking, graphs)
        said = [(wording.relation(self._ranking, edge.predicate), edge) for edge in edges]
        forward = {words: edge for words, edge in said if edge.subject == left}
        backward = {words: edge for words, edge in said if edge.subject != left}
        if not forward:
            return Link(", ".join(backward), sources, "backward")
        if forward.keys() == backward.keys():
            return Link(", ".join(forward), sources)
        # One arrow can't serve both ways, so what runs against it is spelt out.
        against = [
            f"{self._name(edge.subject)} {words} {self._name(edge.object)}"
            for words, edge in backward.items()
            if words not in forward
        ]
        return Link("; ".join([", ".join(forward), *against]), sources, "forward")

    def _likeness(self, shared: Sequence[str], related: bool, words: Sequence[str] = ()) -> Link:
        reasons = ["sharing " + " and ".join(map(self._name, shared))] if shared else []
        if words:
            reasons.append("both names have " + " and ".join(f"“{word}”" for word in words))
        return Link("related to" if related else "resembles", "; ".join(reasons), kind="inferred")

    def _precedent(self, drug: str, disease: str, case: Precedent, piece: Evidence) -> Chain:
        of_drug, of_disease = wording.likenesses(drug, case, piece)
        stops, source = [case.drug, case.disease], case.source.replace("|", ", ")
        if is_stopped(case):
            links = [Link("trial stopped for", source, "forward", "stopped")]
        else:
            links = [Link("approved for" if case.approved else "tried for", source, "forward")]
        if case.drug != drug:
            stops.insert(0, drug)
            links.insert(0, self._likeness(of_drug, case.drug in piece.via))
        if case.disease != disease:
            stops.append(disease)
            links.append(self._likeness(of_disease, case.disease in piece.via, case.words))
        return Chain(tuple(map(self._node, stops)), tuple(links), piece.edges)
