"""``kgsparql sources``"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from kgsparql.graph.source_list import Source

store_option = click.option(
    "--store",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The store's folder. Without it, the default store in your data folder.",
)


def show_sources(held: "Sequence[Source]") -> None:
    """Print sources as a table."""
    import pandas as pd

    from kgsparql.graph.source_list import age
    from kgsparql.output.terminal import format_table

    rows = [
        # The addresses of downloads are long, and `kgsparql query sources` has them.
        (
            s.name,
            s.triples,
            len(s.graphs),
            s.released,
            s.licence,
            "fetched" if s.licence else ", ".join(s.origins),
        )
        for s in held
    ]
    table = pd.DataFrame(
        rows, columns=["source", "triples", "graphs", "released", "licence", "origin"]
    )
    table = table.drop(columns=[name for name in ("released", "licence") if not table[name].any()])
    click.echo(format_table(table.astype({"triples": "Int64"})))
    if sentence := age(held):
        click.echo(f"\n{sentence}")
    elif any(source.licence for source in held):
        click.echo("\nThese were fetched by an earlier version. `kgsparql fetch` has newer data.")


@click.command()
@click.argument("action", type=click.Choice(["list", "remove"]), default="list")
@click.argument("names", nargs=-1)
@store_option
def sources(action: str, names: tuple[str, ...], store: Path | None) -> None:
    """List the sources of a store, or remove the named ones."""
    from kgsparql.sources import list_sources, remove_sources

    if bool(names) != (action == "remove"):
        raise click.UsageError("Use `sources list`, or `sources remove NAME...`.")
    if names:
        remove_sources(names, store)
    show_sources(list_sources(store))
