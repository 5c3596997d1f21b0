"""Predictions as a KGX pair of tables."""

from collections.abc import Iterable
from pathlib import Path

from kgsparql.files import StrPath, atomic
from kgsparql.output.predictions import ASSOCIATION, INFORES, numbered_rows, run_node
from kgsparql.output.tables import inert
from kgsparql.ranking.results import Ranking

_CATEGORIES = {"drug": "biolink:ChemicalEntity", "disease": "biolink:DiseaseOrPhenotypicFeature"}
_ON_EVERY_EDGE = {
    "predicate": "biolink:treats",
    "category": ASSOCIATION,
    "knowledge_level": "prediction",
    "agent_type": "computational_model",
    "primary_knowledge_source": INFORES,
}
# Where the ranking has them.
_OPTIONAL = ("confidence", "basis", "known_status", "warning")


def _line(cells: Iterable[object]) -> str:
    # KGX has no quoting, but most readers would take a leading quote for it.
    texts = (str(cell or "").lstrip('"') for cell in cells)
    return "\t".join(str(inert(text)) for text in texts) + "\n"


def write_kgx(ranking: Ranking, path: StrPath, base: str) -> None:
    """Write ``nodes.tsv`` and ``edges.tsv`` in the folder ``path``."""
    folder = Path(path)
    folder.mkdir(exist_ok=True)
    nodes = {"id": _line(["id", "category", "name", "iri", "provided_by"])}
    optional = [column for column in _OPTIONAL if column in ranking.table]
    among = "diseases" if ranking.by_drug else "drugs"
    header = ["id", "subject", "object", *_ON_EVERY_EDGE, "score", "rank", "ranked_among"]
    edges = [_line([*header, *optional])]
    for iri, row in numbered_rows(ranking, run_node(ranking, base)):
        if row["score"] is None:
            continue
        ends = [row[end] for end in _CATEGORIES]
        figures = [repr(row["score"]), int(row["rank"]), among, *map(row.get, optional)]
        edges.append(_line([iri.value, *ends, *_ON_EVERY_EDGE.values(), *figures]))
        for end, category in _CATEGORIES.items():
            if (key := row[end]) not in nodes:
                nodes[key] = _line([key, category, row[f"{end}_name"], ranking.iris[key], INFORES])
    with atomic(folder / "nodes.tsv") as node_file, atomic(folder / "edges.tsv") as edge_file:
        node_file.write_bytes("".join(nodes.values()).encode())
        edge_file.write_bytes("".join(edges).encode())
