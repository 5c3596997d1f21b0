"""``kgsparql fetch``"""

from pathlib import Path

import click

from kgsparql.cli.sources import show_sources, store_option


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@store_option
@click.option("--commercial", is_flag=True, help="Leave out sources that bar commercial use.")
@click.option(
    "--without", multiple=True, metavar="SOURCE,...", help="Leave out these sources as well."
)
def fetch(
    names: tuple[str, ...], store: Path | None, commercial: bool, without: tuple[str, ...]
) -> None:
    """Download open data, and build a graph from it.

    With no NAME, it fetches the first four of these:

    \b
    open-graph    a graph of drugs, genes and diseases, with no treatment edges
    reference     the default reference set: approvals and trials
    designations  the FDA's orphan designations, which are never trained on
    repodb        repoDB alone: approved drugs and stopped trials
    treatments    SIDER's indications, as a source of their own
    paper         the tables of Malas et al. 2019

    KGSPARQL_MIRROR, a folder or URL, replaces the download host.
    """
    from kgsparql.sources import fetching

    left_out = [name.strip() for names in without for name in names.split(",")]
    fetched = fetching.fetch(
        names or fetching.DEFAULT, store, commercial=commercial, without=left_out
    )
    if fetched.sources:
        show_sources(fetched.sources)
    for file in fetched.files:
        click.echo(f"Wrote {file}")
