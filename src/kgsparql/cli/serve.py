"""``kgsparql serve``"""

import logging
import signal
import threading
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click

from kgsparql.cli import options
from kgsparql.cli.graph_options import GraphChoice, graph_options
from kgsparql.cli.options import ModelChoice


@click.command()
@graph_options
@options.model_options
@click.option("--allow-mismatch", is_flag=True, help="Use a model from a graph unlike this one.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="With 0, any port that is free. [default: 8000]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="With 0.0.0.0, other computers can connect, given the token. [default: 127.0.0.1]",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name by which it is reached."
)
@click.option(
    "--token",
    envvar="KGSPARQL_SERVE_TOKEN",
    help="What every request must carry. [default: a new one, where one is needed]",
)
@click.option("--base", metavar="IRI", help="The namespace for the predictions' IRIs.")
@click.option(
    "--query-timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=30,
    metavar="SECONDS",
    help="When to stop a SPARQL query. [default: 30]",
)
@click.option(
    "--answer-mb",
    type=click.FloatRange(0, 2_000, min_open=True),
    default=50,
    metavar="MB",
    help="The largest answer to a SPARQL query. [default: 50]",
)
def serve(
    graph: GraphChoice,
    choice: ModelChoice,
    allow_mismatch: bool,
    port: int,
    host: str,
    allow_host: tuple[str, ...],
    token: str | None,
    base: str | None,
    query_timeout: float,
    answer_mb: float,
) -> None:
    """Serve an app for browsers, a JSON API, SPARQL and TRAPI, until Ctrl-C."""
    from kgsparql.output import check_base
    from kgsparql.output.wording import printable
    from kgsparql.progress import log
    from kgsparql.serve import server
    from kgsparql.serve.guard import Access
    from kgsparql.serve.limits import Limits
    from kgsparql.serve.service import PREPARER, Service
    from kgsparql.serve.settings import Settings

    access = Access.of(host, allow_host, token)
    settings = Settings(
        base=check_base(base),
        limits=Limits(query_seconds=query_timeout, answer_bytes=int(answer_mb * 1e6)),
        allow_mismatch=allow_mismatch,
        watched=[Path(file) for file in (choice.model, choice.reference) if file],
    )
    for file in settings.watched:
        file.stat()  # A slip in a file's name should end the command, not leave it half working.

    def is_own(note: logging.LogRecord) -> bool:
        """Notes on a request are for its sender, who finds them in the reply."""
        return note.threadName == PREPARER

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(server.listen(host, port))
        opened = graph.open()
        service = stack.enter_context(
            closing(Service(opened, lambda: choice.get(opened), settings))
        )
        web = server.WebServer(service, access)
        click.echo(f"Serving {printable(opened.title)} at {server.address(listener, access)}")
        log.addFilter(is_own)
        stack.callback(log.removeFilter, is_own)
        if threading.current_thread() is threading.main_thread():
            # As for Ctrl-C, so that the workers and the temporary files are cleared away.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        web.run([listener])
