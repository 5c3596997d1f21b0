"""The ranking methods, by the names that ``--method`` takes."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from kgsparql.errors import UsageError

if TYPE_CHECKING:
    from kgsparql.methods.scorer import Scorer

DEFAULT = "discovery"
PAPER = "paper"
# Given by name, so that the command line can list them without importing them.
METHODS = {
    DEFAULT: "kgsparql.methods.discovery:DiscoveryScorer",
    "precedent": "kgsparql.methods.precedent:PrecedentScorer",
    PAPER: "kgsparql.methods.paper:PaperScorer",
}


def scorer_class(method: str) -> "type[Scorer]":
    """The class that implements a method."""
    if method not in METHODS:
        raise UsageError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    scorer: type[Scorer] = resolve_name(METHODS[method])
    return scorer
