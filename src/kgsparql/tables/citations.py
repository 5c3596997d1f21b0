"""What a reference set records of a pair besides its status: source, phase, trials and reason."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import pandas as pd

from kgsparql.tables.headings import MISSING

_HEADINGS = {
    "source": ("source", "sources"),
    "phase": ("phase", "phases", "max_phase", "max_phase_for_ind"),
    "trials": ("trials", "NCT", "nct_id", "nct_ids", "nct_number", "trial_id", "trial_ids"),
    "reason": ("reason", "DetailedStatus", "why_stopped", "stop_reason"),
}
ALL_HEADINGS = tuple(heading for headings in _HEADINGS.values() for heading in headings)
_TRIAL = re.compile(r"NCT\d{8}")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


def columns(table: pd.DataFrame) -> dict[str, list[str]]:
    """Whichever of the four columns the table has, in one spelling. A missing value is empty."""
    found = {}
    for column, headings in _HEADINGS.items():
        if heading := next((heading for heading in headings if heading in table), None):
            cells, clean = table[heading].tolist(), _CLEAN.get(column, str)
            cleaned = {cell: "" if cell in MISSING else clean(cell) for cell in set(cells)}
            found[column] = [cleaned[cell] for cell in cells]
    return found


def merge(rows: pd.DataFrame, pair: "pd.Series[int]") -> pd.DataFrame:
    """The first row of each pair, citing all of that pair's rows."""
    is_first = ~pair.duplicated()
    merged = rows[is_first].copy()
    repeated = pair.duplicated(keep=False)
    numbers = pair[repeated].tolist()
    for column in _HEADINGS:
        if column in rows and numbers:
            cells: defaultdict[int, list[str]] = defaultdict(list)
            for number, cell in zip(numbers, rows[column][repeated].tolist(), strict=True):
                cells[number].append(cell)
            merged.loc[repeated[is_first], column] = list(map(_MERGE[column], cells.values()))
    return merged


def _phase(cell: str) -> str:
    """``Phase 1/Phase 2``, ``PHASE1|PHASE2`` and ``I/II`` are all ``1/2``."""
    parts = re.split(r"\s*[/|,]\s*", re.sub(r"phase[\s_]*|\.0\b", "", cell.lower()).strip())
    return "/".join(_ROMAN.get(part, part) for part in parts).replace("_", " ")


def _trials(cell: str) -> str:
    numbers = _TRIAL.findall(cell.upper()) or filter(None, re.split(r"\s*[;,|]\s*", cell))
    return "|".join(dict.fromkeys(numbers))


def _joined(cells: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(filter(None, "|".join(cells).split("|"))))


def _latest(phases: Iterable[str]) -> str:
    return max(phases, key=lambda phase: (phase[:1].isdigit(), phase))


_CLEAN: dict[str, Callable[[str], str]] = {"phase": _phase, "trials": _trials}
_MERGE: dict[str, Callable[[list[str]], str]] = {
    "source": _joined,
    "phase": _latest,
    "trials": _joined,
    "reason": _joined,
}
