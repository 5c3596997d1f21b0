"""``kgsparql explain``"""

from pathlib import Path
from typing import Any

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import ModelChoice
from kgsparql.cli.request_options import GeneChoice, gene_options


@click.command()
@click.argument("drug")
@click.argument("disease", required=False)
@gene_options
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
@options.table_options
def explain(
    drug: str,
    disease: str | None,
    genes: GeneChoice,
    graph: GraphChoice,
    choice: ModelChoice,
    block: tuple[str, ...],
    outputs: tuple[Path, ...],
    **chosen: Any,
) -> None:
    """Show the paths and precedents that made a drug's score for a disease or a list of genes."""
    if disease is None and not genes.genes:
        raise click.UsageError("Name a disease after the drug, or give --genes.")
    from kgsparql import output
    from kgsparql.ranking.request import Options, Request

    options.check_outputs(outputs)
    for path in outputs:
        output.check_path(path, "explanation")
    request = Request(
        [] if disease is None else [disease],
        genes.read(),
        options=Options(block=options.blocked(block), **chosen),
        explain=[drug],
        command=options.command_line(graph),
    )
    ranker = choice.ranker(graph.open())
    found = choice.for_report(ranker.rank(request), ranker.graph, outputs)
    for path in outputs:
        output.write(found, path)
    click.echo(output.terminal.format_evidence(found))
    options.fail_if_any(found.failures)
