"""A ranking as the lists that a page shows, and as the data by which its script filters them."""

import re
from dataclasses import dataclass
from typing import Any

from kgsparql.methods.scorer import Confidence
from kgsparql.output import sentences, wording
from kgsparql.output.report.numbering import Numbering
from kgsparql.output.report.templates import link
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking, Signature

Row = dict[str, Any]
# Past this many rows, the page can still say that one was left out, but not why.
_MOST_REASONS = 50_000
# A row names only where a drug was withdrawn. Its card has the rest.
_YEAR_AND_REASON = re.compile(r" \((?:[^()]|\([^()]*\))*\)")
_NOT_FLAGS = ("note", "direction", "strong", "moderate")


@dataclass(frozen=True)
class Shortlist:
    """The drugs for one disease, or the diseases for one drug.

    Each row has the table's columns, with ``number`` for its place there, ``identifier`` and
    ``name`` for what it lists, and ``tags``.
    """

    identifier: str
    name: str
    rows: list[Row]
    confidence: Confidence | None
    signature: Signature | None
    left_out: str


def ends(ranking: Ranking) -> tuple[str, str]:
    """What heads each list, and what its rows are: "disease" and "drug", or the reverse."""
    return ("drug", "disease") if ranking.by_drug else ("disease", "drug")


def _tags(ranking: Ranking, row: Row) -> list[tuple[str, str]]:
    tags = dict(wording.tags(row))
    if ranking.by_drug and row.get("confidence"):
        tags[row["confidence"]] = f"{row['confidence']} confidence"
    if not ranking.by_drug and row.get("withdrawn"):
        places = dict.fromkeys(re.split("[;,] ", _YEAR_AND_REASON.sub("", row["withdrawn"])))
        tags["withdrawn"] = sentences.withdrawal(sentences.some(list(places), 2))
    if row.get("direction"):
        tags["direction"] = sentences.direction(row)
    return list(tags.items())


def shortlists(ranking: Ranking) -> list[Shortlist]:
    """In the table's order. A list from which every row was left out is still there."""
    head, subject = ends(ranking)
    rows: dict[str, list[Row]] = {identifier: [] for identifier in ranking.tallies}
    for number, row in enumerate(records(ranking.table)):
        row |= {"number": number, "identifier": row[subject], "tags": _tags(ranking, row)}
        row["name"] = row[f"{subject}_name"] or row[subject]
        rows.setdefault(row[head], []).append(row)

    def shortlist(identifier: str, own: list[Row]) -> Shortlist:
        tally, iri = ranking.tallies.get(identifier), ranking.iris.get(identifier, identifier)
        return Shortlist(
            identifier,
            (own[0][f"{head}_name"] if own else "") or wording.name(ranking, iri),
            own,
            None if ranking.by_drug else ranking.confidence.get(identifier),
            ranking.signatures.get(identifier),
            sentences.left_out(tally, subject) if tally else "",
        )

    return [shortlist(identifier, own) for identifier, own in rows.items()]


def sortable_parts(ranking: Ranking) -> list[str]:
    """The score's parts that are numbers."""
    return [part for part in wording.parts(ranking) if ranking.table[part].dtype.kind == "f"]


def list_data(ranking: Ranking, lists: list[Shortlist]) -> dict[str, Any]:
    """What ``shortlist.js`` reads. ``rows`` follows the ranking's table."""
    head, subject = ends(ranking)
    subjects, reasons = Numbering[tuple[str, str]](), Numbering[str]()
    values = ["rank", "score", *sortable_parts(ranking)]
    drugs = {} if ranking.by_drug else {drug.identifier: drug for drug in ranking.drugs.values()}

    def row_data(row: Row) -> list[object]:
        flags = [kind for kind, _ in row["tags"] if kind not in _NOT_FLAGS]
        return [subjects[row["identifier"], row["name"]], flags, *(row[key] for key in values)]

    def subject_data(identifier: str, name: str) -> dict[str, object]:
        facts: dict[str, object] = {"address": link(ranking.iris.get(identifier, ""))}
        if drug := drugs.get(identifier):
            facts |= {
                "synonyms": drug.synonyms,
                "targets": [wording.printable(target.name) for target in drug.targets],
                "routes": drug.routes,
                "atc": drug.atc,
                "approved": drug.approved,
                "year": drug.first_approval,
                "before": drug.approved_before,
                "mechanism": drug.mechanism,
            }
        stated = {key: fact for key, fact in facts.items() if fact or fact is False}
        return {"id": identifier, "name": wording.printable(name), **stated}

    rows = sorted((row for one in lists for row in one.rows), key=lambda row: row["number"])
    has_reasons = len(ranking.left_out) <= _MOST_REASONS
    left_out: dict[str, list[object]] = {one.identifier: [] for one in lists}
    removed = ranking.left_out if has_reasons else ranking.left_out.drop_duplicates(subject)
    for row in records(removed):
        number = subjects[row[subject], row[f"{subject}_name"] or row[subject]]
        left_out.setdefault(row[head], []).append([number, reasons[row["reason"]], row["rank"]])
    return {
        "values": values,
        "rows": [row_data(row) for row in rows],
        "lists": [
            {"id": one.identifier, "leftOut": left_out[one.identifier] if has_reasons else None}
            for one in lists
        ],
        "subjects": [subject_data(*key) for key in subjects],
        "reasons": list(map(wording.printable, reasons)),
    }
