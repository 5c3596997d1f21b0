"""``kgsparql rank``"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from kgsparql.cli import options
from kgsparql.cli.delivery import Delivery, delivery_options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import FILE, ModelChoice


@click.command()
@click.argument("named", nargs=-1, metavar="[DISEASE]...")
@click.option("--diseases", type=FILE, help="A list of diseases.")
@graph_options
@options.model_options
@click.option("--candidates", type=FILE, help="The drugs to rank. [default: the reference set's]")
@click.option("--drug", help="Rank the diseases for this one drug instead.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Keep only the best N.")
@click.option("--new-only", is_flag=True, help="Hide known treatments.")
@click.option("--subtypes", is_flag=True, help="Give each disease the edges of its subtypes.")
@options.block_option
@click.option("--allow-mismatch", is_flag=True, help="Use a model from a graph unlike this one.")
@delivery_options
def rank(
    named: tuple[str, ...],
    diseases: Path | None,
    graph: GraphChoice,
    choice: ModelChoice,
    candidates: Path | None,
    drug: str | None,
    block: tuple[str, ...],
    delivery: Delivery,
    **chosen: Any,
) -> None:
    """Rank drugs for a disease, given by name or identifier.

    The scores are hypotheses for research, not medical advice.
    """
    if not (named or diseases or drug):
        raise click.UsageError("Name a disease, or give a list of them with --diseases.")
    if drug and candidates:
        raise click.UsageError("Give either --drug or --candidates.")
    delivery.check(graph, by_drug=bool(drug))
    from kgsparql.concepts.mention import Mention
    from kgsparql.ranking import ranker
    from kgsparql.tables import read_list

    # Every mistake in the input should show before the minute that training takes.
    asked = [Mention(text.strip()) for text in named]
    asked += read_list(diseases, kind="disease") if diseases else []
    pool = read_list(candidates, kind="drug") if candidates else None
    settings = ranker.Options(pool, block=options.blocked(block), **chosen)
    opened = graph.open()
    if drug:
        opened.find(drug, "drug")
        settings = replace(settings, candidates=[drug])
    if asked:
        ranker.find_diseases(opened, asked)
    model = choice.get(opened, delivery.outputs)
    asked = asked or ranker.reference_diseases(opened, model)

    if drug or delivery.scheduler or (diseases and delivery.outputs and delivery.is_plain):
        delivery.screen(opened, asked, model, settings, by_drug=bool(drug))
    else:
        delivery.rank(opened, asked, model, settings)
