"""``kgsparql rank``"""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from kgsparql.cli import options
from kgsparql.cli.destinations import Destinations, destination_options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import TABLE, ModelChoice
from kgsparql.cli.request_options import FilterChoice, GeneChoice, filter_options, gene_options

if TYPE_CHECKING:
    from kgsparql.tables import Source


@click.command()
@click.argument("named", nargs=-1, metavar="[DISEASE]...")
@click.option("--diseases", type=TABLE, multiple=True, help="A list of diseases.")
@gene_options
@click.option(
    "--drug", "drugs", multiple=True, help="Rank diseases for this drug. May be repeated."
)
@graph_options
@options.model_options
@click.option(
    "--candidates",
    type=TABLE,
    multiple=True,
    help="The drugs to rank. [default: the reference set's and the graph's approved drugs]",
)
@click.option("--investigational", is_flag=True, help="Also rank drugs that aren't approved yet.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Keep only the best N.")
@click.option("--new-only", is_flag=True, help="Hide known treatments.")
@filter_options
@click.option("--sort", default="score", metavar="PART", help="Order by this part of the score.")
@click.option("--by-mechanism", is_flag=True, help="Keep only the best of drugs that act alike.")
@click.option("--all-relatives", is_flag=True, help="With --drug, keep near-twin diseases too.")
@click.option("--subtypes", is_flag=True, help="Give each disease the edges of its subtypes.")
@options.block_option
@click.option("--allow-mismatch", is_flag=True, help="Use a model from a graph unlike this one.")
@click.option(
    "--evidence",
    type=click.IntRange(0),
    default=5,
    metavar="N",
    help="Paths and precedents for each drug in RDF, JSON, HTML and Excel. [default: 5]",
)
@destination_options
@click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster.")
@options.table_options
def rank(
    named: tuple[str, ...],
    diseases: "tuple[Source, ...]",
    genes: GeneChoice,
    drugs: tuple[str, ...],
    graph: GraphChoice,
    choice: ModelChoice,
    candidates: "tuple[Source, ...]",
    filters: FilterChoice,
    block: tuple[str, ...],
    evidence: int,
    destinations: Destinations,
    scheduler: str | None,
    **chosen: Any,
) -> None:
    """Rank drugs for a disease or a list of genes, or diseases for a drug.

    Give diseases and drugs by name or identifier. The scores are hypotheses for research, not
    medical advice.
    """
    if not (named or diseases or genes.genes or drugs):
        raise click.UsageError("Name a disease, or give --diseases, --genes or --drug.")
    if drugs and destinations.kendall:
        raise click.UsageError("--kendall compares drugs, so it doesn't go with --drug.")
    destinations.check(graph)
    if scheduler and not destinations.are_tables:
        raise click.UsageError("--scheduler writes only .csv, .tsv and .parquet.")
    from kgsparql.ranking.cluster import connect
    from kgsparql.ranking.request import Options, Request
    from kgsparql.tables import read_list

    request = Request(
        [*named, *(entry for file in diseases for entry in read_list(file, kind="disease"))],
        genes.read(),
        drugs,
        Options(
            [entry for file in candidates for entry in read_list(file, kind="drug")] or None,
            block=options.blocked(block),
            evidence=evidence if destinations.show_evidence else 0,
            filters=filters.get(),
            **chosen,
        ),
        command=options.command_line(graph),
    )
    ranker = choice.ranker(graph.open())
    if destinations.write_back:
        # Asking for it refuses a graph with no one place for runs, before any work is done.
        _ = ranker.graph.target
    if scheduler or (diseases and destinations.outputs and destinations.are_tables and not drugs):
        with connect(scheduler) if scheduler else nullcontext() as executor:
            parts = ranker.screen(request, executor=executor)
            destinations.stream(parts)
        failures = parts.failures
    else:
        ranking = choice.for_report(ranker.rank(request), ranker.graph, destinations.outputs)
        destinations.write(ranking, ranker.graph)
        failures = ranking.failures
    options.fail_if_any(failures)
