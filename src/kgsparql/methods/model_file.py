"""The model file: a zip archive of one JSON manifest and plain numeric arrays. No pickle."""

import hashlib
import io
import json
import math
import zipfile
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from kgsparql.errors import KgsparqlError, ModelError
from kgsparql.files import StrPath, atomic
from kgsparql.methods.model import Model, Training
from kgsparql.methods.registry import scorer_class

FORMAT = "kgsparql-model"
VERSION = 3
MAX_BYTES = 4 << 30
MAX_EXPANSION = 200
_MANIFEST = "model.json"
_OUTCOME_COLUMNS = ["drug", "drug_name", "disease", "disease_name", "status"]
_CITATION_COLUMNS = ["source", "phase", "trials", "reason"]
_ARRAY = "$array"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


def save_model(model: Model, path: StrPath) -> None:
    """Write a model. An existing file is replaced only once the new one is whole."""
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def put(name: str, content: bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

        def put_array(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            content = io.BytesIO()
            np.lib.format.write_array(content, value, version=(1, 0), allow_pickle=False)
            name = f"{len(archive.namelist())}.npy"
            put(name, content.getvalue())
            return {_ARRAY: name, "sha256": hashlib.sha256(content.getvalue()).hexdigest()}

        evaluation = model.evaluation
        body = {
            "method": model.scorer.method,
            "checksum": model.checksum,
            "training": asdict(model.training),
            "outcomes": model.outcomes.to_dict("list"),
            "evaluation": None if evaluation is None else evaluation.to_dict("list"),
            "scorer": model.scorer.state(),
        }
        body = json.loads(json.dumps(body, default=put_array))
        manifest = {"format": FORMAT, "version": VERSION, "sha256": _digest(body), "model": body}
        put(_MANIFEST, json.dumps(manifest).encode())


def load_model(path: StrPath) -> Model:
    """Read a model of this or any earlier version. Loading runs no code from the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path)
    except OSError as error:
        raise ModelError(
            f"Can't read the model {path}: {error.strerror}. `kgsparql train` makes one."
        ) from error
    except KgsparqlError:
        raise
    except _DAMAGE as error:
        raise ModelError(
            f"{path} is damaged, or is no kgsparql model ({error}). Copy it again, or make a new "
            "one with `kgsparql train`."
        ) from error


def _read(archive: zipfile.ZipFile, path: StrPath) -> Model:
    size = sum(member.file_size for member in archive.infolist())
    packed = sum(member.compress_size for member in archive.infolist())
    if size > min(MAX_BYTES, (16 << 20) + MAX_EXPANSION * packed):
        raise ValueError(f"it would unpack to {size:,} bytes")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError("its manifest names another format")
    if manifest["version"] > VERSION:
        raise ModelError(f"{path} was written by a later kgsparql. Upgrade to read it.")
    body = manifest["model"]
    if _digest(body) != manifest["sha256"]:
        raise ValueError("its manifest was changed")
    unread = set(archive.namelist())

    def with_arrays(value: Any) -> Any:
        if isinstance(value, dict) and _ARRAY in value:
            unread.remove(value[_ARRAY])
            return _array(archive.read(value[_ARRAY]), value["sha256"])
        if isinstance(value, dict):
            return {key: with_arrays(item) for key, item in value.items()}
        if isinstance(value, list) and not (value and isinstance(value[0], str)):
            return [with_arrays(item) for item in value]
        return value

    # Formats 1 and 2 say this only in the reference set's name.
    stated = body["training"]["reference"] == "the graph's treatment edges"
    outcomes = pd.DataFrame(body["outcomes"])
    return Model(
        scorer=scorer_class(body["method"]).from_state(with_arrays(body["scorer"])),
        training=Training(**{"from_graph_edges": stated, **body["training"]}),
        outcomes=outcomes[[*_OUTCOME_COLUMNS, *outcomes.columns.intersection(_CITATION_COLUMNS)]],
        checksum=str(body["checksum"]),
        evaluation=None if body["evaluation"] is None else pd.DataFrame(body["evaluation"]),
    )


def _array(content: bytes, checksum: str) -> np.ndarray[Any, Any]:
    if hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError("one of its arrays was changed")
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    # Checked first, because numpy would reserve whatever the header claims.
    if math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise ValueError("an array isn't the size that it claims")
    return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)


def _digest(body: Any) -> str:
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()
