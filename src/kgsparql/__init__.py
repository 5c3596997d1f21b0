"""Rank drugs for a disease from an RDF knowledge graph."""

from importlib.metadata import version
from typing import Any

import lazy_loader

from kgsparql.display import Displayed

__version__ = version("kgsparql")
# Importing on first use lets the command line start without any scientific package.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _render(result: Any) -> str:
    from kgsparql.output.report import notebook_html

    return notebook_html(result)


Displayed.render = _render
