"""``kgsparql runs``"""

from pathlib import Path

import click

from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import check_outputs


@click.group()
def runs() -> None:
    """List, export and delete the rankings that --write-back stored."""


@runs.command("list")
@graph_options
def list_(graph: GraphChoice) -> None:
    """List the stored runs, the newest first."""
    from kgsparql.graph.runs import list_runs
    from kgsparql.output.terminal import format_runs

    click.echo(format_runs(list_runs(graph.open())))


@runs.command()
@click.argument("run")
@graph_options
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="A .ttl, .trig, .nt, .nq or .jsonld file.",
)
def export(run: str, graph: GraphChoice, output: Path) -> None:
    """Write a run as RDF. RUN is its IRI, or the last part of that."""
    from kgsparql.output import export_run

    check_outputs([output])
    export_run(graph.open(), run, output)


@runs.command()
@click.argument("run")
@graph_options
def delete(run: str, graph: GraphChoice) -> None:
    """Delete a run. RUN is its IRI, or the last part of that."""
    from kgsparql.graph.runs import delete_run

    click.echo(f"Deleted {delete_run(graph.open(), run)}")
