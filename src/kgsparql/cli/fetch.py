"""``kgsparql fetch``"""

from pathlib import Path

import click

from kgsparql.cli.sources import show_sources, store_option


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@store_option
@click.option("--commercial", is_flag=True, help="Leave out sources that bar commercial use.")
def fetch(names: tuple[str, ...], store: Path | None, commercial: bool) -> None:
    """Download open data, and build a graph from it.

    \b
    open-graph  a graph of drugs, genes and diseases, with no treatment edges
    repodb      the reference set of approved and failed drugs
    treatments  SIDER's indications, as a source of their own
    paper       the tables of Malas et al. 2019

    KGSPARQL_MIRROR, a folder or URL, replaces the download host.
    """
    from kgsparql import sources

    fetched = sources.fetch(names, store, commercial=commercial)
    if fetched.sources:
        show_sources(fetched.sources)
    for file in fetched.files:
        click.echo(f"Wrote {file}")
