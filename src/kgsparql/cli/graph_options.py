"""The options that name a graph."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgsparql.cli.options import FILE, TABLE, bundle

if TYPE_CHECKING:
    from kgsparql.files import StrPath
    from kgsparql.graph.knowledge_graph import KnowledgeGraph


@dataclass(frozen=True)
class GraphChoice:
    """The GRAPH of a command line."""

    store: Path | None
    endpoint: tuple[str, ...]
    graph_files: "tuple[StrPath, ...]"
    members: tuple[Path, ...]
    example: bool
    update_endpoint: str | None
    write_to: str | None
    profile: str | None
    lens: "StrPath | None"
    refresh: bool

    @property
    def is_given(self) -> bool:
        """Whether any graph was named. If none was, the default store serves."""
        return any((self.store, self.endpoint, self.graph_files, self.members, self.example))

    @property
    def shown_endpoints(self) -> tuple[str, ...]:
        """The values of ``--endpoint`` without their credentials, fit for provenance."""
        from kgsparql.graph.endpoint import Endpoint

        return tuple(
            Endpoint(text, credentials=None).address if "://" in text else text
            for text in self.endpoint
        )

    def open(self) -> "KnowledgeGraph":
        """The graph, which is closed when the command ends."""
        return click.get_current_context().with_resource(self.build())

    def build(self) -> "KnowledgeGraph":
        """The graph, which the caller closes."""
        from kgsparql.sources.opening import open_members

        return open_members(
            self.members,
            store=self.store,
            endpoints=self.endpoint,
            files=self.graph_files,
            example=self.example,
            update_url=self.update_endpoint,
            write_to=self.write_to,
            profile=self.profile,
            lens=self.lens,
            refresh=self.refresh,
        )


graph_options = bundle(
    "graph",
    GraphChoice,
    click.option(
        "--store",
        type=click.Path(file_okay=False, path_type=Path),
        help="A store made by load or fetch. With no graph named, the default store.",
    ),
    click.option(
        "--endpoint",
        metavar="URL",
        multiple=True,
        help="A SPARQL endpoint, or a name such as wikidata. Several make one graph.",
    ),
    click.option(
        "--graph", "graph_files", type=TABLE, multiple=True, help="A file, read into memory."
    ),
    click.option(
        "--members", type=FILE, multiple=True, help="A TOML file that names endpoints and files."
    ),
    click.option("--example", is_flag=True, help="The small example that ships with kgsparql."),
    click.option("--update-endpoint", metavar="URL", help="Where the endpoint takes updates."),
    click.option("--write-to", metavar="NAME", help="Of several members, the one that holds runs."),
    click.option("--profile", metavar="NAME|FILE", help="How the graph spells edges and types."),
    click.option("--lens", type=TABLE, help="Concepts to treat as one: SSSOM, or two columns."),
    click.option("--refresh", is_flag=True, help="Ask the graph again instead of the cache."),
)
