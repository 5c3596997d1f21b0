"""``kgsparql explain``"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import ModelChoice


@click.command()
@click.argument("drug")
@click.argument("disease")
@graph_options
@options.model_options
@click.option(
    "--evidence",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="How many paths and precedents to show. [default: 10]",
)
@click.option("--subtypes", is_flag=True, help="Give the disease the edges of its subtypes.")
@options.block_option
@click.option("--allow-mismatch", is_flag=True, help="Use a model from a graph unlike this one.")
@options.outputs_option("An .svg figure, or any format that rank writes.")
def explain(
    drug: str,
    disease: str,
    graph: GraphChoice,
    choice: ModelChoice,
    block: tuple[str, ...],
    outputs: tuple[Path, ...],
    **chosen: Any,
) -> None:
    """Show the paths and precedents that made a drug's score for a disease."""
    from kgsparql import output
    from kgsparql.ranking import explanation, ranker

    # Every mistake in the input should show before the minute that training takes.
    options.check_outputs(outputs)
    for path in outputs:
        output.check_path(path, "explanation")
    settings = ranker.Options(block=options.blocked(block), **chosen)
    opened = graph.open()
    opened.find(drug, "drug")
    ranker.find_diseases(opened, [disease])

    found = explanation.explain(opened, drug, disease, choice.get(opened, outputs), settings)
    found = replace(found, run=replace(found.run, command=options.command_line(opened)))
    for path in outputs:
        output.write(found, path)
    click.echo(output.terminal.format_evidence(found))
