"""``kgsparql rank``"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgsparql.cli import options
from kgsparql.cli.options import FILE, GraphChoice, ModelChoice

if TYPE_CHECKING:
    from kgsparql.ranking.screening import Screen

_SHOWN = 20


@click.command()
@click.argument("named", nargs=-1, metavar="[DISEASE]...")
@click.option("--diseases", type=FILE, help="A list of diseases.")
@options.graph_options
@options.model_options
@click.option("--candidates", type=FILE, help="The drugs to rank. [default: the reference set's]")
@click.option("--drug", help="Rank the diseases for this drug. [default: the reference set's]")
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="Keep the best N for each disease."
)
@click.option("--new-only", is_flag=True, help="Hide known treatments.")
@click.option("--subtypes", is_flag=True, help="Give each disease the edges of its subtypes.")
@options.block_option
@click.option(
    "--evidence",
    type=click.IntRange(0),
    default=5,
    metavar="N",
    help="Paths and precedents for each drug in RDF, JSON and HTML. [default: 5]",
)
@click.option("--allow-mismatch", is_flag=True, help="Use a model from a graph unlike this one.")
@click.option("--kendall", is_flag=True, help="Show how far the scores follow connectivity.")
@click.option("--write-back", is_flag=True, help="Store the run in a named graph of its own.")
@click.option("--base", metavar="IRI", help="The namespace for the predictions' IRIs.")
@click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster.")
@options.unmapped_option
@click.option(
    "-o",
    "--output",
    "outputs",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A .csv .tsv .parquet .json .html .ttl .trig .nt .nq .jsonld .nanopub.trig or .kgx",
)
def rank(
    named: tuple[str, ...],
    diseases: Path | None,
    graph: GraphChoice,
    choice: ModelChoice,
    drug: str | None,
    kendall: bool,
    write_back: bool,
    base: str | None,
    scheduler: str | None,
    unmapped: Path | None,
    outputs: tuple[Path, ...],
    **chosen: Any,
) -> None:
    """Rank drugs for a disease, given by name or identifier.

    The scores are hypotheses for research, not medical advice.
    """
    from kgsparql import output, tables
    from kgsparql.concepts.mention import Mention
    from kgsparql.output import extensions
    from kgsparql.ranking import ranker

    kinds = {output.check_path(path, "ranking") for path in outputs}
    is_plain = bool(kinds) and kinds <= set(extensions.STREAMED) and not (write_back or kendall)
    options.check_outputs([*outputs, unmapped])
    output.check_base(base)
    if unmapped:
        output.check_path(unmapped, "table")
    if not (named or diseases or drug):
        raise click.UsageError("Name a disease, or give a list of them with --diseases.")
    if drug and chosen["candidates"]:
        raise click.UsageError("Give either --drug or --candidates.")
    if scheduler and not is_plain:
        raise click.UsageError("--scheduler writes only tables: give -o a .csv, .tsv or .parquet.")
    if write_back and (graph.example or graph.graph_files):
        raise click.UsageError("--write-back needs --store or --endpoint. Or save RDF with -o.")
    if write_back and graph.endpoint and not graph.update_endpoint:
        raise click.UsageError("--write-back at an endpoint needs --update-endpoint URL.")

    asked = [Mention(text.strip()) for text in named]
    asked += tables.read_list(diseases, kind="disease") if diseases else []
    needs_evidence = write_back or any(map(output.needs_evidence, outputs))
    chosen |= {
        "block": options.blocked(chosen["block"]),
        "evidence": chosen["evidence"] * needs_evidence,
    }
    settings = ranker.Options(**chosen)
    opened = graph.open()
    # Mistakes in these should show before the minute that training takes.
    if drug:
        opened.find(drug)
        settings = replace(settings, candidates=[drug], by_drug=True)
    elif settings.candidates is not None:
        settings = replace(settings, candidates=tables.read_list(settings.candidates, kind="drug"))
    if asked:
        ranker.find_diseases(opened, asked)
    model = choice.get(opened)
    asked = asked or ranker.reference_diseases(opened, model)

    if is_plain and (diseases or scheduler):
        from kgsparql.ranking.screening import cluster, screen

        with ExitStack() as stack:
            executor = stack.enter_context(cluster(scheduler)) if scheduler else None
            parts = screen(opened, asked, model, settings, executor=executor)
            _stream(parts, outputs)
        options.write_unmapped(parts.unmapped, unmapped)
        return
    if ".html" in kinds and model.evaluation is None and choice.model is None:
        from kgsparql.evaluation import with_evaluation

        model = with_evaluation(model, opened, choice.reference)
    ranking = ranker.rank(opened, asked, model, settings)
    ranking = replace(ranking, run=replace(ranking.run, command=options.command_line(opened)))
    for path in outputs:
        output.write(ranking, path, base=base)
    options.write_unmapped(ranking.unmapped, unmapped)
    if write_back:
        click.echo(f"Stored the run as {output.write_back(ranking, opened, base=base)}", err=True)
    click.echo(output.terminal.format_ranking(ranking, settings.top or _SHOWN))
    if kendall:
        from kgsparql.evaluation.correlation import kendall_tau

        click.echo("\n" + output.terminal.format_table(kendall_tau(ranking)))


def _stream(parts: "Screen", outputs: tuple[Path, ...]) -> None:
    from kgsparql import output

    rows = 0
    with ExitStack() as stack:
        writers = [stack.enter_context(output.table_writer(path)) for path in outputs]
        for part in parts:
            rows += len(part)
            for write in writers:
                write(part)
    click.echo(f"Wrote {rows:,} rows to {' and '.join(map(str, outputs))}.")
