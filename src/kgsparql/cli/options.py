"""The options that several commands share."""

import functools
import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from kgsparql.errors import KgsparqlError
from kgsparql.methods import classifiers, registry

if TYPE_CHECKING:
    import pandas as pd

    from kgsparql.cli.graph_options import GraphChoice
    from kgsparql.graph.knowledge_graph import KnowledgeGraph
    from kgsparql.methods.model import Model
    from kgsparql.ranking.ranker import Ranker
    from kgsparql.ranking.results import Ranking
    from kgsparql.ranking.training import Settings
    from kgsparql.tables import Source

Command = Callable[..., None]
FILE = click.Path(dir_okay=False, path_type=Path)
SEED = click.IntRange(0, 2**31 - 1)


class _Table(click.Path):
    """A file that is read by the command's ``--encoding`` and ``--sheet``."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path: Any = super().convert(value, param, ctx)
        reading = ctx.meta.get("reading") if ctx else None
        if not reading:
            return path
        from kgsparql.tables import TableFile

        return TableFile(path, **reading)


TABLE = _Table(dir_okay=False, path_type=Path)


def _set_reading(ctx: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        ctx.meta.setdefault("reading", {})[parameter.name] = value


def table_options(command: Command) -> Command:
    """``--encoding`` and ``--sheet``, which apply to each of the command's ``TABLE`` files."""
    early: dict[str, Any] = {"is_eager": True, "expose_value": False, "callback": _set_reading}
    encoding = click.option(
        "--encoding", metavar="NAME", help="The encoding of your tables, such as cp1252.", **early
    )
    sheet = click.option(
        "--sheet",
        "sheets",
        metavar="NAME",
        multiple=True,
        help="Which sheet of a workbook.",
        **early,
    )
    return encoding(sheet(command))


@dataclass(frozen=True)
class ModelChoice:
    """A model file, or what to train one on."""

    reference: "Source | None"
    method: str | None
    classifier: str | None
    seed: int | None
    stops: Literal["all", "efficacy-safety"] | None
    without: tuple[tuple[str, str], ...]
    model: Path | None = None

    @property
    def settings(self) -> "Settings":
        """The training options."""
        from kgsparql.ranking.training import Settings

        return Settings(
            self.method, self.classifier, self.seed or 0, self.stops or "all", self.without
        )

    def ranker(self, graph: "KnowledgeGraph") -> "Ranker":
        """A ranker with the model file, or one that trains once it has checked a request."""
        from kgsparql.ranking.ranker import Ranker

        if self.model is None:
            return Ranker(graph, reference=self.reference, settings=self.settings)
        return Ranker(graph, self._load(self.model))

    def get(self, graph: "KnowledgeGraph") -> "Model":
        """Read the model, or train it."""
        return self.ranker(graph).model

    def for_report(
        self, ranking: "Ranking", graph: "KnowledgeGraph", outputs: Iterable[Path]
    ) -> "Ranking":
        """The ranking, with its model evaluated if a report is among the outputs."""
        model = ranking.model
        if not (model.training.graph and any(p.suffix.lower() == ".html" for p in outputs)):
            return ranking
        from kgsparql.evaluation.report_card import with_evaluation

        reference = self.reference if self.model is None else model.outcomes
        return replace(ranking, model=with_evaluation(model, graph, reference, self.settings))

    def _load(self, file: Path) -> "Model":
        for name in ("reference", "classifier", "seed", "stops", "without"):
            if getattr(self, name) not in (None, ()):
                raise click.UsageError(f"--{name} is for training. Give either it or --model.")
        from kgsparql.methods.model_file import load_model

        model = load_model(file)
        if self.method not in (None, model.scorer.method):
            raise click.UsageError(f"{file} holds the {model.scorer.method} method. Drop --method.")
        return model


def bundle(
    name: str, kind: type, *options: Callable[[Command], Command]
) -> Callable[[Command], Command]:
    """A decorator that adds options and hands their values over as one object."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> None:
            chosen = {f.name: values.pop(f.name) for f in fields(kind) if f.name in values}
            command(**values, **{name: kind(**chosen)})

        decorated: Command = bundled
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


_TRAINING = (
    click.option(
        "--reference", type=TABLE, help="Known outcomes: RepoDB, or drug, disease, status."
    ),
    click.option(
        "--method",
        type=click.Choice(list(registry.METHODS), case_sensitive=False),
        help=f"[default: {registry.DEFAULT}]",
    ),
    click.option(
        "--classifier",
        type=click.Choice(classifiers.NAMES, case_sensitive=False),
        help="Use the paper's method with this classifier.",
    ),
    click.option("--seed", type=SEED, metavar="N", help="[default: 0]"),
    click.option(
        "--stops",
        type=click.Choice(["all", "efficacy-safety"]),
        help="Which terminated trials to learn from. Many stopped for poor recruitment.",
    ),
    click.option(
        "--without", nargs=2, multiple=True, metavar="DRUG DISEASE", help="Train without this pair."
    ),
)
training_options = bundle("choice", ModelChoice, *_TRAINING)
model_options = bundle(
    "choice",
    ModelChoice,
    click.option("--model", type=FILE, help="A model made by train."),
    *_TRAINING,
)

block_option = click.option(
    "--block",
    multiple=True,
    metavar="CONCEPT|FILE",
    help="A concept, or a list of them, that may not serve as an intermediate.",
)
unmapped_option = click.option(
    "--unmapped", type=FILE, help="Write what the graph lacks, and why, to this table."
)


def outputs_option(formats: str) -> Callable[[Command], Command]:
    """``-o``, which may be given several times."""
    path = click.Path(path_type=Path)
    return click.option("-o", "--output", "outputs", type=path, multiple=True, help=formats)


def blocked(values: Iterable[str]) -> list[str]:
    """The concepts of ``--block``, with each file replaced by its list."""
    from kgsparql.tables import read_list

    context = click.get_current_context()
    sources = (TABLE.convert(v, None, context) if os.path.isfile(v) else [v] for v in values)  # noqa: PTH113
    lists = (read_list(source, kind="concept") for source in sources)
    return [mention.text for mentions in lists for mention in mentions]


def check_outputs(paths: Iterable[Path | None]) -> None:
    """Refuse to write over one of the command's own inputs, or twice to one file."""
    taken = {
        Path(value).resolve()
        for name, values in click.get_current_context().params.items()
        if name not in ("output", "outputs", "unmapped")
        for value in (values if isinstance(values, tuple) else [values])
        if isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))  # noqa: PTH113
    }
    for path in filter(None, paths):
        if path.resolve() in taken:
            raise click.UsageError(
                f"{path} is an input or another output of this command. Write to another file."
            )
        taken.add(path.resolve())


def write_unmapped(unmapped: "pd.DataFrame", path: Path | None) -> None:
    """Save the list of what didn't map, or say that there is one."""
    from kgsparql import output
    from kgsparql.progress import log

    if path is not None:
        output.write(unmapped, path)
    elif len(unmapped):
        counts = ", ".join(
            f"{n:,} {role}" + "s" * (n > 1) for role, n in unmapped["role"].value_counts().items()
        )
        log.info("Not found in the graph: %s. --unmapped FILE lists them.", counts)


def fail_if_any(failures: Sequence[KgsparqlError]) -> None:
    """End a batch with status 1 if any of its names was not found. Each has been listed."""
    if failures:
        count = f"{len(failures):,} of the names " + ("was" if len(failures) == 1 else "were")
        raise click.ClickException(f"{count} not found, as listed above. The rest is ranked.")


def command_line(graph: "GraphChoice") -> str:
    """The command that is running, for provenance: without outputs, credentials or folders."""
    context = click.get_current_context()
    words = ["kgsparql", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        value: Any = {**context.meta.get("reading", {}), **context.params}.get(name)
        is_given = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if not is_given or name in (
            "outputs",
            "unmapped",
            "update_endpoint",
            "write_back",
            "write_to",
        ):
            continue
        if "--endpoint" in parameter.opts:
            value = graph.shown_endpoints
        flag = [parameter.opts[-1]] if isinstance(parameter, click.Option) else []
        for item in value if isinstance(value, tuple | list) else [value]:
            words += flag + (
                [] if item is True else list(item) if isinstance(item, tuple) else [item]
            )
    texts = (os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in words)
    return shlex.join(Path(text).name if text.startswith("/") else text for text in texts)
