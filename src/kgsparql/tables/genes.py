"""Gene lists, and how a table of results is cut down to one."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kgsparql.errors import InputError, UsageError


@dataclass(frozen=True)
class Gene:
    """A gene as its list gives it. ``identifiers`` holds every spelling, the most exact first."""

    name: str
    identifiers: tuple[str, ...]
    change: float | None = None
    """The log2 fold change, or 1 or -1 where the list says only "up" or "down"."""

    @property
    def direction(self) -> int:
        """1 for up, -1 for down, and 0 where the list doesn't say."""
        return 0 if not self.change else 1 if self.change > 0 else -1


@dataclass(frozen=True)
class GeneList:
    """The genes that stand for one disease.

    ``source`` is the file's name. ``notes`` say how the list was cut, and what it lost.
    ``dates`` are the entries that a spreadsheet has made dates of.
    """

    name: str
    genes: tuple[Gene, ...]
    source: str = ""
    notes: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()

    @property
    def sha256(self) -> str:
        """A checksum of the genes and their directions, whatever their order and file."""
        lines = sorted(f"{gene.name}\t{gene.direction}\n" for gene in self.genes)
        return hashlib.sha256("".join(lines).encode()).hexdigest()


@dataclass(frozen=True)
class GeneCut:
    """Which genes of a results table count. A list without statistics is taken whole.

    They are the ``most`` significant ones whose adjusted p-value is at most ``adjusted_p``, and
    whose log2 fold change is at least ``log_fold_change`` in either direction.
    """

    adjusted_p: float = 0.05
    log_fold_change: float = 0.0
    most: int = 300

    def __post_init__(self) -> None:
        if not 0 < self.adjusted_p <= 1:
            raise UsageError(f"`max_padj=` is above 0 and at most 1, not {self.adjusted_p}.")
        if not 0 <= self.log_fold_change < math.inf:
            raise UsageError(f"`min_log_fc=` is 0 or more, not {self.log_fold_change}.")
        if self.most < 1:
            raise UsageError(f"`max_genes=` is 1 or more, not {self.most}.")


class Measured(NamedTuple):
    """A row of a results table. A missing figure is ``None``."""

    gene: Gene
    adjusted_p: float | None = None
    size: float | None = None


def distinct(genes: Sequence[Gene]) -> list[Gene]:
    """Each gene once. One that is listed as both up and down keeps no direction."""
    first: dict[str, Gene] = {}
    directions: dict[str, set[int]] = {}
    for gene in genes:
        first.setdefault(gene.name.upper(), gene)
        directions.setdefault(gene.name.upper(), set()).add(gene.direction)
    return [replace(g, change=None) if directions[k] >= {1, -1} else g for k, g in first.items()]


def apply_cut(rows: Sequence[Measured], cut: GeneCut, name: str) -> tuple[list[Gene], str]:
    """The genes that pass, the most significant first, and a sentence that says so."""
    has_p = any(row.adjusted_p is not None for row in rows)
    has_size = any(row.size is not None for row in rows)
    passed, tests = list(rows), []
    if has_p:
        passed = [r for r in passed if r.adjusted_p is not None and r.adjusted_p <= cut.adjusted_p]
        tests.append(f"an adjusted p-value of at most {cut.adjusted_p:g}")
    if cut.log_fold_change:
        if not has_size:
            raise InputError(f"{name} gives no fold changes, so `min_log_fc=` can't apply.")
        passed = [row for row in passed if (row.size or 0) >= cut.log_fold_change]
        tests.append(f"a log2 fold change of at least {cut.log_fold_change:g} either way")
    if not passed:
        raise InputError(
            f"No gene of {name} has {' and '.join(tests)}. Loosen `max_padj=` or `min_log_fc=`."
        )
    passed.sort(key=lambda row: (row.adjusted_p or 0, -(row.size or 0), row.gene.name))
    genes = distinct([row.gene for row in passed])
    total = len({row.gene.name.upper() for row in rows})
    note = f"The table has {total:,} genes"
    note += f", of which {len(genes):,} have {' and '.join(tests)}." if tests else "."
    if len(genes) > cut.most:
        note += f" The {cut.most:,} most {'significant' if has_p else 'changed'} were kept."
    return genes[: cut.most], note
