"""A SPARQL endpoint as a backend: complete answers, or a failure that names the cause."""

from kgsparql.graph.endpoint.client import Endpoint

__all__ = ["Endpoint"]
