"""What a method asks of a graph."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Ends:
    """The drugs and diseases to gather around, as IRIs.

    With ``subtypes``, each disease takes the edges of everything below it as its own. ``blocked``
    concepts may not serve as intermediates.
    """

    drugs: Collection[str] = ()
    diseases: Collection[str] = ()
    subtypes: bool = False
    blocked: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Needs:
    """What to fetch beside the edges of the ends.

    ``ancestors`` counts the levels above each disease, whose name comes too. ``types`` are those
    of the ends and their neighbours. ``relatives`` adds each disease's synonyms, the edges and
    names of its parents and subtypes, the hierarchy above its phenotypes, and the drugs' names.
    ``background`` is the network of genes and processes, which comes with any drugs. Only with
    ``answers`` do the edges that state a treatment or a trial reach the method.
    """

    ancestors: int = 0
    types: bool = False
    relatives: bool = False
    background: bool = False
    answers: bool = False
