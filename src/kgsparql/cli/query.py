"""``kgsparql query``"""

from pathlib import Path

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import FILE

_FORMATS = ("table", "csv", "tsv", "json", "xml", "ttl", "nt", "rdf", "jsonld")


@click.command()
@click.argument("name", required=False, metavar="[NAME|FILE]")
@graph_options
@click.option(
    "--bind", multiple=True, metavar="NAME=VALUE", help="A parameter. Repeat a name for a list."
)
@click.option("--format", "syntax", type=click.Choice(_FORMATS), help="[default: table, or by -o]")
@click.option("--show", is_flag=True, help="Print the query's text instead of running it.")
@click.option("-o", "--output", type=FILE, help="Write the answer to this file.")
def query(
    name: str | None,
    graph: GraphChoice,
    bind: tuple[str, ...],
    syntax: str | None,
    show: bool,
    output: Path | None,
) -> None:
    """Run a named query, or a SPARQL file of your own. With no name, list the named queries."""
    from kgsparql.files import atomic, check_folder
    from kgsparql.graph.profile_file import load_profile

    if name is None or show:
        profile = load_profile(graph.profile or "default")
        click.echo(profile.catalogue() if name is None else profile.query(name).text)
        return
    from kgsparql.output.answers import query_as

    values: dict[str, list[str]] = {}
    for key, equals, value in (binding.partition("=") for binding in bind):
        if not equals:
            raise click.UsageError(f"--bind takes NAME=VALUE, not {key!r}.")
        values.setdefault(key, []).append(value)
    options.check_outputs([output])
    if output:
        check_folder(output)
    syntax = syntax or (output.suffix[1:].lower() if output else "table")
    content = query_as(syntax, graph.open(), name, values)
    if output is None:
        click.echo(content, nl=False)
    else:
        with atomic(output) as draft:
            draft.write_bytes(content)
