"""The limits of talking to an endpoint, which the environment can change."""

import math
import os
from dataclasses import dataclass

from kgsparql.errors import UsageError


@dataclass(frozen=True)
class Settings:
    """``deadline`` and ``cache_lifetime`` are in seconds, and ``reply_limit`` is in bytes."""

    contact: str
    deadline: float
    reply_limit: int
    cache_lifetime: float

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(
            contact=" ".join(os.environ.get("KGSPARQL_CONTACT", "").split()),
            deadline=_number("KGSPARQL_DEADLINE", "seconds", 120, least=0.1),
            reply_limit=int(_number("KGSPARQL_REPLY_MB", "megabytes", 100, least=0.01) * 1e6),
            cache_lifetime=_number("KGSPARQL_CACHE_DAYS", "days", 7, least=0) * 24 * 3600,
        )


def _number(name: str, unit: str, default: float, *, least: float) -> float:
    text = os.environ.get(name, "").strip()
    try:
        value = float(text or default)
    except ValueError:
        value = math.nan
    if not least <= value <= 100_000:
        raise UsageError(f"Set {name} to a number of {unit} from {least} to 100000, not {text!r}.")
    return value
