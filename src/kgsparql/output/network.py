"""Evidence as a network that reads from the drug on the left to the disease on the right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import Literal

from kgsparql.methods.scorer import Edge, Evidence
from kgsparql.output import wording
from kgsparql.ranking.results import Ranking

# A lone intermediate stands "between"; two in a row stand "near" the drug and "far" from it.
Lane = Literal["drug", "near", "between", "far", "disease"]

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
    """A box. ``group`` is a key of :data:`COLOURS`, and ``caption`` states a known outcome."""

    iri: str
    lane: Lane
    label: str
    group: str
    hub: bool = False
    caption: str = ""


@dataclass(frozen=True)
class Link:
    """A line from left to right. One without edges stands for a precedent."""

    left: Node
    right: Node
    edges: tuple[Edge, ...]

    @property
    def weight(self) -> int:
        """How many sources state its edges."""
        return len({source for edge in self.edges for source in edge.sources or [""]})

    @property
    def label(self) -> str:
        """Its predicates, in words."""
        return ", ".join(dict.fromkeys(wording.predicate(edge.predicate) for edge in self.edges))


def drawn(pieces: Sequence[Evidence]) -> Sequence[Evidence]:
    """The pieces to draw. A line reads as support, so the paths and approvals that raise the
    score, if any do."""
    in_favour = [piece for piece in pieces if not piece.precedent or piece.precedent.approved]
    return [piece for piece in in_favour if piece.fall > 0] or pieces


class Network:
    """Turns a ranking's pieces of evidence into boxes and lines."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking

    @cached_property
    def _hub_degree(self) -> int:
        """Hubs are the best-connected fifth of the concepts in the evidence."""
        pieces = (piece for pieces in self._ranking.evidence.values() for piece in pieces)
        via = {iri for piece in pieces for iri in piece.via}
        degrees = sorted(wording.concept(self._ranking, iri).degree for iri in via)
        return max([_SMALLEST_HUB, *degrees[len(degrees) * 4 // 5 :][:1]])

    def _node(self, iri: str, lane: Lane, caption: str = "") -> Node:
        concept = wording.concept(self._ranking, iri)
        group = concept.group if concept.group in _COLOURS else _OTHER
        hub = lane not in ("drug", "disease") and not caption and concept.degree >= self._hub_degree
        return Node(iri, lane, wording.name(self._ranking, iri), group or _OTHER, hub, caption)

    def _middle(self, drug: str, disease: str, piece: Evidence) -> list[list[Node]]:
        case = piece.precedent
        if case is None:
            lanes: tuple[Lane, ...] = ("between",) if len(piece.via) == 1 else ("near", "far")
            return [[self._node(iri, lane)] for iri, lane in zip(piece.via, lanes, strict=False)]
        of_drug, of_disease = wording.likenesses(drug, case, piece)
        if case.drug == drug:
            caption = "an approved use" if case.approved else "a stopped trial"
            other = self._node(case.disease, "near" if of_disease else "between", caption)
            return [[other], [self._node(iri, "far") for iri in of_disease]]
        target = (
            "this disease" if case.disease == disease else wording.name(self._ranking, case.disease)
        )
        outcome = "approved for" if case.approved else "trial stopped for"
        other = self._node(case.drug, "far" if of_drug else "between", f"{outcome} {target}")
        return [[self._node(iri, "near") for iri in of_drug], [other]]

    def links(self, drug: str, disease: str, piece: Evidence) -> Iterator[Link]:
        """The lines of one piece of evidence for the pair with these IRIs."""
        middle = filter(None, self._middle(drug, disease, piece))
        layers = [[self._node(drug, "drug")], *middle, [self._node(disease, "disease")]]
        for lefts, rights in pairwise(layers):
            for left, right in product(lefts, rights):
                ends = {left.iri, right.iri}
                edges = tuple(edge for edge in piece.edges if {edge.subject, edge.object} == ends)
                yield Link(left, right, edges)
