"""What became of the drugs and diseases that a user named."""

from collections.abc import Mapping
from dataclasses import dataclass

from kgsparql.concepts.mention import Mention


@dataclass(frozen=True)
class Resolution:
    """Each mention is in ``found``, with its concept's IRI, or in ``problems``, with the reason.

    ``by_name`` holds those whose identifier the graph lacks, but whose name it has.
    """

    found: Mapping[Mention, str]
    problems: Mapping[Mention, str]
    by_name: frozenset[Mention]
