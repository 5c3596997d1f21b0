"""A concept as a user wrote it, before the graph is asked."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class Mention(NamedTuple):
    """An identifier or a name, and the name that stood beside it in a table, if any."""

    text: str
    name: str = ""


def mentions_in(pairs: "pd.DataFrame", end: str) -> list[Mention]:
    """The distinct drugs or diseases of a table of pairs."""
    first = pairs.drop_duplicates(end)
    return list(map(Mention, first[end], first.get(f"{end}_name", [""] * len(first))))
