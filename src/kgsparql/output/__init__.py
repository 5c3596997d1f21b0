"""Results as tables, linked data, figures and reports."""

from kgsparql.output import terminal
from kgsparql.output.extensions import check_path, needs_evidence
from kgsparql.output.formats import write
from kgsparql.output.rdf import check_base, to_rdf, write_back
from kgsparql.output.tables import table_writer

__all__ = [
    "check_base",
    "check_path",
    "needs_evidence",
    "table_writer",
    "terminal",
    "to_rdf",
    "write",
    "write_back",
]
