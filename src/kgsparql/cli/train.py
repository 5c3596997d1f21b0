"""``kgsparql train``"""

from pathlib import Path

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import FILE, TABLE, ModelChoice


@click.command()
@graph_options
@options.training_options
@click.option("--features", type=TABLE, help="Train on a feature table instead of a graph.")
@options.unmapped_option
@click.option("-o", "--output", type=FILE, required=True, help="The model file to write.")
@options.table_options
def train(
    graph: GraphChoice,
    choice: ModelChoice,
    features: Path | None,
    unmapped: Path | None,
    output: Path,
) -> None:
    """Train a model on known approvals and trials, and save it."""
    from kgsparql import files
    from kgsparql.evaluation.report_card import with_evaluation
    from kgsparql.methods.model_file import save_model
    from kgsparql.output import check_path
    from kgsparql.ranking import training
    from kgsparql.ranking.unmapped import table as unmapped_table

    if features and (graph.is_given or choice.reference or unmapped):
        raise click.UsageError("--features takes the place of a graph and a reference set.")
    options.check_outputs([output, unmapped])
    files.check_folder(output)
    if unmapped:
        check_path(unmapped, "table")
    opened = None if features else graph.open()
    if opened is None:
        assert features is not None
        model = training.train_features(features, choice.settings)
    else:
        model = trained = training.train(opened, choice.reference, choice.settings)
        options.write_unmapped(unmapped_table(trained.located.unmapped()), unmapped)
    if features or choice.classifier or choice.stops:
        # A report evaluates any other model when it is needed, from the outcomes in its file.
        model = with_evaluation(model, opened, features or choice.reference, choice.settings)
    save_model(model, output)
    click.echo(f"Saved a model of the {model.scorer.method} method as {output}.")
