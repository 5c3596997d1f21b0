"""``kgsparql load``"""

from pathlib import Path

import click

from kgsparql.cli.sources import show_sources, store_option


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@store_option
@click.option("--source", metavar="NAME", help="Make the files one source with this name.")
@click.option("--skip-invalid", is_flag=True, help="Pass over bad lines, and count them.")
def load(
    files: tuple[Path, ...], store: Path | None, source: str | None, skip_invalid: bool
) -> None:
    """Load graph files into a store. Loading a source again replaces it.

    Reads Turtle, N-Triples, N-Quads, TriG, RDF/XML, JSON-LD, KGX, Hetionet, PrimeKG, SemMedDB,
    tables of triples, OBO Graphs JSON, MRSTY.RRF and SSSOM, plain or compressed.
    """
    from kgsparql import sources

    show_sources(sources.load(files, store, source=source, skip_invalid=skip_invalid))
