"""Write any result in the format that its file's extension names."""

import pandas as pd

from kgsparql.evaluation.results import Evaluation
from kgsparql.files import StrPath, atomic
from kgsparql.output.extensions import KGX, NANOPUBLICATIONS, RDF, TABLES, WORKBOOK, check_path
from kgsparql.output.json_document import write_json
from kgsparql.output.kgx import write_kgx
from kgsparql.output.nanopublications import write_nanopublications
from kgsparql.output.rdf import check_base, write_rdf
from kgsparql.output.shortlist import write_shortlist
from kgsparql.output.tables import table_writer
from kgsparql.ranking.results import Ranking

_RANKING_WRITERS = {
    ".json": write_json,
    NANOPUBLICATIONS: write_nanopublications,
    KGX: write_kgx,
    WORKBOOK: write_shortlist,
    **dict.fromkeys(RDF, write_rdf),
}


def _write_page(page: str, path: StrPath) -> None:
    with atomic(path) as draft:
        draft.write_bytes(page.encode())


def _write_ranking(ranking: Ranking, path: StrPath, base: str) -> None:
    found = check_path(path, "explanation" if len(ranking.table) == 1 else "ranking")
    if found in _RANKING_WRITERS:
        _RANKING_WRITERS[found](ranking, path, base)
    elif found in TABLES:
        write(ranking.table, path)
    elif found == ".html":
        from kgsparql.output.report import ranking_page

        _write_page(ranking_page(ranking, base), path)
    else:
        from kgsparql.output.figure import write_figure

        write_figure(ranking, path)


def _write_evaluation(evaluation: Evaluation, path: StrPath) -> None:
    found = check_path(path, "evaluation")
    if found in TABLES:
        write(evaluation.table, path)
    elif found == ".html":
        from kgsparql.output.report import evaluation_page

        _write_page(evaluation_page(evaluation), path)
    else:
        from kgsparql.output import plots

        plots.save(evaluation, path)


def write(
    result: Ranking | Evaluation | pd.DataFrame, path: StrPath, *, base: str | None = None
) -> None:
    """Write a result, whole or not at all. ``base`` starts the IRIs that a run makes up."""
    if isinstance(result, Ranking):
        _write_ranking(result, path, check_base(base))
    elif isinstance(result, Evaluation):
        _write_evaluation(result, path)
    else:
        with table_writer(path) as append:
            append(result)
