"""``kgsparql train``"""

from pathlib import Path

import click

from kgsparql.cli import options
from kgsparql.cli.options import FILE, GraphChoice, ModelChoice


@click.command()
@options.graph_options
@options.training_options
@click.option("--features", type=FILE, help="Train on a feature table instead of a graph.")
@options.unmapped_option
@click.option("-o", "--output", type=FILE, required=True, help="The model file to write.")
def train(
    graph: GraphChoice,
    choice: ModelChoice,
    features: Path | None,
    unmapped: Path | None,
    output: Path,
) -> None:
    """Train a model on approved and terminated trials, and save it."""
    from kgsparql import files
    from kgsparql.methods.model_file import save_model
    from kgsparql.output import check_path
    from kgsparql.ranking import training

    if features and (graph.is_given or choice.reference or unmapped):
        raise click.UsageError("--features takes the place of a graph and a reference set.")
    options.check_outputs([output, unmapped])
    files.check_folder(output)
    if unmapped:
        check_path(unmapped, "table")
    if features:
        model = training.train_features(features, choice.settings)
    else:
        opened = graph.open()
        model = choice.get(opened)
        options.write_unmapped(training.unmapped_in(opened, model), unmapped)
    save_model(model, output)
    click.echo(f"Saved a model of the {model.scorer.method} method as {output}.")
