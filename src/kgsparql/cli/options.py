"""The options that several commands share."""

import functools
import os
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from kgsparql.methods import classifiers, registry

if TYPE_CHECKING:
    import pandas as pd

    from kgsparql.graph.knowledge_graph import KnowledgeGraph
    from kgsparql.methods.model import Model
    from kgsparql.ranking.training import Settings

Command = Callable[..., None]
FILE = click.Path(dir_okay=False, path_type=Path)
SEED = click.IntRange(0, 2**31 - 1)


@dataclass(frozen=True)
class ModelChoice:
    """A model file, or what to train one on."""

    reference: Path | None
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

    def get(self, graph: "KnowledgeGraph", outputs: Iterable[Path] = ()) -> "Model":
        """Read the model or train it, and evaluate it if a report is among the outputs."""
        model = self._model(graph)
        if not (model.training.graph and any(p.suffix.lower() == ".html" for p in outputs)):
            return model
        from kgsparql.evaluation.report_card import with_evaluation

        reference = self.reference if self.model is None else model.outcomes
        return with_evaluation(model, graph, reference, self.settings)

    def _model(self, graph: "KnowledgeGraph") -> "Model":
        if self.model is None:
            from kgsparql.ranking.training import train

            return train(graph, self.reference, self.settings)
        for name in ("reference", "classifier", "seed", "stops", "without"):
            if getattr(self, name) not in (None, ()):
                raise click.UsageError(f"--{name} is for training. Give either it or --model.")
        from kgsparql.methods.model_file import load_model

        model = load_model(self.model)
        if self.method not in (None, model.scorer.method):
            raise click.UsageError(
                f"{self.model} holds the {model.scorer.method} method. Drop --method."
            )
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
        "--reference", type=FILE, help="Known outcomes: RepoDB, or drug, disease, status."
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

    lists = (read_list(Path(v) if Path(v).is_file() else [v], kind="concept") for v in values)
    return [mention.text for mentions in lists for mention in mentions]


def check_outputs(paths: Iterable[Path | None]) -> None:
    """Refuse to write over one of the command's own inputs, or twice to one file."""
    taken = {
        Path(value).resolve()
        for name, values in click.get_current_context().params.items()
        if name not in ("output", "outputs", "unmapped")
        for value in (values if isinstance(values, tuple) else [values])
        if isinstance(value, Path) or (isinstance(value, str) and os.path.isfile(value))  # noqa: PTH113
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


def command_line(graph: "KnowledgeGraph") -> str:
    """The command that is running, for provenance: without outputs, credentials or folders."""
    context = click.get_current_context()
    words = ["kgsparql", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        value: Any = graph.backend.address if name == "endpoint" else context.params.get(name)
        is_given = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if not is_given or name in ("outputs", "unmapped", "update_endpoint", "write_back"):
            continue
        if name == "endpoint" and "/" not in context.params[name]:
            value = context.params[name]
        flag = [parameter.opts[-1]] if isinstance(parameter, click.Option) else []
        for item in value if isinstance(value, tuple) else [value]:
            words += flag + (
                [] if item is True else list(item) if isinstance(item, tuple) else [item]
            )
    return shlex.join(Path(w).name if w.startswith("/") else w for w in map(str, words))
