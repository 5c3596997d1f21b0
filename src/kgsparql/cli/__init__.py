"""The command line. Commands import their work when they run, so that ``--help`` is quick."""

import gc
import logging
from collections import Counter
from importlib import import_module
from typing import Any

import click

from kgsparql.cli.wording import for_terminal
from kgsparql.errors import KgsparqlError, UsageError

# Each is the command of that name in the module of that name, in the order of use.
COMMANDS = (
    "fetch",
    "load",
    "sources",
    "inspect",
    "search",
    "rank",
    "explain",
    "train",
    "evaluate",
    "features",
    "serve",
    "snapshot",
    "query",
    "runs",
    "validate",
)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(for_terminal(record.getMessage()), err=True)


def _refuse_repeats(command: click.Command, arguments: list[str], parent: click.Context) -> None:
    """Click keeps only the last value of an option that takes one, and drops the others unseen."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    _, rest, order = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(order).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise click.UsageError(f"{option.opts[-1]} takes one value. Give it once.", context)
    if (
        rest
        and isinstance(command, click.Group)
        and (inner := command.get_command(context, rest[0]))
    ):
        _refuse_repeats(inner, rest[1:], context)


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not ctx.resilient_parsing:
            _refuse_repeats(command, rest, ctx)
        return name, command, rest

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"kgsparql.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(for_terminal(error)) from error
        except KgsparqlError as error:
            raise click.ClickException(for_terminal(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            advice = "Check the path, its permissions and the free space."
            raise click.ClickException(for_terminal(f"{error}. {advice}")) from error
        except MemoryError as error:
            advice = "Use --store rather than --graph, or fewer diseases at once."
            raise click.ClickException(f"Out of memory. {advice}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kgsparql")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress, and no notes but warnings.")
@click.pass_context
def main(ctx: click.Context, quiet: bool) -> None:
    """Rank drugs for a disease from an RDF knowledge graph.

    Try: kgsparql rank ADPKD --example
    """
    # A graph's answers are millions of small objects, which the default would scan over and over.
    gc.set_threshold(100_000)
    log, notes = logging.getLogger("kgsparql"), _Notes()
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(notes)
    ctx.call_on_close(lambda: log.removeHandler(notes))
