"""A result as a short fragment of HTML, without scripts, for a notebook's cell."""

from kgsparql.evaluation.results import Evaluation
from kgsparql.output import wording
from kgsparql.output.report.evaluation_page import split_tables
from kgsparql.output.report.templates import render
from kgsparql.output.tables import records
from kgsparql.ranking.results import Ranking

_ROWS = 20
_DISEASES = 5


def notebook_html(result: Ranking | Evaluation) -> str:
    """The best drugs for the first few diseases, or each split's verdict and table."""
    if isinstance(result, Evaluation):
        return render("notebook.html", splits=split_tables(result))
    table = result.table
    shown = table[table["disease"].isin(table["disease"].unique()[:_DISEASES])]
    rows = records(shown.groupby("disease", sort=False, observed=True).head(_ROWS))
    for row in rows:
        pieces = result.evidence.get((row["drug"], row["disease"]), ())
        shown_pieces = pieces if len(table) == 1 else pieces[:1]
        row["evidence"] = [
            wording.summary(result, result.iris[row["drug"]], p) for p in shown_pieces
        ]
        row["remarks"] = wording.remarks(row)
    return render("notebook.html", splits=[], rows=rows, total=len(table))
