"""Where ``rank`` writes its result: the terminal, files, and back to the graph."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph
    from kgsparql.ranking.results import Ranking
    from kgsparql.ranking.screening import Screen

_SHOWN = 20


@dataclass(frozen=True)
class Destinations:
    """The output options of a command line."""

    outputs: tuple[Path, ...]
    unmapped: Path | None
    write_back: bool
    base: str | None
    kendall: bool

    @property
    def are_tables(self) -> bool:
        """Whether only tables are wanted, which can be written part by part."""
        from kgsparql.output.extensions import STREAMED, extension

        are_tables = all(extension(path) in STREAMED for path in self.outputs)
        return are_tables and not (self.write_back or self.kendall)

    @property
    def show_evidence(self) -> bool:
        """Whether any of them holds evidence."""
        from kgsparql import output

        return self.write_back or any(map(output.needs_evidence, self.outputs))

    def check(self, graph: GraphChoice) -> None:
        """Refuse what can't be written, before any work is done."""
        from kgsparql import output

        options.check_outputs([*self.outputs, self.unmapped])
        for path in self.outputs:
            output.check_path(path, "ranking")
        if self.unmapped:
            output.check_path(self.unmapped, "table")
        output.check_base(self.base)
        is_stored = graph.store or graph.endpoint or graph.members or not graph.is_given
        if self.write_back and not is_stored:
            raise click.UsageError("--write-back needs --store or --endpoint. Or save RDF with -o.")
        if (
            self.write_back
            and graph.endpoint
            and not (graph.update_endpoint or graph.store or graph.members)
        ):
            raise click.UsageError("--write-back at an endpoint needs --update-endpoint URL.")

    def write(self, ranking: "Ranking", graph: "KnowledgeGraph") -> None:
        """Write a ranking to each of them."""
        from kgsparql import output

        for path in self.outputs:
            output.write(ranking, path, base=self.base)
        options.write_unmapped(ranking.unmapped, self.unmapped)
        if self.write_back:
            run = output.write_back(ranking, graph, base=self.base)
            click.echo(f"Stored the run as {run}", err=True)
        click.echo(output.terminal.format_ranking(ranking, ranking.options.top or _SHOWN))
        if self.kendall:
            from kgsparql.evaluation.correlation import kendall_tau

            click.echo("\n" + output.terminal.format_table(kendall_tau(ranking)))

    def stream(self, parts: "Screen") -> None:
        """Write a screen part by part into the tables, and show how they begin."""
        from kgsparql import output

        rows, start = 0, ""
        shown = ["rank", "drug_name", "disease_name", "disease", "score", "confidence"]
        with ExitStack() as stack:
            writers = [stack.enter_context(output.table_writer(path)) for path in self.outputs]
            for part in parts:
                first = part.filter([*shown, "known_status"]).head(_SHOWN)
                start = start or output.terminal.format_table(first)
                rows += len(part)
                for write in writers:
                    write(part)
        options.write_unmapped(parts.unmapped, self.unmapped)
        click.echo(f"The first {min(rows, _SHOWN)} of {rows:,} rows:\n\n{start}")


destination_options = options.bundle(
    "destinations",
    Destinations,
    options.outputs_option(
        "A .csv .tsv .xlsx .parquet .json .html .ttl .trig .nt .nq .jsonld .nanopub.trig or .kgx"
    ),
    options.unmapped_option,
    click.option("--write-back", is_flag=True, help="Store the run in a named graph of its own."),
    click.option("--base", metavar="IRI", help="The namespace for the predictions' IRIs."),
    click.option("--kendall", is_flag=True, help="Show how far the scores follow connectivity."),
)
