"""``kgsparql inspect``"""

from typing import TYPE_CHECKING

import click

from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import TABLE, table_options
from kgsparql.cli.wording import with_flags

if TYPE_CHECKING:
    from kgsparql.tables import Source


@click.command()
@graph_options
@click.option("--reference", type=TABLE, help="A reference set, to see how much the graph covers.")
@table_options
def inspect(graph: GraphChoice, reference: "Source | None") -> None:
    """Check whether a graph will work, and with which profile."""
    from kgsparql.graph.inspection import inspect
    from kgsparql.output.inspection_text import format_inspection

    click.echo(with_flags(format_inspection(inspect(graph.open(), reference))))
