"""A page's data say nothing twice: its lists refer to each other by position."""

from collections.abc import Hashable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


class Numbering(dict[Item, int]):
    """Gives each new item the next number."""

    def __missing__(self, item: Item) -> int:
        return self.setdefault(item, len(self))
