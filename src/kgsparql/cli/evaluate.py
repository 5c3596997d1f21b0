"""``kgsparql evaluate``"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import FILE, TABLE
from kgsparql.evaluation.design import HOLD_OUTS, SPLIT_NAMES, Design
from kgsparql.methods import classifiers, registry


@click.command()
@graph_options
@click.option("--reference", type=TABLE, help="Known outcomes: RepoDB, or drug, disease, status.")
@click.option("--features", type=TABLE, help="A feature table, instead of a graph.")
@click.option("--paper", is_flag=True, help="Rerun the paper. First: kgsparql fetch paper.")
@click.option(
    "--method",
    type=click.Choice(list(registry.METHODS), case_sensitive=False),
    help=f"[default: {registry.DEFAULT}]",
)
@click.option(
    "--classifier",
    "classifiers",
    type=click.Choice(classifiers.NAMES, case_sensitive=False),
    multiple=True,
    help="Use the paper's method with this classifier. May be repeated.",
)
@click.option(
    "--stops",
    type=click.Choice(["all", "efficacy-safety"]),
    help="Which terminated trials count.",
)
@click.option(
    "--split",
    "splits",
    type=click.Choice(SPLIT_NAMES, case_sensitive=False),
    multiple=True,
    help="What to keep out of training. May be repeated.  [default: disease]",
)
@click.option("--folds", type=int, metavar="N", help=f"[default: {Design.folds}]")
@click.option("--repeats", type=int, metavar="N", help=f"[default: {Design.repeats}]")
@click.option("--fold-column", metavar="NAME", help="Take the folds from this column of the file.")
@click.option("--test", type=TABLE, help="Test on the pairs of this file.")
@click.option(
    "--hold-out",
    type=click.Choice(HOLD_OUTS, case_sensitive=False),
    help="What --test takes out of training.  [default: relatives]",
)
@click.option("--untreated", is_flag=True, help="Test on the orphan designations that fetch saved.")
@click.option("--candidates", type=TABLE, help="The drugs to rank.  [default: those of the pairs]")
@click.option(
    "--recall-at", type=int, multiple=True, metavar="K", help="May be repeated.  [default: 10, 50]"
)
@click.option("--by-cancer", is_flag=True, help="Also evaluate cancers and non-cancers apart.")
@click.option("--cancers", type=TABLE, help="The diseases that are cancers, instead of by type.")
@click.option("--non-cancers", type=TABLE, help="The diseases that are not.")
@click.option("--no-shuffled", is_flag=True, help="Save the refit on shuffled labels.")
@click.option("--seed", type=options.SEED, metavar="N", help=f"[default: {Design.seed}]")
@click.option("--jobs", type=int, metavar="N", help="Processes.  [default: one per core]")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=FILE,
    multiple=True,
    help="A table (.csv .tsv .parquet .json), a page (.html) or the plots (.svg .png).",
)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for each plot on its own, as SVG and PNG.",
)
@options.table_options
def evaluate(
    graph: GraphChoice,
    reference: Path | None,
    features: Path | None,
    paper: bool,
    untreated: bool,
    no_shuffled: bool,
    outputs: tuple[Path, ...],
    plots: Path | None,
    **chosen: Any,
) -> None:
    """Measure a method on held-out pairs, beside baselines that it should beat."""
    if (features or paper) and (graph.is_given or reference or untreated):
        raise click.UsageError(
            "--features and --paper take the place of a graph, --reference and --untreated."
        )
    if chosen["fold_column"] and chosen["folds"] is not None:
        raise click.UsageError("Give either --folds or --fold-column.")
    given = {n: v for n, v in chosen.items() if v is not False and v not in (None, ())}
    given["shuffled"] = not no_shuffled
    # A wrong setting is refused before the slow imports. With --untreated, there is a test set.
    design = Design(**{"test": "" if untreated else None, **given})

    from kgsparql import files, output
    from kgsparql.evaluation import evaluator
    from kgsparql.output.evaluation_text import format_evaluation

    options.check_outputs(outputs)
    for path in outputs:
        output.check_path(path, "evaluation")
    if plots:
        files.check_folder(plots)
    if paper:
        evaluation = evaluator.evaluate_paper(features, **given)
    elif features:
        evaluation = evaluator.evaluate_features(features, design)
    elif untreated:
        evaluation = evaluator.evaluate_untreated(graph.open(), reference, **given)
    else:
        evaluation = evaluator.evaluate(graph.open(), reference, design)
    evaluation = replace(evaluation, command=options.command_line(graph))
    for path in outputs:
        output.write(evaluation, path)
    if plots:
        from kgsparql.output.plots import save_each

        save_each(evaluation, plots)
    click.echo(format_evaluation(evaluation))
