"""A ranking as one JSON document, with its confidence, evidence and provenance."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np

from kgsparql.files import StrPath, atomic
from kgsparql.methods.scorer import Confidence, Evidence
from kgsparql.output import sentences, wording
from kgsparql.output.predictions import run_node
from kgsparql.output.rdf import check_base
from kgsparql.output.tables import displaced, records
from kgsparql.ranking.results import Ranking


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return _fields(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return value.item() if isinstance(value, np.generic) else dict(value)


def _confidence(ranking: Ranking, disease: str, found: Confidence) -> dict[str, Any]:
    own = [
        {"iri": iri, "name": wording.name(ranking, iri), "status": status, "rank": rank}
        for iri, status, rank in found.own_drugs
    ]
    return {
        "disease_name": wording.name(ranking, ranking.iris.get(disease, disease)),
        "headline": sentences.HEADLINES[found.level],
        **_fields(found),
        "own_drugs": own,
    }


def _evidence(ranking: Ranking, drug: str, piece: Evidence) -> dict[str, Any]:
    return {
        "kind": "precedent" if piece.precedent else "path",
        "summary": wording.summary(ranking, drug, piece),
        **_fields(piece),
        "edges": wording.in_order(drug, piece),
    }


def _cited(ranking: Ranking) -> Iterator[str]:
    """The concepts that the evidence and the confidence point to."""
    for piece in chain.from_iterable(ranking.evidence.values()):
        yield from piece.via
        yield from (end for edge in piece.edges for end in (edge.subject, edge.object))
        if piece.precedent:
            yield from (piece.precedent.drug, piece.precedent.disease)
    for found in ranking.confidence.values():
        yield from (iri for iri, *_ in found.own_drugs)


def _document(ranking: Ranking, base: str) -> dict[str, Any]:
    rows, model = records(ranking.table), ranking.model
    edges = set()
    for row in rows:
        pieces = ranking.evidence.get((row["drug"], row["disease"]), ())
        row["evidence"] = [_evidence(ranking, ranking.iris[row["drug"]], p) for p in pieces]
        row["searches"] = sentences.pair_searches(ranking, row)
        edges |= {(edge.predicate, edge.sources) for piece in pieces for edge in piece.edges}
    diseases = {*ranking.table["disease"].unique(), *ranking.tallies}
    drugs = {ranking.iris.get(drug) for drug in ranking.table["drug"].unique()}
    sources = sorted({iri for _, graphs in edges for iri in graphs if iri})
    left_out = displaced(ranking)
    keys = {*diseases, *ranking.table["drug"].unique(), *left_out["drug"], *left_out["disease"]}
    iris = {key: iri for key, iri in ranking.iris.items() if key in keys}
    unused = set(ranking.iris.values()) - {*iris.values(), *_cited(ranking)}
    return {
        "confidence": {
            disease: _confidence(ranking, disease, found)
            for disease, found in ranking.confidence.items()
            if disease in diseases
        },
        "notes": ranking.notes,
        "by_drug": ranking.by_drug,
        "ranking": rows,
        "tallies": ranking.tallies,
        "left_out": records(left_out),
        "unmapped": records(ranking.unmapped),
        "failures": [{"message": str(error), **error.fields} for error in ranking.failures],
        "gene_lists": ranking.signatures,
        "drugs": {iri: drug for iri, drug in ranking.drugs.items() if iri in drugs},
        "iris": iris,
        "concepts": {iri: found for iri, found in ranking.concepts.items() if iri not in unused},
        "predicates": {iri: wording.relation(ranking, iri) for iri, _ in sorted(edges)},
        "sources": {iri: wording.source_name(ranking, iri) for iri in sources},
        "model": {
            "method": model.scorer.method,
            "checksum": model.checksum,
            "meanings": model.scorer.meanings,
            "training": model.training,
            "evaluation": None if model.evaluation is None else records(model.evaluation),
        },
        "run": {"iri": run_node(ranking, base).value, **_fields(ranking.run)},
    }


def to_json(ranking: Ranking, *, base: str | None = None, indent: int | None = None) -> bytes:
    """The document that ``-o FILE.json`` holds, in UTF-8."""
    document = _document(ranking, check_base(base))
    text = json.dumps(document, ensure_ascii=False, indent=indent, default=_plain)
    return text.encode(errors="replace")  # a file's name needn't be valid UTF-8


def write_json(ranking: Ranking, path: StrPath, base: str) -> None:
    """Write the confidence, the rows under ``ranking``, and what they refer to beside them."""
    with atomic(path) as draft:
        draft.write_bytes(to_json(ranking, base=base, indent=1) + b"\n")
