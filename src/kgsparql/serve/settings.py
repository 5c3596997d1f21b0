"""What is chosen when the server starts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kgsparql.concepts.vocabulary import BASE
from kgsparql.serve.limits import Limits


@dataclass(frozen=True, kw_only=True)
class Settings:
    """``base`` starts the IRIs of runs. A change to a ``watched`` file calls for a new model."""

    base: str = BASE
    limits: Limits = field(default_factory=Limits)
    allow_mismatch: bool = False
    watched: Sequence[Path] = ()
