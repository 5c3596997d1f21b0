"""The list of what a user named and the graph lacks."""

from collections.abc import Iterable

import pandas as pd

from kgsparql.concepts.mention import Mention
from kgsparql.graph.resolution import Resolution

Row = tuple[str, str, str, str]


def rows(role: str, mentions: Iterable[Mention], resolution: Resolution) -> list[Row]:
    """A row for each of these mentions that reached no concept."""
    problems = resolution.problems
    return [(role, *m, problems[m]) for m in dict.fromkeys(mentions) if m in problems]


def table(found: Iterable[Row]) -> pd.DataFrame:
    """The rows as a table of ``role``, ``text``, ``name`` and ``reason``."""
    return pd.DataFrame(list(found), columns=["role", "text", "name", "reason"], dtype=object)
