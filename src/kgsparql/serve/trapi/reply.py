"""Rankings as a TRAPI message: an inferred edge for each row, with its evidence as support."""

import re
from collections.abc import Iterator

from kgsparql.concepts.identifiers import local_name
from kgsparql.methods.scorer import Edge, Evidence, Precedent
from kgsparql.output import wording
from kgsparql.output.predictions import INFORES
from kgsparql.output.tables import records
from kgsparql.output.terms import digest
from kgsparql.ranking.results import Ranking
from kgsparql.serve.trapi import categories
from kgsparql.serve.trapi.predicates import in_biolink
from kgsparql.serve.trapi.query import Json, TrapiQuery, Treats, log_entry

_OURS = {"resource_id": INFORES, "resource_role": "primary_knowledge_source"}
_ROW_ATTRIBUTES = {
    "kgs:rank": "rank",
    "kgs:confidence": "confidence",
    "kgs:basis": "basis",
    "kgs:knownStatus": "known_status",
    "kgs:warning": "warning",
    "kgs:note": "note",
}


def _attributes(values: Json) -> list[Json]:
    given = ((name, value) for name, value in values.items() if value not in (None, "", []))
    return [{"attribute_type_id": name, "value": value} for name, value in given]


def _stated_by(source: str) -> Json:
    """The provenance of an edge that we only pass on."""
    name = re.sub("[^a-z0-9]+", "-", source.lower()).strip("-")
    primary = {**_OURS, "resource_id": f"infores:{name}"}
    passed_on = {
        "resource_id": INFORES,
        "resource_role": "aggregator_knowledge_source",
        "upstream_resource_ids": [primary["resource_id"]],
    }
    return {
        "sources": [primary, passed_on] if name else [_OURS],
        "knowledge_level": "not_provided",
        "agent_type": "not_provided",
    }


class Reply:
    """The message so far."""

    def __init__(self, treats: Treats) -> None:
        self._treats = treats
        self._nodes: dict[str, Json] = {}
        self._edges: dict[str, Json] = {}
        self._graphs: dict[str, Json] = {}
        self._results: list[Json] = []
        self._logs: list[Json] = []
        wanted = treats.drug.categories or categories.ABOVE_DRUG
        self._only_small = not treats.drug.ids and categories.ABOVE_DRUG.isdisjoint(wanted)
        if self._only_small:
            self.warn(
                "Drugs that the graph types as biologics were left out. A result that lacks the "
                "category biolink:SmallMolecule may still be a biologic: the graph doesn't say."
            )

    def warn(self, message: str) -> None:
        """Say something that the client should know."""
        self._logs.append(log_entry("WARNING", message))

    def add(self, ranking: Ranking, drug: str, disease: str) -> None:
        """Add a ranking's rows. ``drug`` and ``disease`` are the identifiers asked, or empty."""
        for row in records(ranking.table):
            if row["score"] is None:
                if drug and disease:
                    self.warn(f"{drug} has no score for {disease}: {row['note']}.")
                continue
            ends = ranking.iris[row["drug"]], ranking.iris[row["disease"]]
            concept = wording.concept(ranking, ends[0])
            if self._only_small and categories.is_biologic(concept):
                continue
            asked = {ends[0]: drug, ends[1]: disease}
            self._add_row(_Describer(ranking, asked, self._nodes, self._edges), row, *ends)
        for confidence in ranking.confidence.values() if disease else ():
            level = "WARNING" if confidence.level == "weak" else "INFO"
            said = f"Confidence for {disease} is {confidence.level}. {confidence.reason}"
            self._logs.append(log_entry(level, said))
        self._logs += [log_entry("INFO", note) for note in ranking.notes]

    def _add_row(self, describer: "_Describer", row: Json, drug: str, disease: str) -> None:
        ranking, treats = describer.ranking, self._treats
        subject, target = describer.drug(drug), describer.disease(disease)
        support = []
        for piece in ranking.evidence.get((row["drug"], row["disease"]), ()):
            # Evidence that lowers the score is no support.
            if piece.fall >= 0 and (edges := list(dict.fromkeys(describer.evidence(piece)))):
                support.append(digest(edges))
                self._graphs[support[-1]] = {"edges": edges}
        own = {name: row.get(column) for name, column in _ROW_ATTRIBUTES.items()}
        edge = describer.edge(
            subject,
            target,
            {
                "predicate": categories.TREATS,
                "sources": [_OURS],
                "knowledge_level": "prediction",
                "agent_type": "computational_model",
            },
            {"biolink:support_graphs": list(dict.fromkeys(support)), **own},
        )
        analysis = {
            "resource_id": INFORES,
            "edge_bindings": {treats.edge_key: {"ids": [edge]}},
            "score": row["score"],
            "scoring_method": f"kgsparql {ranking.model.scorer.method}",
        }
        bindings = {treats.drug_key: {"ids": [subject]}, treats.disease_key: {"ids": [target]}}
        self._results.append({"node_bindings": bindings, "analyses": [analysis]})

    def response(self, asked: TrapiQuery) -> Json:
        """The whole response."""
        said = f"Predictions: {len(self._results)}. They are hypotheses, not medical advice."
        response = asked.response("Success", said)
        response["message"] |= {
            "knowledge_graph": {"nodes": self._nodes, "edges": self._edges},
            "results": self._results,
            **({"auxiliary_graphs": self._graphs} if self._graphs else {}),
        }
        return response | ({"logs": self._logs} if self._logs else {})


class _Describer:
    """Adds a ranking's concepts and statements to a knowledge graph, and gives their keys."""

    def __init__(
        self, ranking: Ranking, asked: dict[str, str], nodes: Json, edges: dict[str, Json]
    ) -> None:
        self.ranking = ranking
        self._asked, self._nodes, self._edges = asked, nodes, edges

    def drug(self, iri: str) -> str:
        return self._node(iri, categories.of_drug(wording.concept(self.ranking, iri)))

    def disease(self, iri: str) -> str:
        return self._node(iri, [categories.DISEASE])

    def _node(self, iri: str, kinds: list[str] | None = None) -> str:
        concept = wording.concept(self.ranking, iri)
        key = self._asked.get(iri) or concept.identifier
        if kinds or key not in self._nodes:
            kinds = kinds or categories.of_intermediate(concept)
            self._nodes[key] = {"name": wording.name(self.ranking, iri), "categories": kinds}
        return key

    def edge(self, subject: str, target: str, claim: Json, facts: Json) -> str:
        edge = {"subject": subject, "object": target, **claim}
        edge["attributes"] = _attributes(facts)
        key = digest(edge)
        self._edges[key] = edge
        return key

    def evidence(self, piece: Evidence) -> Iterator[str]:
        if piece.precedent:
            yield self._precedent(piece.precedent)
        for edge in piece.edges:
            yield from self._statements(edge)

    def _precedent(self, case: Precedent) -> str:
        predicate = categories.TREATS if case.approved else "biolink:studied_to_treat"
        facts = {
            "kgs:status": case.status,
            "kgs:phase": case.phase,
            "kgs:trial": list(case.trials),
            "kgs:stopReason": case.reason,
        }
        subject, target = self.drug(case.drug), self.disease(case.disease)
        return self.edge(subject, target, {"predicate": predicate} | _stated_by(case.source), facts)

    def _statements(self, edge: Edge) -> Iterator[str]:
        """An edge for each source, since a TRAPI edge has one primary source."""
        subject, target = self._node(edge.subject), self._node(edge.object)
        facts = {
            "biolink:original_predicate": edge.predicate,
            "biolink:description": wording.relation(self.ranking, edge.predicate),
        }
        for source in edge.sources or [""]:
            origin = _stated_by(self.ranking.source_names.get(source) or local_name(source))
            yield self.edge(subject, target, in_biolink(edge.predicate) | origin, facts)
