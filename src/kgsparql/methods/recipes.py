"""An unfitted scikit-learn estimator as JSON, and back. Nothing else can be built from a recipe."""

import inspect
import re
from importlib import import_module
from typing import Any

import numpy as np

from kgsparql.errors import ModelError

# The public modules whose classes only compute. A pipeline's ``memory`` would read pickles.
_MODULES = re.compile(
    r"sklearn\.(calibration|compose|decomposition|discriminant_analysis|dummy|ensemble"
    r"|feature_selection|gaussian_process|impute|kernel_approximation|linear_model|model_selection"
    r"|multiclass|naive_bayes|neighbors|neural_network|pipeline|preprocessing|svm|tree)"
)
_MAX_DEPTH = 30


def to_recipe(value: Any) -> Any:
    """The class and the parameters that differ from its defaults, all the way down."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if isinstance(value, list):
        return [to_recipe(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": to_recipe(list(value))}
    if isinstance(value, dict):
        return {"items": [[to_recipe(key), to_recipe(item)] for key, item in value.items()]}
    kind = type(value)
    module = ".".join(kind.__module__.split(".")[:2])
    if not _MODULES.fullmatch(module) or getattr(value, "memory", None):
        raise ModelError(
            f"A model file can't hold {value!r}. Build the classifier from scikit-learn's own "
            "classes, with numbers and text as parameters."
        )
    given = {name: (getattr(value, name), p.default) for name, p in _parameters(kind).items()}
    changed = {n: to_recipe(v) for n, (v, default) in given.items() if repr(v) != repr(default)}
    return {"module": module, "class": kind.__name__, "parameters": changed}


def from_recipe(recipe: Any, depth: int = 0) -> Any:
    """A new, unfitted estimator. Raises ValueError for a recipe that names anything else."""
    if depth > _MAX_DEPTH:
        raise ValueError("the recipe is nested too deeply")
    if isinstance(recipe, list):
        return [from_recipe(item, depth + 1) for item in recipe]
    if not isinstance(recipe, dict):
        return recipe
    if "tuple" in recipe:
        return tuple(from_recipe(recipe["tuple"], depth + 1))
    if "items" in recipe:
        return dict(from_recipe(recipe["items"], depth + 1))
    module = recipe["module"]
    is_allowed = _MODULES.fullmatch(module) is not None
    kind = getattr(import_module(module), recipe["class"], None) if is_allowed else None
    is_part = inspect.isclass(kind) and (hasattr(kind, "fit") or hasattr(kind, "get_n_splits"))
    if kind is None or not is_part or "memory" in recipe["parameters"]:
        raise ValueError(f"{module}.{recipe['class']} is no classifier that a model may hold")
    return kind(**{name: from_recipe(v, depth + 1) for name, v in recipe["parameters"].items()})


def _parameters(kind: type) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(kind).parameters
    return {name: p for name, p in parameters.items() if p.kind is not p.VAR_KEYWORD}
