"""The options that name a graph."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgsparql.cli.options import FILE, bundle

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph


@dataclass(frozen=True)
class GraphChoice:
    """The GRAPH of a command line."""

    store: Path | None
    endpoint: str | None
    graph_files: tuple[Path, ...]
    example: bool
    update_endpoint: str | None
    profile: str | None
    lens: Path | None
    refresh: bool

    @property
    def is_given(self) -> bool:
        """Whether any graph was named. If none was, the default store serves."""
        return any((self.store, self.endpoint is not None, self.graph_files, self.example))

    def open(self) -> "KnowledgeGraph":
        """The graph, which is closed when the command ends."""
        if sum(map(bool, (self.store, self.endpoint, self.graph_files, self.example))) > 1:
            raise click.UsageError("Give only one of --store, --endpoint, --graph and --example.")
        if self.update_endpoint and not self.endpoint:
            raise click.UsageError("--update-endpoint goes with --endpoint.")
        from kgsparql.sources import opening

        options = opening.GraphOptions(profile=self.profile, lens=self.lens, refresh=self.refresh)
        if self.endpoint is not None:
            graph = opening.open_endpoint(self.endpoint, update_url=self.update_endpoint, **options)
        elif self.graph_files:
            graph = opening.open_graph(self.graph_files, **options)
        elif self.example:
            graph = opening.open_example(**options)
        else:
            graph = opening.open_store(self.store, **options)
        return click.get_current_context().with_resource(graph)


graph_options = bundle(
    "graph",
    GraphChoice,
    click.option(
        "--store",
        type=click.Path(file_okay=False, path_type=Path),
        help="A store made by load or fetch. With no graph named, the default store.",
    ),
    click.option(
        "--endpoint", metavar="URL", help="A SPARQL endpoint, or a name such as wikidata."
    ),
    click.option(
        "--graph", "graph_files", type=FILE, multiple=True, help="A file, read into memory."
    ),
    click.option("--example", is_flag=True, help="The small example that ships with kgsparql."),
    click.option("--update-endpoint", metavar="URL", help="Where the endpoint takes updates."),
    click.option("--profile", metavar="NAME|FILE", help="How the graph spells edges and types."),
    click.option("--lens", type=FILE, help="Concepts to treat as one: SSSOM, or two columns."),
    click.option("--refresh", is_flag=True, help="Ask the graph again instead of the cache."),
)
