"""What ``evidence.js`` needs to show the evidence of a ranking's rows."""

from dataclasses import replace
from typing import Any

from kgsparql.methods.scorer import Evidence
from kgsparql.output import sentences, wording
from kgsparql.output.network import COLOURS, Link, Network, Node, supports
from kgsparql.output.report.numbering import Numbering
from kgsparql.output.report.templates import link
from kgsparql.output.tables import records
from kgsparql.ranking.results import Drug, Ranking

_TRIALS_CITED = 5


def _drug_facts(drug: Drug) -> dict[str, str]:
    actions: dict[str, list[str]] = {}
    for target in drug.targets:
        actions.setdefault(target.action.capitalize(), []).append(target.name)
    return {action: ", ".join(genes) for action, genes in actions.items()} | {
        "Routes": ", ".join(drug.routes),
        "ATC classes": ", ".join(drug.atc),
        "First approval on record": drug.approval_year,
        "Withdrawn in": drug.withdrawn,
    }


class _Writer:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.network, self.parts = ranking, Network(ranking), wording.parts(ranking)
        self.words, self.concepts = Numbering[str](), Numbering[tuple[str, str]]()
        self.nodes, self.links = Numbering[Node](), Numbering[Link]()
        self.statements = Numbering[wording.Statement]()

    def pieces(self, row: dict[str, Any]) -> tuple[Evidence, ...]:
        return self.ranking.evidence.get((row["drug"], row["disease"]), ())

    def piece(self, drug: str, disease: str, piece: Evidence) -> list[object]:
        chain, case = self.network.chain(drug, disease, piece), piece.precedent
        if case and not case.source:
            case = replace(case, source=self.ranking.model.training.reference)
        trials = [(n, sentences.trial_address(n)) for n in (case.trials if case else ())]
        if len(trials) > _TRIALS_CITED:
            trials[_TRIALS_CITED:] = [(f"and {len(trials) - _TRIALS_CITED:,} more", "")]
        return [
            wording.figure(float(piece.fall)),
            self.words[wording.summary(self.ranking, drug, piece)],
            int(supports(piece)),
            int(case is None),
            [self.nodes[node] for node in chain.nodes],
            [self.links[line] for line in chain.links],
            [self.statements[s] for s in wording.statements(self.ranking, chain.other_edges)],
            self.words[sentences.citation(case) if case else ""],
            [self.concepts[trial] for trial in trials],
        ]

    def row(self, row: dict[str, Any]) -> list[object] | None:
        if row["score"] is None:
            return None
        ranking = self.ranking
        drug, disease = (ranking.iris[row[end]] for end in ("drug", "disease"))
        facts = _drug_facts(ranking.drugs[drug]) if drug in ranking.drugs else {}
        caveat = wording.caveat(row)
        # In a list of diseases, each has its own confidence.
        if ranking.by_drug and (confidence := ranking.confidence.get(row["disease"])):
            grounds = sentences.grounds(ranking, confidence)
            facts = {"Confidence": confidence.level.capitalize(), **grounds}
            if confidence.level == "weak":
                caveat = f"Weak confidence: don't rely on this score. {grounds.get('Why', '')}"
        return [
            [wording.figure(row[part]) for part in self.parts],
            [[self.words[heading], self.words[fact]] for heading, fact in facts.items() if fact],
            self.words[caveat],
            list(sentences.pair_searches(ranking, row).items()),
            [self.piece(drug, disease, piece) for piece in self.pieces(row)],
        ]

    def passed(self, row: dict[str, Any]) -> list[int]:
        via = dict.fromkeys(iri for piece in self.pieces(row) for iri in piece.via)
        return [self.words[wording.name(self.ranking, iri)] for iri in via]

    def concept(self, iri: str) -> int:
        return self.concepts[wording.name(self.ranking, iri), link(iri)]


def evidence_data(ranking: Ranking) -> dict[str, Any]:
    """Lists that refer to each other by position. ``rows`` follows the ranking's table."""
    writer, rows = _Writer(ranking), records(ranking.table)
    words, concept = writer.words, writer.concept
    # Each list is made before those that it adds to.
    return {
        "rows": [writer.row(row) for row in rows],
        "passes": [writer.passed(row) for row in rows],
        "nodes": [
            [node.iri, wording.printable(node.label), link(node.iri), words[node.group], node.hub]
            for node in writer.nodes
        ],
        "links": [
            [words[text] for text in (line.label, line.note, line.arrow, line.kind)]
            for line in writer.links
        ],
        "statements": [
            [concept(subject), words[predicates], concept(target), words[sources]]
            for subject, predicates, target, sources in writer.statements
        ],
        "concepts": [[wording.printable(name), address] for name, address in writer.concepts],
        "words": [wording.printable(text) for text in words],
        "colours": COLOURS,
        "parts": [[heading(part), meaning] for part, meaning in writer.parts.items()],
    }


def heading(column: str) -> str:
    """A column's name as a heading."""
    return wording.capitalised(column.replace("_", " "))
