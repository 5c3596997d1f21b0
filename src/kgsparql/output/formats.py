"""Write any result in the format that its file's extension names."""

import pandas as pd

from kgsparql.files import StrPath
from kgsparql.output.extensions import KGX, NANOPUBLICATIONS, RDF, check_path
from kgsparql.output.json_document import write_json
from kgsparql.output.kgx import write_kgx
from kgsparql.output.nanopublications import write_nanopublications
from kgsparql.output.rdf import check_base, write_rdf
from kgsparql.output.tables import table_writer
from kgsparql.ranking.results import Ranking

_RANKING_WRITERS = {
    ".json": write_json,
    NANOPUBLICATIONS: write_nanopublications,
    KGX: write_kgx,
    **dict.fromkeys(RDF, write_rdf),
}


def write(result: Ranking | pd.DataFrame, path: StrPath, *, base: str | None = None) -> None:
    """Write a result, whole or not at all. ``base`` starts the IRIs that a run makes up."""
    if isinstance(result, pd.DataFrame):
        with table_writer(path) as append:
            append(result)
        return
    found = check_path(path, "explanation" if len(result.table) == 1 else "ranking")
    if found in _RANKING_WRITERS:
        _RANKING_WRITERS[found](result, path, check_base(base))
    else:
        write(result.table, path)
