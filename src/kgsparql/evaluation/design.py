"""The settings of an evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgsparql.errors import UsageError

SPLIT_NAMES = ("pair", "drug", "disease", "both", "family")


@dataclass(frozen=True, kw_only=True)
class Design:
    """How to cross-validate.

    Without ``splits``, diseases are held out, unless there is a test set. ``fold_column`` takes
    the place of ``folds`` and ``repeats``. ``by_cancer`` adds cancers and non-cancers apart, and
    at each other's class balance. ``shuffled`` keeps the one baseline that costs a refit.
    ``jobs`` is the number of processes, by default one per core; it never changes a figure.
    """

    splits: Sequence[str] = ()
    folds: int = 5
    repeats: int = 1
    fold_column: str | None = None
    recall_at: Sequence[int] = (10, 50)
    by_cancer: bool = False
    shuffled: bool = True
    seed: int = 0
    jobs: int | None = None

    def __post_init__(self) -> None:
        if not set(self.splits) <= set(SPLIT_NAMES):
            raise UsageError(
                f"Can't split by {self.splits!r}. Give a list from: {', '.join(SPLIT_NAMES)}."
            )
        bounds = [
            ("folds", self.folds, 2, 10_000),
            ("repeats", self.repeats, 1, 1000),
            ("seed", self.seed, 0, 2**32 - 1),
            ("jobs", 1 if self.jobs is None else self.jobs, 1, 1024),
            *(("recall_at", k, 1, 1_000_000) for k in self.recall_at),
        ]
        for name, value, least, most in bounds:
            if not least <= value <= most:
                raise UsageError(f"Set {name} between {least} and {most:,}, not {value}.")
        if self.fold_column and self.repeats > 1:
            raise UsageError("Folds from a column are the same every time: leave out --repeats.")
