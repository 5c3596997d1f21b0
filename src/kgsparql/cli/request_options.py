"""The options from which ``rank`` and ``explain`` build a request."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from kgsparql.cli import options
from kgsparql.cli.options import TABLE

if TYPE_CHECKING:
    from kgsparql.ranking.request import Filters
    from kgsparql.tables import GeneList, Source


@dataclass(frozen=True)
class GeneChoice:
    """Files of genes, and where to cut a full table of results."""

    genes: "tuple[Source, ...]"
    max_padj: float | None
    min_log_fc: float | None
    max_genes: int | None

    def read(self) -> "list[GeneList]":
        """Every list of every file."""
        from kgsparql.tables import GeneCut, read_gene_lists

        cuts = {
            "adjusted_p": self.max_padj,
            "log_fold_change": self.min_log_fc,
            "most": self.max_genes,
        }
        given: dict[str, Any] = {name: value for name, value in cuts.items() if value is not None}
        if given and not self.genes:
            raise click.UsageError("--max-padj, --min-log-fc and --max-genes go with --genes.")
        return [
            found for file in self.genes for found in read_gene_lists(file, cut=GeneCut(**given))
        ]


gene_options = options.bundle(
    "genes",
    GeneChoice,
    click.option(
        "--genes",
        type=TABLE,
        multiple=True,
        help="A gene list, a DESeq2, edgeR or limma table, or a GMT file. May be repeated.",
    ),
    click.option(
        "--max-padj",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="P",
        help="Keep a table's genes with an adjusted p-value up to this. [default: 0.05]",
    ),
    click.option(
        "--min-log-fc",
        type=click.FloatRange(0),
        metavar="X",
        help="Keep those whose log2 fold change is at least this, up or down. [default: 0]",
    ),
    click.option(
        "--max-genes",
        type=click.IntRange(1),
        metavar="N",
        help="Of those, keep at most this many. [default: 300]",
    ),
    click.option("--merge-lists", is_flag=True, help="Treat all the gene lists as one."),
)


def _values(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    values = [value.strip() for text in given for value in text.split(",")]
    if "" in values:
        raise click.BadParameter("a value is empty.")
    return values


@dataclass(frozen=True)
class FilterChoice:
    """The filters of a command line."""

    routes: list[str]
    atc: list[str]
    not_atc: list[str]
    approved_only: bool
    approved_since: int | None
    approved_until: int | None
    not_withdrawn: bool
    targets: list[str]

    def get(self) -> "Filters":
        """The same, for a request."""
        from kgsparql.ranking.request import Filters

        return Filters(**vars(self))


_SEVERAL: dict[str, Any] = {"multiple": True, "callback": _values}
_YEAR: dict[str, Any] = {"type": click.IntRange(1000, 9999), "metavar": "YEAR"}

filter_options = options.bundle(
    "filters",
    FilterChoice,
    click.option("--route", "routes", **_SEVERAL, help="Keep drugs given this way, such as oral."),
    click.option("--atc", metavar="CODE", **_SEVERAL, help="Keep drugs of this ATC class."),
    click.option("--not-atc", metavar="CODE", **_SEVERAL, help="Leave out a class, such as L01."),
    click.option("--approved-only", is_flag=True, help="Keep drugs that are known to be approved."),
    click.option("--approved-since", **_YEAR, help="Keep drugs first approved in or after YEAR."),
    click.option("--approved-until", **_YEAR, help="Keep drugs first approved in or before YEAR."),
    click.option("--not-withdrawn", is_flag=True, help="Leave out drugs withdrawn from a market."),
    click.option(
        "--target", "targets", metavar="GENE", **_SEVERAL, help="Keep drugs that act on it."
    ),
)
