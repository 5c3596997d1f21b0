"""Rank drugs for a disease from an RDF knowledge graph."""

from importlib.metadata import version

import lazy_loader

__version__ = version("kgsparql")
# Importing on first use lets the command line start without any scientific package.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
