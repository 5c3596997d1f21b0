"""Models trained before, found by a checksum of everything that went into them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import pandas as pd

from kgsparql import methods
from kgsparql.errors import ModelError
from kgsparql.files import cache_home, sha256
from kgsparql.graph.cache import digest
from kgsparql.methods.model import Model, Training
from kgsparql.methods.model_file import load_model, save_model
from kgsparql.methods.scorer import Scorer
from kgsparql.progress import log

KEPT_MODELS = 8


def code_checksum(*others: ModuleType) -> str:
    """Tells apart versions of the methods and of other packages, which git gives no number."""
    folders = (Path(folder) for package in (methods, *others) for folder in package.__path__)
    return "".join(sha256(file) for folder in folders for file in sorted(folder.rglob("*.py")))


def reuse(
    checksum: str, training: Training, outcomes: pd.DataFrame, fit: Callable[[], Scorer]
) -> Model:
    """The cached model with this checksum, or else a new one, which is then cached."""
    file = cache_home() / "models" / f"{digest(checksum + code_checksum())}.kgsmodel"
    with suppress(ModelError):
        cached = load_model(file)
        if cached.checksum == checksum:
            log.info("Using the model trained on the same data at %s.", cached.training.time)
            return Model(
                cached.scorer, replace(training, time=cached.training.time), outcomes, checksum
            )
    model = Model(fit(), training, outcomes, checksum)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        save_model(model, file)
        by_age = sorted(file.parent.glob("[!.]*.kgsmodel"), key=lambda other: other.stat().st_mtime)
        for old in by_age[:-KEPT_MODELS]:
            old.unlink()
    return model
