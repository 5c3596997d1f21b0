"""The failures that a user can put right. Each message names the cause and the remedy.

A message names a setting as Python spells it, in backticks: `lens=`, `method="paper"` or
`subtypes=True`. The command line rewrites those as its own flags.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Match(NamedTuple):
    """A concept that a name may have meant."""

    identifier: str
    name: str


class KgsparqlError(Exception):
    """Base of every expected failure; the command line prints it without a traceback."""

    @property
    def fields(self) -> dict[str, Any]:
        """What the error holds beside its message, as values that JSON can carry."""
        return {name: _plain(value) for name, value in vars(self).items() if name[0] != "_"}


def _plain(value: Any) -> Any:
    if isinstance(value, Match):
        return value._asdict()
    if isinstance(value, KgsparqlError):
        return {"message": str(value), **value.fields}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


class UsageError(KgsparqlError, ValueError):
    """Arguments that make no sense, alone or together."""


class LimitError(UsageError):
    """A request for more than a stated limit allows."""

    def __init__(self, message: str, *, asked: int = 0, limit: int = 0) -> None:
        super().__init__(message)
        self.asked, self.limit = asked, limit


class InputError(KgsparqlError, ValueError):
    """A file or table that can't be read, or that can't answer the question."""


class UnknownConceptError(InputError):
    """A name or identifier that leads to no one concept. ``suggestions`` are near misses."""

    def __init__(self, message: str, *, text: str = "", suggestions: Iterable[Match] = ()) -> None:
        super().__init__(message)
        self.text, self.suggestions = text, tuple(suggestions)


class AmbiguousConceptError(UnknownConceptError):
    """A name or identifier that fits each of the ``choices``."""

    def __init__(self, message: str, *, text: str = "", choices: Iterable[Match] = ()) -> None:
        super().__init__(message, text=text)
        self.choices = tuple(choices)


class WrongKindError(UnknownConceptError):
    """A concept whose ``types`` show that it is not the drug or disease that was ``wanted``."""

    def __init__(
        self, message: str, *, text: str = "", wanted: str = "", types: Iterable[str] = ()
    ) -> None:
        super().__init__(message, text=text)
        self.wanted, self.types = wanted, tuple(types)


class UnknownConceptsError(UnknownConceptError):
    """Several names, none of which was found. ``errors`` has the failure of each."""

    def __init__(self, message: str, *, errors: Iterable[UnknownConceptError] = ()) -> None:
        super().__init__(message)
        self.errors = tuple(errors)


class NoEvidenceError(InputError):
    """A concept that the graph has, but about which it says nothing to rank by."""

    def __init__(self, message: str, *, identifier: str = "", name: str = "") -> None:
        super().__init__(message)
        self.identifier, self.name = identifier, name


class StoreError(KgsparqlError):
    """A store that is missing, locked or damaged."""


class EndpointError(KgsparqlError):
    """An endpoint that gave no complete answer."""


class NoNamedGraphsError(EndpointError):
    """A server, such as Wikidata's, that holds plain triples and rejects the keyword GRAPH."""


class ModelError(KgsparqlError):
    """A model that is damaged, or that doesn't fit the graph."""


class ModelMismatchError(ModelError):
    """A model that was trained on a graph unlike this one, for this ``reason``."""

    def __init__(self, message: str, *, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason
