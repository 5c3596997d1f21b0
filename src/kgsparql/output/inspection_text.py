"""An inspection, as the terminal shows it."""

from collections import Counter
from collections.abc import Callable

from kgsparql.concepts.identifiers import local_name
from kgsparql.graph.inspection import Inspection
from kgsparql.output.wording import printable

_SHOWN = 6


def format_inspection(inspection: Inspection) -> str:
    """A line for each finding, then the advice."""
    sample, cap = inspection.sample, inspection.row_cap
    findings = {
        "Graph": inspection.address,
        "Profile": inspection.profile,
        "Looks like": inspection.fitting or "no shipped profile",
        "Row cap": "none found" if cap is None else f"{cap:,} rows a reply",
        "Sample": f"{sample.concepts} concepts, {sample.named} named, {sample.typed} typed",
        "Identifiers": _commonest(sample.identifiers),
        "Types": _commonest(sample.types),
        "Edges": _commonest(sample.predicates, local_name),
    }
    for what, (found, total) in inspection.coverage.items():
        findings[what.capitalize()] = f"{found:,} of {total:,} in the graph"
    lines = [f"{heading:18}{text}" for heading, text in findings.items()]
    return "\n".join(map(printable, [*lines, "", *inspection.advice]))


def _commonest(counts: Counter[str], name: Callable[[str], str] = str) -> str:
    shown = [f"{name(key)} ({count})" for key, count in counts.most_common(_SHOWN)]
    more = [f"{len(counts) - _SHOWN} more"] if len(counts) > _SHOWN else []
    return "; ".join(shown + more) or "none"
