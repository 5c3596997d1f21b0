"""The failures that a user can put right. Each message names the cause and the remedy."""


class KgsparqlError(Exception):
    """Base of every expected failure; the command line prints it without a traceback."""


class UsageError(KgsparqlError, ValueError):
    """Arguments that make no sense, alone or together."""


class InputError(KgsparqlError, ValueError):
    """A file or table that can't be read, or that can't answer the question."""


class UnknownConceptError(InputError):
    """A name or identifier that matches no concept of the graph, or several."""


class StoreError(KgsparqlError):
    """A store that is missing, locked or damaged."""


class EndpointError(KgsparqlError):
    """An endpoint that gave no complete answer."""


class NoNamedGraphsError(EndpointError):
    """A server, such as Wikidata's, that holds plain triples and rejects the keyword GRAPH."""


class ModelError(KgsparqlError):
    """A model that is damaged, or that doesn't fit the graph."""
