"""Whether a trial's stated reason for stopping is the drug's efficacy or safety."""

import re

_CAUSE = re.compile(
    r"efficac|effective|futil|benefit|\bsafe|unsafe|toxic|adverse|side.effect|tolera|\bs?aes?\b"
)
_DENIAL = re.compile(r"\b(?:not|no|unrelated)\b")


def stopped_for_efficacy_or_safety(reason: str) -> bool:
    """Apply the keyword rule to one reason."""
    clauses = re.split(r"[.;]", reason.lower())
    return any(_CAUSE.search(clause) and not _DENIAL.search(clause) for clause in clauses)
