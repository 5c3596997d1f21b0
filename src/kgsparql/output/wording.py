"""The plain words for columns, concepts and evidence, shared by every format."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.concepts.predicates import predicate_name
from kgsparql.methods.scorer import THIN_SHARE, Edge, Evidence, Precedent
from kgsparql.ranking.results import Concept, Ranking

# Control characters, line separators, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A bare "Withdrawn" would be read as taken off the market, and "Terminated" as failed.
_TRIALS = {
    "trial": "Trial on record",
    "terminated": "Trial terminated",
    "suspended": "Trial suspended",
    "withdrawn": "Trial withdrawn",
    "orphan designation": "Orphan designation",
}
_OUTCOMES = {
    "Approved": "approved",
    "Terminated": "stopped in a trial",
    "Trial": "tried",
    "Suspended": "paused in a trial",
    "Withdrawn": "planned for a trial",
}


class Statement(NamedTuple):
    """The edges that the same sources state from one concept to another, both given as IRIs."""

    subject: str
    predicates: str
    object: str
    sources: str


def printable(text: str) -> str:
    """One line of text that can't steer a terminal, or break an XML document."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def figure(value: object) -> str:
    """A cell as it is shown: numbers have three decimals."""
    if isinstance(value, float):
        return "<0.001" if 0 < value < 0.0005 else f"{value:z.3f}"
    return "" if value is None else printable(str(value))


def capitalised(label: str) -> str:
    """A label as a heading. Unlike ``str.capitalize``, this leaves "AUROC" alone."""
    return label[:1].upper() + label[1:]


def parts(ranking: Ranking) -> dict[str, str]:
    """The meaning of each column that the method gives beside the score, but for its flags."""
    meanings = ranking.model.scorer.meanings
    shown = ("score", "rank_low", "rank_high", "thin_evidence", "warning", "confidence")
    return {
        name: meanings[name] for name in meanings if name in ranking.table and name not in shown
    }


def status(known: str | None) -> str:
    """A pair's known status, in words that can't be mistaken."""
    return _TRIALS.get((known or "").lower(), known or "")


def tags(row: dict[str, Any]) -> list[tuple[str, str]]:
    """What a reader should know of a row, each remark with its kind."""
    known = row["known_status"] or ""
    remarks = {
        "trial" if known.lower() in _TRIALS else "known": status(known),
        "warning": row.get("warning"),
        "thin": caveat(row) and "thin evidence",
        "note": row["note"],
    }
    return [(kind, text) for kind, text in remarks.items() if text]


def remarks(row: dict[str, Any]) -> str:
    """The same, on one line."""
    return "; ".join(text for _, text in tags(row))


def caveat(row: dict[str, Any]) -> str:
    """What a reader of a row's evidence must not miss, if anything."""
    if row["score"] is None or not row.get("thin_evidence"):
        return ""
    if row.get("history_share", 1) > THIN_SHARE:
        return "This score rests mostly on the drug's history, not on the graph."
    return "Little ties this drug to the disease, whatever its rank: its relevance is low."


def concept(ranking: Ranking, iri: str) -> Concept:
    """A concept's description, or what its IRI alone can tell."""
    return ranking.concepts.get(iri) or Concept(iri, compact(iri), "")


def name(ranking: Ranking, iri: str) -> str:
    """A concept's name, or its identifier where it has none."""
    described = concept(ranking, iri)
    return described.name or described.identifier


def relation(ranking: Ranking, iri: str) -> str:
    """A predicate's name, which the graph may know where its IRI is only a code."""
    return ranking.predicate_names.get(iri) or predicate_name(iri)


def source_names(ranking: Ranking, graphs: Iterable[str]) -> str:
    """The names of the sources in these named graphs, with their members if there are several."""
    return ", ".join(dict.fromkeys(source_name(ranking, iri) for iri in graphs if iri))


def source_name(ranking: Ranking, iri: str) -> str:
    """The name of the source in one named graph."""
    for genes in ranking.signatures.values():
        if genes.iri == iri:
            return f"gene list {genes.name}"
    described = (source.name for source in ranking.run.sources if source.iri == iri)
    return ranking.source_names.get(iri) or next(described, "") or local_name(iri)


def in_order(drug: str, piece: Evidence) -> Sequence[Edge]:
    """The edges of a path, step by step from the drug to the disease."""
    if piece.precedent:
        return piece.edges
    place = {iri: n for n, iri in enumerate((drug, *piece.via))}
    return sorted(
        piece.edges, key=lambda e: sum(place.get(end, len(place)) for end in (e.subject, e.object))
    )


def statements(ranking: Ranking, edges: Iterable[Edge]) -> list[Statement]:
    """Edges in as few lines as keep their directions and sources apart."""
    lines: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for edge in edges:
        lines.setdefault((edge.subject, edge.object, edge.sources), []).append(
            relation(ranking, edge.predicate)
        )
    return [
        Statement(subject, ", ".join(dict.fromkeys(names)), target, source_names(ranking, graphs))
        for (subject, target, graphs), names in lines.items()
    ]


def spelt_out(ranking: Ranking, line: Statement) -> str:
    """A statement by the names of its concepts, with its sources."""
    sources = line.sources and f"  [{line.sources}]"
    ends = name(ranking, line.subject), name(ranking, line.object)
    return f"{ends[0]} – {line.predicates} → {ends[1]}{sources}"


def likenesses(drug: str, case: Precedent, piece: Evidence) -> tuple[list[str], list[str]]:
    """What a precedent's drug shares with this drug, and what its disease shares with this one.

    Two diseases that are linked directly need nothing else in common.
    """
    pairs = ((edge.subject, edge.object) for edge in piece.edges)
    ends = {end for pair in pairs if drug in pair for end in pair}
    of_drug = [iri for iri in piece.via if iri in ends and iri != case.drug]
    of_disease = [iri for iri in piece.via if iri not in ends]
    return of_drug, [] if case.disease in of_disease else of_disease


def _path(ranking: Ranking, piece: Evidence) -> str:
    via = [name(ranking, iri) for iri in piece.via]
    if not (piece.action and via):
        return "Through " + ", then ".join(via) if via else "Direct link"
    lists = {genes.iri for genes in ranking.signatures.values()}
    is_listed = any(lists.intersection(edge.sources) for edge in piece.edges)
    start = f"{capitalised(piece.action)} {via[0]}, which is"
    if len(via) == 1:
        return f"{start} {'in the gene list' if is_listed else 'linked to the disease'}"
    end = "the gene list" if is_listed else "the disease"
    return f"{start} linked to {end} through {', then '.join(via[1:])}"


def summary(ranking: Ranking, drug: str, piece: Evidence) -> str:
    """One piece of evidence in a few words. ``drug`` is the candidate's IRI."""
    case = piece.precedent
    if case is None:
        return _path(ranking, piece)

    def alike(iri: str, shared: list[str], words: Sequence[str] = ()) -> str:
        reasons = ["directly related"] if iri in piece.via else []
        if shared:
            reasons = ["shares " + " and ".join(name(ranking, i) for i in shared)]
        if words:
            reasons.append("both names have " + " and ".join(f"“{word}”" for word in words))
        return name(ranking, iri) + f" ({'; '.join(reasons)})" * bool(reasons)

    of_drug, of_disease = likenesses(drug, case, piece)
    outcome = _OUTCOMES.get(case.status) or _OUTCOMES["Approved" if case.approved else "Terminated"]
    disease = alike(case.disease, of_disease, case.words)
    if case.drug == drug:
        return f"{outcome.capitalize()} for {disease}"
    return f"A similar drug, {alike(case.drug, of_drug)}, was {outcome} for {disease}"
