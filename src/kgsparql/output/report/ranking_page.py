"""The report of a ranking."""

from typing import Any

from kgsparql.graph.source_list import age
from kgsparql.output import wording
from kgsparql.output.predictions import run_node
from kgsparql.output.report.choices import choices
from kgsparql.output.report.evidence_data import evidence_data
from kgsparql.output.report.lists import ends, list_data, shortlists
from kgsparql.output.report.templates import render
from kgsparql.output.report.trust import trust
from kgsparql.output.tables import to_csv
from kgsparql.ranking.results import Ranking
from kgsparql.sources.opening import EXAMPLE


def page_values(ranking: Ranking) -> dict[str, Any]:
    """What ``ranking.html`` needs, whether it is a report or a page of the app."""
    lists = shortlists(ranking)
    merged = [
        (wording.name(ranking, concept.iri), [wording.name(ranking, i) for i in concept.merged])
        for concept in map(ranking.concepts.get, dict.fromkeys(ranking.iris.values()))
        if concept and concept.merged
    ]
    edges = (e for pieces in ranking.evidence.values() for piece in pieces for e in piece.edges)
    is_weak = bool(ranking.confidence) and all(
        confidence.level == "weak" for confidence in ranking.confidence.values()
    )
    return {
        "ranking": ranking,
        "lists": lists,
        "ends": ends(ranking),
        "choices": choices(ranking, lists),
        "is_example": ranking.run.graph == EXAMPLE,
        "age": age(ranking.run.sources),
        # How the method does on average would read as praise of a list that has earned none.
        "trust": None if is_weak else trust(ranking.model),
        "merged": merged,
        "cited": wording.source_names(ranking, sorted({s for e in edges for s in e.sources})),
        "data": list_data(ranking, lists),
    }


def ranking_page(ranking: Ranking, base: str) -> str:
    """The whole page. The table is plain HTML, so it can be read where scripts don't run."""
    values = page_values(ranking)
    # No cell has a line break, so these are the heading and one line for each row.
    lines = to_csv(ranking.table).split("\n")[:-1]
    values["data"] |= {"evidence": evidence_data(ranking), "csv": lines}
    return render("ranking.html", run_iri=run_node(ranking, base).value, **values)
