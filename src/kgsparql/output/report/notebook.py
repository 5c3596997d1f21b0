"""A result as a short fragment of HTML, without scripts, for a notebook's cell."""

from dataclasses import replace

from kgsparql.evaluation.results import Evaluation
from kgsparql.output import wording
from kgsparql.output.report.evaluation_page import split_tables
from kgsparql.output.report.lists import ends, shortlists
from kgsparql.output.report.templates import render
from kgsparql.ranking.results import Ranking

_ROWS = 20
_LISTS = 5


def notebook_html(result: Ranking | Evaluation) -> str:
    """The best rows of the first few lists, or each split's verdict and table."""
    if isinstance(result, Evaluation):
        return render("notebook.html", splits=split_tables(result))
    table, head = result.table, ends(result)[0]
    heads = list(table[head].unique()[:_LISTS])
    shown = table[table[head].isin(heads)].groupby(head, sort=False, observed=True).head(_ROWS)
    lists = [one for one in shortlists(replace(result, table=shown)) if one.identifier in heads]
    for row in (row for one in lists for row in one.rows):
        pieces = result.evidence.get((row["drug"], row["disease"]), ())
        shown_pieces = pieces if len(table) == 1 else pieces[:1]
        row["evidence"] = [
            wording.summary(result, result.iris[row["drug"]], p) for p in shown_pieces
        ]
    return render("notebook.html", splits=[], ranking=result, lists=lists, shown=len(shown))
