"""``kgsparql validate``"""

from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def validate(file: Path) -> None:
    """Check an RDF file of predictions against the SHACL shapes.

    A file that holds no prediction fails.
    """
    from kgsparql import output

    count = output.validate(file)
    click.echo(f"{file} conforms to the shapes. Predictions: {count:,}.")
