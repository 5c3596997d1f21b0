"""Results as tables, linked data, figures and reports."""

from kgsparql.output import terminal
from kgsparql.output.extensions import check_path, needs_evidence
from kgsparql.output.formats import write
from kgsparql.output.json_document import to_json
from kgsparql.output.rdf import check_base, export_run, to_rdf, write_back
from kgsparql.output.tables import table_writer
from kgsparql.output.validation import validate

__all__ = [
    "check_base",
    "check_path",
    "export_run",
    "needs_evidence",
    "table_writer",
    "terminal",
    "to_json",
    "to_rdf",
    "validate",
    "write",
    "write_back",
]
