"""A ranking as one JSON document, with its evidence and provenance."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np

from kgsparql.files import StrPath, atomic
from kgsparql.methods.scorer import Evidence
from kgsparql.output import wording
from kgsparql.output.predictions import run_node
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking


def _evidence(ranking: Ranking, drug: str, piece: Evidence) -> dict[str, Any]:
    return {
        "kind": "precedent" if piece.precedent else "path",
        "summary": wording.summary(ranking, drug, piece),
        **asdict(piece),
    }


def _plain(value: datetime | np.generic) -> object:
    return value.isoformat() if isinstance(value, datetime) else value.item()


def write_json(ranking: Ranking, path: StrPath, base: str) -> None:
    """Write the rows under ``ranking``, and what they refer to beside them."""
    rows, model = records(ranking.table), ranking.model
    for row in rows:
        pieces = ranking.evidence.get((row["drug"], row["disease"]), ())
        row["evidence"] = [_evidence(ranking, ranking.iris[row["drug"]], p) for p in pieces]
    document = {
        "ranking": rows,
        "unmapped": records(ranking.unmapped),
        "iris": dict(ranking.iris),
        "concepts": {iri: asdict(concept) for iri, concept in ranking.concepts.items()},
        "model": {
            "method": model.scorer.method,
            "checksum": model.checksum,
            "meanings": dict(model.scorer.meanings),
            "training": asdict(model.training),
            "evaluation": None if model.evaluation is None else records(model.evaluation),
        },
        "run": {"iri": run_node(ranking, base).value, **asdict(ranking.run)},
    }
    with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        json.dump(document, file, ensure_ascii=False, indent=1, default=_plain)
        file.write("\n")
