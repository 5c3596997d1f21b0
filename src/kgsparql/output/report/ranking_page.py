"""The report of a ranking."""

import base64
from dataclasses import dataclass
from typing import Any

import pandas as pd

from kgsparql.output import wording
from kgsparql.output.predictions import run_node
from kgsparql.output.report.evidence_data import evidence_data
from kgsparql.output.report.templates import render
from kgsparql.output.report.trust import trust
from kgsparql.output.tables import records, to_csv
from kgsparql.ranking.results import Ranking


@dataclass(frozen=True)
class _Disease:
    identifier: str
    name: str
    scored: list[dict[str, Any]]
    unscored: list[dict[str, Any]]

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "_Disease":
        identifier, name = rows[["disease", "disease_name"]].fillna("").iloc[0]
        scored = rows["score"].notna()
        return cls(identifier, name or identifier, records(rows[scored]), records(rows[~scored]))


def ranking_page(ranking: Ranking, base: str) -> str:
    """The whole page. The table is plain HTML, so it can be read where scripts don't run."""
    table = ranking.table.reset_index(drop=True)
    # A scored row's number is its place in the script's data.
    table["number"] = table["score"].notna().cumsum() - 1
    groups = table.groupby("disease", sort=False, observed=True)
    merged = [
        (wording.name(ranking, concept.iri), [wording.name(ranking, i) for i in concept.merged])
        for concept in map(ranking.concepts.get, dict.fromkeys(ranking.iris.values()))
        if concept and concept.merged
    ]
    return render(
        "ranking.html",
        ranking=ranking,
        diseases=[_Disease.of(rows) for _, rows in groups],
        drugs=table.loc[table["score"].notna(), "drug"].nunique(),
        trust=trust(ranking.model),
        merged=merged,
        run_iri=run_node(ranking, base).value,
        data=evidence_data(ranking),
        # Excel reads UTF-8 only after a byte-order mark.
        csv=base64.b64encode(to_csv(ranking.table).encode("utf-8-sig")).decode(),
    )
