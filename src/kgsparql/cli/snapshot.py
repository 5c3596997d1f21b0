"""``kgsparql snapshot``"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import TABLE, ModelChoice
from kgsparql.cli.request_options import FilterChoice, GeneChoice, filter_options, gene_options

if TYPE_CHECKING:
    from kgsparql.tables import Source


@click.command()
@click.argument("named", nargs=-1, metavar="[DISEASE]...")
@click.option("--diseases", type=TABLE, multiple=True, help="A list of diseases.")
@gene_options
@click.option("--drug", "drugs", multiple=True, help="A drug to rank diseases for.")
@graph_options
@options.model_options
@click.option("--candidates", type=TABLE, multiple=True, help="The drugs to rank.")
@click.option("--investigational", is_flag=True, help="Also rank drugs that aren't approved yet.")
@filter_options
@click.option("--subtypes", is_flag=True, help="Give each disease the edges of its subtypes.")
@options.block_option
@click.option("--allow-mismatch", is_flag=True, help="Use a model from a graph unlike this one.")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder of the new store.",
)
@options.table_options
def snapshot(
    named: tuple[str, ...],
    diseases: "tuple[Source, ...]",
    genes: GeneChoice,
    drugs: tuple[str, ...],
    graph: GraphChoice,
    choice: ModelChoice,
    candidates: "tuple[Source, ...]",
    filters: FilterChoice,
    block: tuple[str, ...],
    folder: Path,
    **chosen: Any,
) -> None:
    """Save what a ranking needs in a new store, so that it can be repeated.

    Give what you would give to rank. Then rank with --store FOLDER in place of the graph.
    """
    if not (named or diseases or genes.genes or drugs):
        raise click.UsageError("Name a disease, or give --diseases, --genes or --drug.")
    from kgsparql.ranking.request import Options, Request
    from kgsparql.ranking.snapshot import snapshot
    from kgsparql.tables import read_list

    listed = [entry for file in candidates for entry in read_list(file, kind="drug")]
    blocked = options.blocked(block)
    request = Request(
        [*named, *(entry for file in diseases for entry in read_list(file, kind="disease"))],
        genes.read(),
        drugs,
        Options(listed or None, block=blocked, evidence=0, filters=filters.get(), **chosen),
    )
    opened = graph.open()
    if choice.model is None:
        snapshot(opened, request, folder, reference=choice.reference, settings=choice.settings)
    else:
        snapshot(opened, request, folder, model=choice.get(opened))
    click.echo(f"Saved the snapshot. To repeat the ranking, give `rank` --store {folder}.")
