"""A ranking as the sheets of an Excel workbook."""

from collections.abc import Iterator
from typing import Any

from kgsparql.files import StrPath
from kgsparql.graph.source_list import age
from kgsparql.output import sentences, wording
from kgsparql.output.predictions import run_node
from kgsparql.output.tables import displaced, records
from kgsparql.output.workbook import Link, check_size, write_workbook
from kgsparql.ranking.results import Ranking

Row = dict[str, Any]

_DIRECTIONS = {1: "up", -1: "down", 0: ""}


def write_shortlist(ranking: Ranking, path: StrPath, base: str) -> None:
    """Write the ranking, its evidence, and a sheet for whatever else it has to say."""
    left_out = displaced(ranking)
    check_size(len(ranking.table), len(left_out), sum(map(len, ranking.evidence.values())))
    rows = records(ranking.table)
    sheets: dict[str, list[Any]] = {
        "Ranking": [row | _links(ranking, row) for row in rows] or ranking.table.columns.tolist(),
        "Evidence": [piece for row in rows for piece in _evidence(ranking, row)] or ["evidence"],
        "Confidence": list(_confidence(ranking)),
        "Genes": list(_genes(ranking)),
        "Left out": records(left_out),
        "Not found": records(ranking.unmapped),
        "About": [{"item": item, "value": value} for item, value in _about(ranking, base) if value],
    }
    write_workbook({title: content for title, content in sheets.items() if content}, path)


def _links(ranking: Ranking, row: Row) -> Row:
    searches = sentences.pair_searches(ranking, row)
    return {site: Link(address) for site, address in searches.items()}


def _evidence(ranking: Ranking, row: Row) -> Iterator[Row]:
    pair = {column: row[column] for column in ("rank", "drug_name", "disease_name")}
    for piece in ranking.evidence.get((row["drug"], row["disease"]), ()):
        drug, case = ranking.iris[row["drug"]], piece.precedent
        lines = wording.statements(ranking, wording.in_order(drug, piece))
        yield pair | {
            "kind": "precedent" if case else "path",
            "fall": float(piece.fall),
            "evidence": wording.summary(ranking, drug, piece),
            "steps": "; ".join(wording.spelt_out(ranking, line) for line in lines),
            "record": case and sentences.citation(case),
            "trials": case and ", ".join(case.trials),
            "drug": row["drug"],
            "disease": row["disease"],
        }


def _confidence(ranking: Ranking) -> Iterator[Row]:
    diseases = {*ranking.table["disease"].unique(), *ranking.tallies}
    for disease, found in ranking.confidence.items():
        if disease in diseases:
            yield {
                "disease_name": wording.name(ranking, ranking.iris.get(disease, disease)),
                "confidence": sentences.HEADLINES[found.level],
                **{key.lower(): text for key, text in sentences.grounds(ranking, found).items()},
                "disease": disease,
            }


def _genes(ranking: Ranking) -> Iterator[Row]:
    for genes in ranking.signatures.values():
        for gene in genes.genes:
            found = {"gene": gene.name, "direction": _DIRECTIONS[gene.direction], "iri": gene.iri}
            yield {"list": genes.name, "as given": gene.text, **found}
        for text, reason in genes.unmapped:
            yield {"list": genes.name, "as given": text, "note": reason}


def _about(ranking: Ranking, base: str) -> Iterator[tuple[str, str]]:
    run, model = ranking.run, ranking.model
    yield "What this is", "Hypotheses for research. They are not advice on treating a patient."
    yield from (("Note", note) for note in ranking.notes)
    for key, tally in ranking.tallies.items():
        head = wording.name(ranking, ranking.iris.get(key, key))
        yield head, sentences.left_out(tally, "disease" if ranking.by_drug else "drug")
    for genes in ranking.signatures.values():
        yield "Gene list", " ".join([sentences.gene_list(genes), *genes.notes])
        yield "Gene list's checksum", genes.checksum
    yield from (
        (name, text) for name, text in model.scorer.meanings.items() if name in ranking.table
    )
    yield "fall", "How far the score falls without a piece of evidence. Below 0, it counts against."
    yield "Command", run.command
    yield "Time", run.ended.isoformat(timespec="seconds")
    yield "Software", f"kgsparql {run.software}, method {model.scorer.method}"
    yield "Reference set", model.training.reference
    yield "Graph", run.graph
    yield "Age", age(run.sources)
    for source in run.sources:
        yield (
            "Source",
            ". ".join(
                filter(None, [source.name, source.released, source.citation, source.licence])
            ),
        )
    yield "Run", run_node(ranking, base).value
