"""The plain words for columns, concepts and evidence, shared by every format."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.methods.scorer import THIN_SHARE, Edge, Evidence, Precedent
from kgsparql.ranking.results import Concept, Ranking

# Control characters, line separators, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_STOPPED = ("terminated", "withdrawn", "suspended")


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
    shown = ("score", "rank_low", "rank_high", "thin_evidence", "warning")
    return {
        name: meanings[name] for name in meanings if name in ranking.table and name not in shown
    }


def tags(row: dict[str, Any]) -> list[tuple[str, str]]:
    """What a reader should know of a row, each remark with its kind."""
    status = row["known_status"] or ""
    remarks = {
        "trial" if status.lower() in _STOPPED else "known": status,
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


def predicate(iri: str) -> str:
    """A predicate's local name as words: ``hasTarget`` gives "has target"."""
    words = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z][a-z])", " ", local_name(iri)).lower()
    return words.replace("sub class", "subclass")


def source_names(ranking: Ranking, graphs: Iterable[str]) -> str:
    """The names of the sources in these named graphs."""
    names = {source.iri: source.name for source in ranking.run.sources}
    return ", ".join(names.get(iri) or local_name(iri) for iri in graphs if iri)


def statements(ranking: Ranking, edges: Iterable[Edge]) -> list[Statement]:
    """Edges in as few lines as keep their directions and sources apart."""
    lines: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for edge in edges:
        lines.setdefault((edge.subject, edge.object, edge.sources), []).append(edge.predicate)
    return [
        Statement(subject, ", ".join(map(predicate, iris)), target, source_names(ranking, graphs))
        for (subject, target, graphs), iris in lines.items()
    ]


def likenesses(drug: str, case: Precedent, piece: Evidence) -> tuple[list[str], list[str]]:
    """What a precedent's drug shares with this drug, and what its disease shares with this one.

    Two diseases that are linked directly need nothing else in common.
    """
    pairs = ((edge.subject, edge.object) for edge in piece.edges)
    ends = {end for pair in pairs if drug in pair for end in pair}
    of_drug = [iri for iri in piece.via if iri in ends and iri != case.drug]
    of_disease = [iri for iri in piece.via if iri not in ends]
    return of_drug, [] if case.disease in of_disease else of_disease


def summary(ranking: Ranking, drug: str, piece: Evidence) -> str:
    """One piece of evidence in a few words. ``drug`` is the candidate's IRI."""
    case = piece.precedent
    if case is None:
        via = [name(ranking, iri) for iri in piece.via]
        return "Through " + ", then ".join(via) if via else "Direct link"

    def alike(iri: str, shared: list[str], words: Sequence[str] = ()) -> str:
        reasons = ["directly related"] if iri in piece.via else []
        if shared:
            reasons = ["shares " + " and ".join(name(ranking, i) for i in shared)]
        if words:
            reasons.append("both names have " + " and ".join(f"“{word}”" for word in words))
        return name(ranking, iri) + f" ({'; '.join(reasons)})" * bool(reasons)

    of_drug, of_disease = likenesses(drug, case, piece)
    outcome = "approved" if case.approved else "stopped in a trial"
    disease = alike(case.disease, of_disease, case.words)
    if case.drug == drug:
        return f"{outcome.capitalize()} for {disease}"
    return f"A similar drug, {alike(case.drug, of_drug)}, was {outcome} for {disease}"
