"""``kgsparql inspect``"""

from pathlib import Path

import click

from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import FILE
from kgsparql.cli.wording import with_flags


@click.command()
@graph_options
@click.option("--reference", type=FILE, help="A reference set, to see how much the graph covers.")
def inspect(graph: GraphChoice, reference: Path | None) -> None:
    """Check whether a graph will work, and with which profile."""
    from kgsparql.graph.inspection import inspect
    from kgsparql.output.inspection_text import format_inspection

    click.echo(with_flags(format_inspection(inspect(graph.open(), reference))))
