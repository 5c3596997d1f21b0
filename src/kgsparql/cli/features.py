"""``kgsparql features``"""

from pathlib import Path

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import FILE, TABLE
from kgsparql.methods.registry import PAPER


@click.command()
@graph_options
@click.option("--pairs", type=TABLE, required=True, help="A table of drugs and diseases.")
@click.option(
    "--method",
    type=click.Choice([PAPER]),
    default=PAPER,
    expose_value=False,
    help="Only the paper's features are a property of the graph alone.",
)
@options.block_option
@options.unmapped_option
@click.option(
    "-o", "--output", type=FILE, help="A .csv, .tsv, .json or .parquet file. [default: print CSV]"
)
@options.table_options
def features(
    graph: GraphChoice,
    pairs: Path,
    block: tuple[str, ...],
    unmapped: Path | None,
    output: Path | None,
) -> None:
    """Count the types and groups of the concepts between each drug and disease."""
    from kgsparql.output import check_path, tables, write
    from kgsparql.ranking.feature_table import features

    options.check_outputs([output, unmapped])
    for path in filter(None, (output, unmapped)):
        check_path(path, "table")
    found = features(graph.open(), pairs, block=options.blocked(block))
    if output is None:
        click.echo(tables.to_csv(found.table), nl=False)
    else:
        write(found.table, output)
    options.write_unmapped(found.unmapped, unmapped)
