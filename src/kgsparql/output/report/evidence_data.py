"""What the ranking page's script needs to show any drug's evidence, with nothing said twice."""

from collections.abc import Hashable
from typing import Any, TypeVar

from kgsparql.methods.scorer import Evidence
from kgsparql.output import wording
from kgsparql.output.network import COLOURS, Network, Node, drawn
from kgsparql.output.report.templates import link
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking

Item = TypeVar("Item", bound=Hashable)


class _Numbering(dict[Item, int]):
    """Gives each new item the next number."""

    def __missing__(self, item: Item) -> int:
        return self.setdefault(item, len(self))


def evidence_data(ranking: Ranking) -> dict[str, Any]:
    """Lists that refer to each other by position; ``ranking.js`` names their fields."""
    network = Network(ranking)
    concepts, words = _Numbering[str](), _Numbering[str]()
    nodes, statements = _Numbering[Node](), _Numbering[wording.Statement]()
    parts = wording.parts(ranking)

    def piece_data(drug: str, disease: str, piece: Evidence, is_drawn: bool) -> list[object]:
        links = network.links(drug, disease, piece) if is_drawn else ()
        return [
            wording.figure(float(piece.fall)),
            words[wording.summary(ranking, drug, piece)],
            [concepts[iri] for iri in piece.via],
            [statements[line] for line in wording.statements(ranking, piece.edges)],
            [
                [nodes[line.left], nodes[line.right], line.weight, words[line.label]]
                for line in links
            ],
        ]

    def row_data(row: dict[str, Any]) -> list[object]:
        pieces = ranking.evidence.get((row["drug"], row["disease"]), ())
        drug, disease = (ranking.iris[row[end]] for end in ("drug", "disease"))
        shown = set(drawn(pieces))
        return [
            [wording.figure(row[part]) for part in parts],
            [piece_data(drug, disease, piece, piece in shown) for piece in pieces],
            words[wording.caveat(row)],
        ]

    def statement_data(line: wording.Statement) -> list[int]:
        subject, predicates, target, sources = line
        return [concepts[subject], words[predicates], concepts[target], words[sources]]

    def node_data(node: Node) -> list[object]:
        group = list(COLOURS).index(node.group)
        return [concepts[node.iri], node.lane, group, int(node.hub), words[node.caption]]

    # Each list is made before those that it adds to.
    return {
        "rows": [row_data(row) for row in records(ranking.table[ranking.table["score"].notna()])],
        "nodes": [node_data(node) for node in nodes],
        "statements": [statement_data(line) for line in statements],
        "concepts": [[wording.printable(wording.name(ranking, i)), link(i)] for i in concepts],
        "words": [wording.printable(text) for text in words],
        "groups": list(COLOURS.items()),
        "parts": [[wording.capitalised(part.replace("_", " ")), parts[part]] for part in parts],
    }
