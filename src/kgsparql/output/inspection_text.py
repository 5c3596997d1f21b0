"""An inspection, as the terminal shows it."""

from collections import Counter
from collections.abc import Callable, Iterator

from kgsparql.concepts.predicates import predicate_name
from kgsparql.graph.inspection import Inspection
from kgsparql.graph.meeting import Meeting
from kgsparql.output.wording import printable

_SHOWN = 6


def format_inspection(inspection: Inspection) -> str:
    """A line for each finding, then each member's and where they meet, then the advice."""
    lines = _findings("Graph", inspection)
    for name, member in inspection.members.items():
        meetings = [m for m in inspection.meetings if m.member == name]
        lines += ["", *_findings("Member", member, name), *_meetings(meetings)]
    return "\n".join(map(printable, [*lines, "", *inspection.advice]))


def _findings(heading: str, inspection: Inspection, name: str = "") -> list[str]:
    sample, cap = inspection.sample, inspection.row_cap
    findings = {
        heading: f"{name}: {inspection.address}" if name else inspection.address,
        "Profile": inspection.profile,
        "Looks like": inspection.fitting or "no shipped profile",
        "Row cap": "none found" if cap is None else f"{cap:,} rows a reply",
        "Sample": f"{sample.concepts} concepts, {sample.named} named, {sample.typed} typed",
        "Identifiers": _commonest(sample.identifiers),
        "Types": _commonest(sample.types),
        "Edges": _commonest(sample.predicates, predicate_name),
    }
    if inspection.members:
        del findings["Looks like"], findings["Row cap"]
    for what, (found, total) in inspection.coverage.items():
        findings[what.capitalize()] = f"{found:,} of {total:,} in the graph"
    return [f"{heading:18}{text}" for heading, text in findings.items()]


def _meetings(meetings: list[Meeting]) -> Iterator[str]:
    for place, meeting in enumerate(meetings[:_SHOWN]):
        joins = [
            f"{count / meeting.sampled:.0%} in {other}" + f" as {style}" * (style != meeting.style)
            for other, (count, style) in meeting.joins.items()
        ]
        heading, sampled = "Joins" * (place == 0), f"{meeting.style} ({meeting.sampled} sampled)"
        yield f"{heading:18}{sampled}: {', '.join(joins) or 'in no other member'}"


def _commonest(counts: Counter[str], name: Callable[[str], str] = str) -> str:
    shown = [f"{name(key)} ({count})" for key, count in counts.most_common(_SHOWN)]
    more = [f"{len(counts) - _SHOWN} more"] if len(counts) > _SHOWN else []
    return "; ".join(shown + more) or "none"
