"""The drug, disease and status columns, which pair lists, reference sets and features share."""

import pandas as pd

from kgsparql.concepts.identifiers import tidy
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.headings import DISEASE, DRUG, FLAGS, MISSING, Headings
from kgsparql.tables.source import Source, describe, problem
from kgsparql.tables.table import read_table

# In order of precedence, for a pair that has several.
STATUSES = ("Approved", "Terminated", "Trial", "Suspended", "Withdrawn")
STATUS_HEADINGS = ("status", "outcome", "approved")
# Under these, 1 is an approval. Under another, such as "failed", it may be the opposite.
_FLAG_HEADINGS = ("approved", "isapproved", "label", "y")
_SAMPLE = 1_000
PAIR_HEADINGS = tuple(
    dict.fromkeys(["drug", "disease", *STATUS_HEADINGS, *DRUG.all, *DISEASE.all, "fold"])
)


def read_pairs(source: Source) -> pd.DataFrame:
    """The ``drug``, ``drug_name``, ``disease``, ``disease_name`` and any ``status`` of each row."""
    table, name = read_table(source, expected=PAIR_HEADINGS), describe(source)
    pairs = pair_columns(table, name)
    if heading := status_heading(table, name):
        pairs["status"] = [_status(cell, heading) or cell for cell in table[heading]]
    return pairs.reset_index(drop=True)


def status_heading(table: pd.DataFrame, name: str) -> str | None:
    """The column of statuses, known by its heading or else by what it holds."""
    if heading := next((heading for heading in STATUS_HEADINGS if heading in table), None):
        return heading
    found = [
        heading
        for heading in table.columns.difference(list(PAIR_HEADINGS))
        if any(_status(cell, heading) for cell in table[heading].iloc[:_SAMPLE].unique())
    ]
    if len(found) > 1:
        raise InputError(
            f"{name} has statuses under both {found[0]!r} and {found[1]!r}. Head one 'status'."
        )
    if found:
        log.info("%s: reading the statuses from %r.", name, found[0])
    return found[0] if found else None


def pair_columns(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The identifier and the name of each row's drug and disease."""
    columns = _concepts(table, "drug", DRUG, name) | _concepts(table, "disease", DISEASE, name)
    if table.empty:
        raise InputError(f"{name} has a header but no rows. Check that it is the right file.")
    return pd.DataFrame(columns, index=table.index)


def status_column(table: pd.DataFrame, heading: str, name: str) -> list[str]:
    """Each row's status, as one of ``STATUSES``."""
    cells = table[heading].tolist()
    statuses = {cell: _status(cell, heading) for cell in dict.fromkeys(cells)}
    for cell, status in statuses.items():
        if not status:
            raise problem(
                name,
                table.index[cells.index(cell)],
                f"{cell[:60]!r} isn't a status. Write one of {', '.join(STATUSES)}; "
                "or head the column 'approved' and write 1 or 0.",
            )
    return [statuses[cell] for cell in cells]


def _status(cell: str, heading: str) -> str:
    if cell.lower() in FLAGS and spelling_key(heading) in _FLAG_HEADINGS:
        return "Approved" if FLAGS[cell.lower()] else "Terminated"
    return next((status for status in STATUSES if status.lower() == cell.lower().rstrip(".")), "")


def _concepts(
    table: pd.DataFrame, kind: str, headings: Headings, name: str
) -> dict[str, list[str]]:
    identifier, label = headings.choose(list(table.columns))
    if identifier is None:
        found = ", ".join(repr(column[:30]) for column in table.columns[:10])
        raise InputError(f"{name} has no {kind} column among {found}. Head one {kind!r}.")
    labels = table[label].tolist() if label else [""] * len(table)
    labels = ["" if cell in MISSING else cell for cell in labels]
    cells = table[identifier].tolist()
    texts = [label if cell in MISSING else cell for cell, label in zip(cells, labels, strict=True)]
    if "" in texts:
        line = table.index[texts.index("")]
        raise problem(name, line, f"the {kind} is missing. Fill it in, or remove the row.")
    spelt = {text: tidy(text) for text in dict.fromkeys(texts)}
    return {kind: [spelt[text] for text in texts], f"{kind}_name": labels}
