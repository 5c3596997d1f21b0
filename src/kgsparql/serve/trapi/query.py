"""A TRAPI query, and the one shape of it that we can answer."""

from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, StringConstraints

from kgsparql.errors import UsageError
from kgsparql.serve.trapi import categories

Json = dict[str, Any]
Curie = Annotated[str, StringConstraints(min_length=1, max_length=500)]
_SHAPE = (
    "This service answers one edge from a drug to a disease, with the predicate biolink:treats, "
    'the knowledge_type "inferred", and ids on at least one of its nodes.'
)


class UnsupportedError(UsageError):
    """A valid query that we can't answer in full. ``code`` is TRAPI's word for the reason."""

    def __init__(self, message: str, code: str = "QueryNotTraversable") -> None:
        super().__init__(message)
        self.code = code


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow")

    def is_constrained(self) -> bool:
        """TRAPI 1 has attribute_constraints and qualifier_constraints, and 2 has constraints."""
        return any(value for key, value in self if key.endswith("constraints"))


class QNode(_Part):
    """A drug or a disease of the query graph."""

    ids: list[Curie] | None = None
    categories: list[str] | None = None
    set_interpretation: str | None = None


class QEdge(_Part):
    """The edge of the query graph."""

    subject: str
    object: str
    predicates: list[str] | None = None
    knowledge_type: str | None = None


class QueryGraph(_Part):
    """The question, as nodes and edges by their keys."""

    nodes: dict[str, QNode]
    edges: dict[str, QEdge] | None = None
    paths: Json | None = None


class Message(BaseModel):
    """Only its query graph is read."""

    query_graph: QueryGraph


class Treats(NamedTuple):
    """The query graph's edge and its two nodes, with their keys."""

    edge_key: str
    drug_key: str
    disease_key: str
    drug: QNode
    disease: QNode


def log_entry(level: str, message: str) -> Json:
    """An entry for a response's logs."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return {"timestamp": now, "level": level, "message": message}


def _filled(part: _Part) -> Json:
    # TRAPI 1 allowed nulls and empty lists where TRAPI 2 has the key left out.
    return {key: value for key, value in part if value is not None and value != []}


class TrapiQuery(BaseModel):
    """A query as the Translator Reasoner API defines it."""

    message: Message
    parameters: Json | None = None
    workflow: list[Json] | None = None

    def treats(self) -> Treats:
        """What is asked. Nothing that would narrow the answer is ever ignored."""
        graph = self.message.query_graph
        if len(graph.edges or ()) != 1 or graph.paths or graph.edges is None:
            raise UnsupportedError(_SHAPE)
        ((key, edge),) = graph.edges.items()
        ends = [edge.subject, edge.object]
        if edge.predicates == ["biolink:treated_by"]:
            ends.reverse()
        elif edge.predicates and not categories.ABOVE_TREATS.intersection(edge.predicates):
            raise UnsupportedError(_SHAPE)
        if edge.knowledge_type != "inferred" or sorted(ends) != sorted(graph.nodes):
            raise UnsupportedError(_SHAPE)
        drug, disease = (graph.nodes[end] for end in ends)
        drugs = categories.ABOVE_DRUG | categories.ABOVE_SMALL_MOLECULE
        for node, fitting in ((drug, drugs), (disease, categories.ABOVE_DISEASE)):
            if node.categories and not node.ids and not fitting.intersection(node.categories):
                raise UnsupportedError(_SHAPE)
            if node.set_interpretation not in (None, "BATCH"):
                raise UnsupportedError("Only the set_interpretation BATCH is supported.")
        if not (drug.ids or disease.ids):
            raise UnsupportedError(_SHAPE)
        if any(part.is_constrained() for part in (edge, drug, disease)):
            raise UnsupportedError("No constraints are supported.", "UnsupportedConstraint")
        if any(
            step.get("id") not in ("lookup", "lookup_and_score") for step in self.workflow or ()
        ):
            raise UnsupportedError("Only the operations lookup and lookup_and_score are supported.")
        return Treats(key, ends[0], ends[1], drug, disease)

    def response(self, status: str, description: str) -> Json:
        """A response that repeats the query, and has no results yet."""
        graph = self.message.query_graph
        repeated = _filled(graph) | {"nodes": {k: _filled(n) for k, n in graph.nodes.items()}}
        if graph.edges:
            repeated["edges"] = {key: _filled(edge) for key, edge in graph.edges.items()}
        return {
            "schema_version": categories.SCHEMA_VERSION,
            "biolink_version": categories.BIOLINK_VERSION,
            "status": status,
            "description": description,
            **({} if self.parameters is None else {"parameters": self.parameters}),
            "message": {"query_graph": repeated},
        }
