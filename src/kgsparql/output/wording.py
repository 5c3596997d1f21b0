"""The plain words for columns, concepts and evidence, shared by every format."""

import re

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.methods.scorer import Edge, Evidence
from kgsparql.ranking.results import Concept, Ranking

# Control characters, line separators, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line of text that can't steer a terminal, or break an XML document."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def concept(ranking: Ranking, iri: str) -> Concept:
    """A concept's description, or what its IRI alone can tell."""
    return ranking.concepts.get(iri) or Concept(iri, compact(iri), "")


def name(ranking: Ranking, iri: str) -> str:
    """A concept's name, or its identifier where it has none."""
    described = concept(ranking, iri)
    return described.name or described.identifier


def predicate(iri: str) -> str:
    """A predicate's local name as words: ``subClassOf`` gives "sub class of"."""
    return re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", local_name(iri)).lower()


def source_names(ranking: Ranking, edge: Edge) -> list[str]:
    """The names of the sources that state an edge."""
    names = {source.iri: source.name for source in ranking.run.sources}
    return [names.get(iri) or local_name(iri) for iri in edge.sources if iri]


def statement(ranking: Ranking, edge: Edge) -> str:
    """An edge as a sentence."""
    subject, target = name(ranking, edge.subject), name(ranking, edge.object)
    return f"{subject} – {predicate(edge.predicate)} → {target}"


def summary(ranking: Ranking, drug: str, evidence: Evidence) -> str:
    """One piece of evidence in a few words. ``drug`` is the candidate's IRI."""
    via = [name(ranking, iri) for iri in evidence.via]
    case = evidence.precedent
    if case is None:
        return "Through " + ", then ".join(via) if via else "Direct link"
    outcome = "approved" if case.approved else "stopped in a trial"
    shared = f", which shares {', '.join(via)}" if via else ""
    if case.drug == drug:
        return f"{outcome.capitalize()} for {name(ranking, case.disease)}{shared}"
    similar = f"{name(ranking, case.drug)}{shared}{',' if via else ''}"
    return f"{similar} was {outcome} for {name(ranking, case.disease)}"
