"""``kgsparql search``"""

import click

from kgsparql.cli.graph_options import GraphChoice, graph_options


@click.command()
@click.argument("text", nargs=-1, required=True)
@graph_options
@click.option(
    "--top", type=click.IntRange(1), default=20, show_default=True, help="How many to list."
)
def search(text: tuple[str, ...], graph: GraphChoice, top: int) -> None:
    """Find concepts by a name, a part of one, or an identifier."""
    from kgsparql.output.terminal import format_table
    from kgsparql.ranking.search import search

    found = search(graph.open(), " ".join(text), limit=top)
    if found.empty:
        raise click.ClickException("Nothing in the graph matches. Try one word, or a part of one.")
    click.echo(format_table(found))
