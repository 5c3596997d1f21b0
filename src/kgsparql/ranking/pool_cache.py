"""Prepared pools on disk, so that a second command need not read its drugs' edges again.

A pool is a method's own objects, so it is pickled. Reading builds nothing but those, arrays and
tables: a file that names anything else is passed over as damaged.
"""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import scipy

from kgsparql.files import FileCache
from kgsparql.graph import provenance
from kgsparql.methods.model import Model
from kgsparql.ranking.drug_pool import DrugPool
from kgsparql.ranking.model_cache import code_key

_POOLS = FileCache("pools", ".pool", keep=3)
_OWN = (
    "kgsparql.graph.neighbourhoods",
    "kgsparql.graph.provenance",
    "kgsparql.methods.",
    "kgsparql.ranking.candidates",
    "kgsparql.ranking.connections",
    "kgsparql.ranking.drug_pool",
    "kgsparql.ranking.results",
)
_CONTAINERS = {
    "builtins": {"slice"},
    "numpy": {"dtype", "ndarray", "scalar", "_frombuffer", "_reconstruct"},
    "pandas": {
        *("Categorical", "CategoricalDtype", "DataFrame", "Index", "RangeIndex", "StringDtype"),
        *("ArrowStringArray", "StringArray", "BlockManager"),
        *("_new_Index", "_unpickle_block", "__pyx_unpickle_NDArrayBacked"),
    },
    "pyarrow": {"py_buffer", "type_for_alias", "_restore_array"},
    "scipy": {"csc_array", "csr_array"},
}


class _Writer(pickle.Pickler):
    """Refers to the model's parts by number, since they are large and have a file of their own."""

    def __init__(self, file: IO[bytes], shared: list[Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers = {id(part): number for number, part in enumerate(shared)}

    def persistent_id(self, obj: Any) -> int | None:
        return self._numbers.get(id(obj))


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes], shared: list[Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, pid: int) -> Any:
        return self._shared[pid]

    def find_class(self, module: str, name: str) -> Any:
        if name in _CONTAINERS.get(module.partition(".")[0], ()):
            return super().find_class(module, name)
        if module.startswith(_OWN) and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a pool")


def kept_pool(model: Model, inputs: object, prepare: Callable[[], DrugPool]) -> DrugPool:
    """The pool that this model and these inputs gave before, or else a new one, which is kept."""
    libraries = [library.__version__ for library in (np, pd, scipy)]
    key = code_key((model.checksum, model.training.time, libraries, inputs))
    shared = [model.scorer, *vars(model.scorer).values()]

    def read(path: Path) -> tuple[DrugPool, provenance.Record]:
        with path.open("rb") as file:
            pool, record = _Reader(file, shared).load()
        return pool, record

    def write(path: Path) -> None:
        with path.open("wb") as file:
            _Writer(file, shared).dump((pool, record))

    if kept := _POOLS.get(key, read):
        pool, record = kept
        provenance.include(record)
        return pool
    with provenance.recording() as record:
        pool = prepare()
    _POOLS.put(key, write)
    return pool
