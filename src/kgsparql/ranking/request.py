"""A question to a ranker. It holds plain values, so a command line or a web page can build it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kgsparql.concepts.mention import Mention
from kgsparql.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from kgsparql.files import StrPath
    from kgsparql.tables import GeneList

    Listed = StrPath | pd.DataFrame | Iterable[str] | list[Mention]


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which drugs to keep. A drug must pass every filter, and any one value of each.

    ``atc`` and ``not_atc`` hold ATC codes of any level. ``approved_since`` and ``approved_until``
    bound the year of first approval, inclusively. ``targets`` are genes. A drug for which the
    graph lacks a fact fails a filter that asks for it, and passes one that excludes by it.
    """

    routes: Sequence[str] = ()
    atc: Sequence[str] = ()
    not_atc: Sequence[str] = ()
    approved_only: bool = False
    approved_since: int | None = None
    approved_until: int | None = None
    not_withdrawn: bool = False
    targets: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("routes", "atc", "not_atc", "targets"):
            object.__setattr__(self, name, _several(getattr(self, name)))
        since, until = self.approved_since, self.approved_until
        if since is not None and until is not None and since > until:
            raise UsageError(f"No year fits `approved_since={since}` and `approved_until={until}`.")


@dataclass(frozen=True)
class Options:
    """What to rank, and how much of it to keep.

    ``candidates`` and ``block`` are a file, a table, or a list of names and identifiers.
    ``evidence`` is the number of paths and precedents kept for each pair. ``subtypes`` gives each
    disease the edges of everything below it. ``investigational`` adds the graph's unapproved drugs
    to the default candidates. ``sort`` names the score or one of its parts. ``by_mechanism`` keeps
    only the best of the drugs that act alike. ``all_relatives`` keeps a row for each of several
    near-twin diseases in the list for a drug. ``merge_lists`` makes several gene lists one.
    """

    candidates: "Listed | None" = None
    top: int | None = None
    new_only: bool = False
    block: "Listed" = ()
    subtypes: bool = False
    evidence: int = 5
    allow_mismatch: bool = False
    investigational: bool = False
    filters: Filters = field(default_factory=Filters)
    sort: str = "score"
    by_mechanism: bool = False
    all_relatives: bool = False
    merge_lists: bool = False

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise UsageError(f"`top=` must be 1 or more, not {self.top}.")
        if self.evidence < 0:
            raise UsageError(f"`evidence=` must be 0 or more, not {self.evidence}.")


@dataclass(frozen=True)
class Request:
    """Drugs for diseases or gene lists or, if ``drugs`` are named, diseases for those drugs.

    A gene list stands for a disease of its own, unless ``diseases`` are named too, in which case
    it adds to their genes. ``drugs`` without ``diseases`` means every disease that the graph can
    score. ``explain`` names the only drugs whose rows are wanted; they keep the ranks that they
    have among all candidates. ``command`` is recorded in the provenance.
    """

    diseases: Sequence[str | Mention] = ()
    genes: "Sequence[GeneList]" = ()
    drugs: Sequence[str | Mention] = ()
    options: Options = field(default_factory=Options)
    explain: Sequence[str | Mention] = ()
    command: str = ""

    def __post_init__(self) -> None:
        for name in ("diseases", "genes", "drugs", "explain"):
            object.__setattr__(self, name, _several(getattr(self, name)))
        if not (self.diseases or self.genes or self.drugs):
            raise UsageError("Name a disease, or give `diseases=`, `genes=` or `drugs=`.")
        if self.drugs and (self.options.candidates is not None or self.explain):
            raise UsageError("Give either `drugs=` or `candidates=`.")


def _several(given: object) -> tuple[object, ...]:
    """One value may stand for a list of one."""
    is_one = isinstance(given, str | Mention) or not isinstance(given, Iterable)
    return (given,) if is_one else tuple(given)  # type: ignore[arg-type]
