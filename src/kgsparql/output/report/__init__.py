"""Self-contained HTML pages, which work offline and ask for nothing from the network."""

from kgsparql.output.report.evaluation_page import evaluation_page
from kgsparql.output.report.notebook import notebook_html
from kgsparql.output.report.ranking_page import ranking_page

__all__ = ["evaluation_page", "notebook_html", "ranking_page"]
