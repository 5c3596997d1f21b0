"""How results show themselves in a notebook."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    """A result that notebooks show as HTML. The package supplies ``render`` from its top."""

    render: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        return Displayed.render(self)
