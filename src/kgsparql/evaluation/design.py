"""The settings of an evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kgsparql.errors import UsageError

if TYPE_CHECKING:
    from kgsparql.methods.learner import Learner
    from kgsparql.tables import Source, Stops

SPLIT_NAMES = ("pair", "drug", "disease", "both", "family", "indication")
HOLD_OUTS = ("relatives", "diseases", "pairs")


@dataclass(frozen=True, kw_only=True)
class Design:
    """What to evaluate, and how.

    ``classifiers`` are names or scikit-learn classifiers, and imply the method ``paper``.
    Without ``splits``, diseases are held out, unless there is a ``test`` set. ``hold_out`` says
    what that takes from training: its diseases and their ``relatives`` (the default with a graph),
    its ``diseases``, or its ``pairs``. ``candidates`` are the drugs to rank, by default all those
    of the pairs. ``fold_column`` takes the place of ``folds``.

    ``by_cancer`` adds cancers and non-cancers apart, and at each
    other's class balance. A list of ``cancers`` or ``non_cancers`` implies it, and overrides types.
    ``shuffled`` keeps the one baseline that costs a refit. ``jobs`` is the number of processes,
    by default one per core; it never changes a figure.
    """

    method: str | None = None
    classifiers: Sequence[Any] = ()
    stops: "Stops" = "all"
    splits: Sequence[str] = ()
    folds: int = 5
    repeats: int = 1
    fold_column: str | None = None
    test: "Source | None" = None
    hold_out: str | None = None
    candidates: "Source | Sequence[str] | None" = None
    recall_at: Sequence[int] = (10, 50)
    by_cancer: bool = False
    cancers: "Source | Sequence[str] | None" = None
    non_cancers: "Source | Sequence[str] | None" = None
    shuffled: bool = True
    seed: int = 0
    jobs: int | None = None

    def learner(self, *, from_table: bool = False) -> "Learner":
        """The method to evaluate, with the first of any classifiers."""
        from kgsparql.methods.learner import Learner

        classifier = next(iter(self.classifiers), None)
        return Learner.choose(self.method, classifier, self.seed, from_table=from_table)

    def __post_init__(self) -> None:
        if not set(self.splits) <= set(SPLIT_NAMES):
            raise UsageError(
                f"Can't split by {self.splits!r}. Give a list from: {', '.join(SPLIT_NAMES)}."
            )
        if self.hold_out not in (None, *HOLD_OUTS):
            raise UsageError(f"Set `hold_out=` to one of: {', '.join(HOLD_OUTS)}.")
        if self.hold_out and self.test is None:
            raise UsageError("`hold_out=` applies to a test set. Give one with `test=`.")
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
            raise UsageError("Folds from a column are the same every time: leave out `repeats=`.")
        if isinstance(self.classifiers, str):
            raise UsageError(f"Give the classifiers as a list: [{self.classifiers!r}].")
        if self.classifiers:
            self.learner()
        if self.cancers is not None and self.non_cancers is not None:
            raise UsageError("List the cancers or the non-cancers, not both.")
