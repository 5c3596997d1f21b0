"""An OWL ontology's class expressions as plain edges, which is how OBO files hold them."""

from collections.abc import Collection, Iterator

import pyoxigraph as ox

from kgsparql.concepts.vocabulary import RDF
from kgsparql.graph.source_list import GraphName
from kgsparql.sources.facts import NAME, OWL, PARENT, denial

Node = ox.NamedNode | ox.BlankNode
Edge = tuple[str, ox.NamedNode]


def graphs_with_restrictions(store: ox.Store) -> set[object]:
    """The graphs in which ``Expressions`` may find something."""
    quads = store.quads_for_pattern(None, ox.NamedNode(OWL + "onProperty"), None)
    return {quad.graph_name for quad in quads}


class Expressions:
    """What every member of a class must have. ``unread`` counts the expressions that say less."""

    def __init__(self, store: ox.Store, graph: GraphName) -> None:
        self._store, self._graph = store, graph
        self.unread = 0

    def edges(self) -> Iterator[ox.Quad]:
        for verb in (PARENT, OWL + "equivalentClass"):
            for quad in self._store.quads_for_pattern(None, ox.NamedNode(verb), None, self._graph):
                if isinstance(quad.subject, ox.NamedNode) and isinstance(quad.object, ox.BlankNode):
                    for relation, target in self._entailed(quad.object):
                        yield ox.Quad(quad.subject, ox.NamedNode(relation), target, self._graph)

    def _entailed(self, expression: Node) -> Iterator[Edge]:
        waiting, seen = [expression], {expression}
        while waiting:
            node = waiting.pop()
            if isinstance(node, ox.NamedNode):
                if node.value != RDF + "nil":
                    yield PARENT, node
                continue
            said = self._said(node)
            if parts := _values(said, [OWL + "intersectionOf", RDF + "first", RDF + "rest"]):
                waiting += [part for part in parts if part not in seen]
                seen.update(parts)
                continue
            match (
                _values(said, [OWL + "onProperty"]),
                _values(said, [OWL + "someValuesFrom", OWL + "hasValue"]),
            ):
                case [ox.NamedNode() as verb], [ox.NamedNode() as target]:
                    yield self._meaning(verb), target
                case _:
                    self.unread += 1

    def _said(self, node: Node) -> list[ox.Quad]:
        return list(self._store.quads_for_pattern(node, None, None, self._graph))

    def _meaning(self, verb: ox.NamedNode) -> str:
        labels = self._store.quads_for_pattern(verb, ox.NamedNode(NAME), None, self._graph)
        texts = (quad.object.value for quad in labels if isinstance(quad.object, ox.Literal))
        return next(filter(None, map(denial, texts)), verb.value)


def _values(said: list[ox.Quad], verbs: Collection[str]) -> list[Node]:
    return [q.object for q in said if q.predicate.value in verbs and isinstance(q.object, Node)]
