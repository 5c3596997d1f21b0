"""Models trained before, found by what went into them or, faster, by the graph's version."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType

import pandas as pd

from kgsparql import __version__, concepts, graph, methods, ranking, tables
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import ENDS
from kgsparql.files import FileCache, sha256
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.resolution import Resolution
from kgsparql.methods.model import Model, Training
from kgsparql.methods.model_file import load_model, save_model
from kgsparql.methods.scorer import Scorer
from kgsparql.progress import log
from kgsparql.ranking.pairs import Located

_MODELS = FileCache("models", ".kgsmodel", keep=8)
_TRAININGS = FileCache("trainings", ".json", keep=32)


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedModel(Model):
    """A model that remembers the graph that it was just trained on, and its pairs' concepts there.

    On that graph it needs neither a test of its fit nor a second look-up of its reference set.
    """

    graph_state: str
    located: Located


def state_of(knowledge: KnowledgeGraph) -> str:
    """Equal while the graph's answers are. One that has no version is known only as an object."""
    return knowledge.version or f"{knowledge.title} {id(knowledge)}"


@cache
def code_checksum(*others: ModuleType) -> str:
    """Tells apart versions of the methods and of other packages, which git gives no number."""
    folders = (Path(folder) for package in (methods, *others) for folder in package.__path__)
    return "".join(sha256(file) for folder in folders for file in sorted(folder.rglob("*.py")))


def _load(checksum: str) -> Model | None:
    cached = _MODELS.get(checksum + code_checksum(), load_model)
    if cached is None or cached.checksum != checksum:
        return None
    log.info("Using the model trained on the same data at %s.", cached.training.time)
    return cached


def reuse(
    checksum: str, training: Training, outcomes: pd.DataFrame, fit: Callable[[], Scorer]
) -> Model:
    """The cached model with this checksum, or else a new one, which is then cached."""
    if cached := _load(checksum):
        return replace(cached, training=replace(training, time=cached.training.time))
    model = Model(fit(), training, outcomes, checksum)
    _MODELS.put(checksum + code_checksum(), lambda file: save_model(model, file))
    return model


def code_key(inputs: object) -> str:
    """A cache key for what these inputs give, under the code that reads a graph and scores it."""
    return repr((inputs, __version__, code_checksum(concepts, graph, ranking, tables)))


def remember(inputs: object, model: TrainedModel) -> None:
    """Note which model these inputs led to, so that next time nothing need be gathered."""
    ends = {}
    for end in ENDS:
        outcome = model.located.resolutions[end]
        ends[end] = [
            (*m, outcome.found.get(m, ""), outcome.problems.get(m, ""), m in outcome.by_name)
            for m in model.located.mentions[end]
        ]
    entry = {"checksum": model.checksum, "training": asdict(model.training), "ends": ends}
    _TRAININGS.put(code_key(inputs), lambda file: file.write_text(json.dumps(entry)))


def recall(inputs: object, graph_state: str) -> TrainedModel | None:
    """The model that these inputs led to, if it is still kept."""

    def read(file: Path) -> TrainedModel | None:
        entry = json.loads(file.read_text())
        rows = {e: {Mention(*row[:2]): row[2:] for row in entry["ends"][e]} for e in ENDS}
        resolutions = {
            end: Resolution(
                {mention: iri for mention, (iri, _, _) in found.items() if iri},
                {mention: problem for mention, (iri, problem, _) in found.items() if not iri},
                frozenset(mention for mention, (_, _, by_name) in found.items() if by_name),
            )
            for end, found in rows.items()
        }
        located = Located({end: list(found) for end, found in rows.items()}, resolutions)
        training, model = Training(**entry["training"]), _load(entry["checksum"])
        if model is None:
            return None
        model = replace(model, training=training)
        return TrainedModel(**vars(model), graph_state=graph_state, located=located)

    return _TRAININGS.get(code_key(inputs), read)
