"""Rank drugs for a disease from an RDF knowledge graph."""

from importlib.metadata import version

import lazy_loader

from kgsparql.display import Displayed

__version__ = version("kgsparql")
# Importing on first use lets the command line start without any scientific package.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
Displayed.render = lambda result: __getattr__("notebook_html")(result)
