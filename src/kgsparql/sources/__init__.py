"""Turn files into quads, and keep the catalogue of downloadable sources."""

from kgsparql.sources.fetching import Fetched, fetch
from kgsparql.sources.loading import list_sources, load, load_into, remove_sources

__all__ = ["Fetched", "fetch", "list_sources", "load", "load_into", "remove_sources"]
