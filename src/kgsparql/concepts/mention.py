"""A concept as a user wrote it, before the graph is asked."""

from typing import NamedTuple


class Mention(NamedTuple):
    """An identifier or a name, and the name that stood beside it in a table, if any."""

    text: str
    name: str = ""
