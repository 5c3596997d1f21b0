"""``kgsparql load``"""

from pathlib import Path
from typing import Any

import click

from kgsparql.cli.sources import show_sources, store_option


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@store_option
@click.option("--source", metavar="NAME", help="Make the files one source with this name.")
@click.option("--skip-invalid", is_flag=True, help="Pass over bad lines, and count them.")
@click.option("--encoding", metavar="NAME", help="The encoding of text tables, such as cp1251.")
@click.option("--sheet", metavar="NAME", multiple=True, help="Read only these of a workbook.")
@click.option("--no-header", is_flag=True, help="The table's first row is an edge.")
@click.option("--subject", metavar="COLUMN", help="Where edges start: a heading, or a number.")
@click.option("--predicate", metavar="COLUMN|TEXT", help="Their column, or one for every row.")
@click.option("--object", metavar="COLUMN", help="Where edges end.")
@click.option("--prefix", metavar="NAME", help="What bare numbers are, such as NCBIGene.")
@click.option(
    "--min-score",
    type=click.IntRange(0, 1000),
    default=700,
    show_default=True,
    help="The least combined score of a STRING link.",
)
def load(files: tuple[Path, ...], store: Path | None, source: str | None, **options: Any) -> None:
    """Load graph files into a store, and join their concepts to the store's.

    Loading a source again replaces it. Any file may be compressed.

    \b
    RDF         Turtle, N-Triples, N-Quads, TriG, RDF/XML, JSON-LD
    Tables      nodes or edges as text, workbooks or Parquet; Neo4j's and Gephi's
    Networks    KGX (TSV, JSON, JSON Lines), GraphML, SIF, GMT
    Ontologies  OWL, OBO, OBO Graphs JSON, SSSOM, MRSTY.RRF
    Databases   Hetionet, DRKG, PrimeKG, RTX-KG2, SemMedDB, CTD, DGIdb, STRING,
                HPO's annotations and genes, GO's GAF, NCBI's gene_info, HGNC
    """
    from kgsparql import sources

    show_sources(sources.load(files, store, source=source, **options))
