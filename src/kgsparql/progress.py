"""Notes and progress bars. Both go to standard error, and both follow the logger's level."""

import logging
from typing import NoReturn

from tqdm import tqdm

log = logging.getLogger("kgsparql")


def bar(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """A bar that appears only on a terminal, and only once the work proves long."""
    return tqdm(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        delay=1,
        leave=False,
        disable=None if log.isEnabledFor(logging.INFO) else True,
    )
