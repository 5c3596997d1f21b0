"""Where ``rank`` sends its result: the terminal, files, and back to the graph."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice

if TYPE_CHECKING:
    from kgsparql.concepts.mention import Mention
    from kgsparql.graph.knowledge_graph import KnowledgeGraph
    from kgsparql.methods.model import Model
    from kgsparql.ranking.ranker import Options

_SHOWN = 20


@dataclass(frozen=True)
class Delivery:
    """The output options of a command line."""

    outputs: tuple[Path, ...]
    evidence: int
    unmapped: Path | None
    write_back: bool
    base: str | None
    kendall: bool
    scheduler: str | None

    @property
    def is_plain(self) -> bool:
        """Whether only tables are wanted, which can be written part by part."""
        from kgsparql.output.extensions import STREAMED, extension

        are_tables = all(extension(path) in STREAMED for path in self.outputs)
        return are_tables and not (self.write_back or self.kendall)

    def check(self, graph: GraphChoice, *, by_drug: bool) -> None:
        """Refuse what can't be delivered, before any work is done."""
        from kgsparql import output

        options.check_outputs([*self.outputs, self.unmapped])
        for path in self.outputs:
            output.check_path(path, "ranking")
        if self.unmapped:
            output.check_path(self.unmapped, "table")
        output.check_base(self.base)
        if (by_drug or self.scheduler) and not self.is_plain:
            raise click.UsageError("--drug and --scheduler write only .csv, .tsv and .parquet.")
        if self.write_back and (graph.example or graph.graph_files):
            raise click.UsageError("--write-back needs --store or --endpoint. Or save RDF with -o.")
        if self.write_back and graph.endpoint and not graph.update_endpoint:
            raise click.UsageError("--write-back at an endpoint needs --update-endpoint URL.")

    def rank(
        self,
        graph: "KnowledgeGraph",
        diseases: "list[Mention]",
        model: "Model",
        settings: "Options",
    ) -> None:
        """Rank in one piece, with as much evidence as the outputs show."""
        from kgsparql import output
        from kgsparql.ranking.ranker import rank

        shows_evidence = self.write_back or any(map(output.needs_evidence, self.outputs))
        settings = replace(settings, evidence=self.evidence if shows_evidence else 0)
        ranking = rank(graph, diseases, model, settings)
        ranking = replace(ranking, run=replace(ranking.run, command=options.command_line(graph)))
        for path in self.outputs:
            output.write(ranking, path, base=self.base)
        options.write_unmapped(ranking.unmapped, self.unmapped)
        if self.write_back:
            run = output.write_back(ranking, graph, base=self.base)
            click.echo(f"Stored the run as {run}", err=True)
        click.echo(output.terminal.format_ranking(ranking, settings.top or _SHOWN))
        if self.kendall:
            from kgsparql.evaluation.correlation import kendall_tau

            click.echo("\n" + output.terminal.format_table(kendall_tau(ranking)))

    def screen(
        self,
        graph: "KnowledgeGraph",
        diseases: "list[Mention]",
        model: "Model",
        settings: "Options",
        *,
        by_drug: bool,
    ) -> None:
        """Rank part by part into the tables, and show how they begin."""
        from kgsparql import output
        from kgsparql.ranking.screening import cluster, screen

        rows, start = 0, ""
        with ExitStack() as stack:
            executor = stack.enter_context(cluster(self.scheduler)) if self.scheduler else None
            parts = screen(graph, diseases, model, settings, by_drug=by_drug, executor=executor)
            writers = [stack.enter_context(output.table_writer(path)) for path in self.outputs]
            for part in parts:
                shown = ["rank", "drug_name", "disease_name", "disease", "score", "known_status"]
                start = start or output.terminal.format_table(part[shown].head(_SHOWN))
                rows += len(part)
                for write in writers:
                    write(part)
        options.write_unmapped(parts.unmapped, self.unmapped)
        click.echo(f"The first {min(rows, _SHOWN)} of {rows:,} rows:\n\n{start}")


delivery_options = options.bundle(
    "delivery",
    Delivery,
    options.outputs_option(
        "A .csv .tsv .parquet .json .html .ttl .trig .nt .nq .jsonld .nanopub.trig or .kgx"
    ),
    click.option(
        "--evidence",
        type=click.IntRange(0),
        default=5,
        metavar="N",
        help="Paths and precedents for each drug in RDF, JSON and HTML. [default: 5]",
    ),
    options.unmapped_option,
    click.option("--write-back", is_flag=True, help="Store the run in a named graph of its own."),
    click.option("--base", metavar="IRI", help="The namespace for the predictions' IRIs."),
    click.option("--kendall", is_flag=True, help="Show how far the scores follow connectivity."),
    click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster."),
)
