"""A ranking's rows as Biolink associations, with their evidence.

Nothing here may become evidence when it is loaded again. So the graph's concepts are only ever
pointed at, by predicates that are never edges; names and copied statements sit on our own nodes,
under our own predicates.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from kgsparql.concepts import identifiers
from kgsparql.methods.scorer import Edge, Evidence
from kgsparql.output import assessments, sentences, wording
from kgsparql.output.tables import records
from kgsparql.output.terms import describe, digest, node, term
from kgsparql.ranking.results import COLUMNS, Ranking

Row = dict[str, Any]

ASSOCIATION = "biolink:ChemicalOrDrugOrTreatmentToDiseaseOrPhenotypicFeatureAssociation"
INFORES = "infores:kgsparql"

_COUNTS = {
    "rank": "kgs:rank",
    "rank_low": "kgs:rankLow",
    "rank_high": "kgs:rankHigh",
    "intermediates": "kgs:intermediates",
}
_FLAGS = {"direct": "kgs:direct", "thin_evidence": "kgs:thinEvidence"}
_AS_THEY_ARE = {
    "drug": "kgs:drugIdentifier",
    "drug_name": "kgs:drugName",
    "disease": "kgs:diseaseIdentifier",
    "score": "kgs:score",
    "predicted_class": "kgs:predictedClass",
    "known_status": "kgs:knownStatus",
    "confidence": "kgs:confidence",
    "basis": "kgs:basis",
    "warning": "kgs:warning",
    "note": "kgs:note",
}
_DRUG_FACTS = ("routes", "atc", "first_approval", "withdrawn")
_NOT_PARTS = {*COLUMNS, *_DRUG_FACTS, *_COUNTS, *_FLAGS, *_AS_THEY_ARE}


def run_node(ranking: Ranking, base: str) -> ox.NamedNode:
    """A name that depends on the model and the results, but not on the time or on any path."""
    inputs = ranking.run.software, ranking.model.checksum, sorted(ranking.iris.items())
    question = (
        ranking.by_drug,
        sorted((key, genes.checksum) for key, genes in ranking.signatures.items()),
        sorted((key, sorted(tally.removed.items())) for key, tally in ranking.tallies.items()),
    )
    evidence = [
        (pair, f"{piece.fall:.9g}", piece.via, piece.edges, piece.precedent)
        for pair in sorted(ranking.evidence)
        for piece in ranking.evidence[pair]
    ]
    # The last digits of a sum vary with the number of threads that made it.
    table = hashlib.sha256(ranking.table.to_csv(index=False, float_format="%.9g").encode())
    return node(f"{base}run/{digest(inputs, question, table.hexdigest(), evidence)}")


def numbered_rows(ranking: Ranking, run: ox.NamedNode) -> Iterator[tuple[ox.NamedNode, Row]]:
    """Each row of the table, with its IRI."""
    step = 50_000
    for start in range(0, len(ranking.table), step):
        for number, row in enumerate(records(ranking.table[start : start + step]), start + 1):
            yield node(f"{run.value}/row-{number}"), row


class Describer:
    """Gives the triples of rows, and says only once what several of them share."""

    def __init__(self, ranking: Ranking, run: ox.NamedNode) -> None:
        self._ranking = ranking
        self._run = run
        self._statements: dict[Edge, ox.NamedNode] = {}
        self._matched: set[str] = set()
        self._assessed: set[str] = set()

    def assessment(self, disease: str) -> Iterator[ox.Triple]:
        """How far to trust the list of the disease with this identifier."""
        if disease in self._ranking.confidence and disease not in self._assessed:
            self._assessed.add(disease)
            yield from assessments.confidence(self._ranking, self._run, disease)

    def row(self, iri: ox.NamedNode, row: Row) -> Iterator[ox.Triple]:
        """A prediction with all that supports it, or a candidate that got no score."""
        facts = {name: row.get(column) for column, name in _AS_THEY_ARE.items()}
        for names, kind in ((_COUNTS, int), (_FLAGS, bool)):
            facts |= {name: kind(row[c]) for c, name in names.items() if row.get(c) is not None}
        facts["kgs:diseaseName"] = row["disease_name"] or row["disease"]
        facts["prov:wasGeneratedBy"] = self._run
        if row["score"] is None:
            yield from describe(iri, "kgs:UnscoredCandidate", facts)
            return
        drug, disease = (self._ranking.iris[row[end]] for end in ("drug", "disease"))
        yield from self.assessment(row["disease"])
        facts |= self._context(drug, row)
        pieces = self._ranking.evidence.get((row["drug"], row["disease"]), ())
        evidence = [node(f"{iri.value}-evidence-{n + 1}") for n in range(len(pieces))]
        own = [column for column in row if column not in _NOT_PARTS and row[column] is not None]
        parts = {node(f"{iri.value}-part-{n}"): column for n, column in enumerate(own, 1)}
        claim = {
            "rdf:subject": node(drug),
            "rdf:predicate": term("biolink:treats"),
            "rdf:object": node(disease),
            "biolink:knowledge_level": "prediction",
            "biolink:agent_type": "computational_model",
            "biolink:primary_knowledge_source": term(INFORES),
        }
        support = {"biolink:has_evidence": evidence, "kgs:part": list(parts)}
        yield from describe(iri, f"kgs:Prediction {ASSOCIATION}", claim | facts | support)
        for part, column in parts.items():
            yield from describe(part, "", {"kgs:column": column, "rdf:value": row[column]})
        for position, (name, piece) in enumerate(zip(evidence, pieces, strict=True), 1):
            yield from self._evidence(name, position, drug, piece)
        yield from self._exact_matches(drug, row["drug"])
        yield from self._exact_matches(disease, row["disease"])

    def _context(self, drug: str, row: Row) -> dict[str, object]:
        ranking = self._ranking
        facts: dict[str, object] = {
            "kgs:rankedAmong": "diseases" if ranking.by_drug else None,
            "kgs:search": list(map(node, sentences.pair_searches(ranking, row).values())),
        }
        if row["disease"] in ranking.confidence:
            facts["kgs:assessment"] = assessments.assessment_node(self._run, row["disease"])
        if known := ranking.drugs.get(drug):
            facts["kgs:drugRoute"] = list(known.routes)
            facts["kgs:drugAtc"] = list(known.atc)
            facts["kgs:drugFirstApproval"] = known.first_approval
            facts["kgs:drugApprovedBefore"] = known.approved_before
            facts["kgs:drugWithdrawal"] = known.withdrawn
        return facts

    def _evidence(
        self, iri: ox.NamedNode, position: int, drug: str, piece: Evidence
    ) -> Iterator[ox.Triple]:
        for edge in piece.edges:
            if edge not in self._statements:
                yield from self._statement(edge)
        facts = {
            "kgs:position": position,
            "kgs:fall": float(piece.fall),
            "kgs:summary": wording.summary(self._ranking, drug, piece),
            "kgs:via": [node(concept) for concept in piece.via],
            "kgs:statement": [self._statements[edge] for edge in piece.edges],
        }
        if case := piece.precedent:
            facts["kgs:precedentDrug"] = node(case.drug)
            facts["kgs:precedentDisease"] = node(case.disease)
            facts["kgs:approved"] = bool(case.approved)
            facts["kgs:sharedWord"] = list(case.words)
            facts["kgs:status"] = case.status
            facts["kgs:phase"] = case.phase
            facts["kgs:trial"] = list(case.trials)
            facts["kgs:stopReason"] = case.reason.split("|")
            facts["kgs:sourceName"] = case.source.split("|")
            yield from describe(iri, "kgs:Precedent", facts)
            return
        steps = [node(f"{iri.value}-step-{n + 1}") for n in range(len(piece.via))]
        yield from describe(
            iri, "kgs:Path", facts | {"kgs:action": piece.action, "kgs:step": steps}
        )
        for number, (step, concept) in enumerate(zip(steps, piece.via, strict=True), 1):
            yield from describe(step, "", {"kgs:position": number, "kgs:concept": node(concept)})

    def _statement(self, edge: Edge) -> Iterator[ox.Triple]:
        self._statements[edge] = node(f"{self._run.value}/statement-{digest(edge)}")
        facts = {
            "kgs:subject": node(edge.subject),
            "kgs:subjectName": wording.name(self._ranking, edge.subject),
            "kgs:predicate": node(edge.predicate),
            "kgs:predicateName": wording.relation(self._ranking, edge.predicate),
            "kgs:object": node(edge.object),
            "kgs:objectName": wording.name(self._ranking, edge.object),
            "kgs:source": [node(source) for source in edge.sources if source],
            "kgs:sourceName": [
                *{wording.source_name(self._ranking, iri): 0 for iri in edge.sources if iri}
            ],
        }
        return describe(self._statements[edge], "kgs:Statement", facts)

    def _exact_matches(self, iri: str, identifier: str) -> Iterator[ox.Triple]:
        if iri in self._matched:
            return
        self._matched.add(iri)
        known = map(identifiers.parse, (identifier, wording.concept(self._ranking, iri).identifier))
        matches = [node(match) for match in sorted({k.iri for k in known if k} - {iri})]
        # kgs:standardIdentifier tells the lens query that this match is ours, and joins nothing.
        facts = {"kgs:standardIdentifier": matches, "skos:exactMatch": matches}
        facts["kgs:mergedWith"] = list(map(node, wording.concept(self._ranking, iri).merged))
        yield from describe(node(iri), "", facts)
