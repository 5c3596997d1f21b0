"""The few operations on sparse matrices that SciPy lacks."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kgsparql.methods.scorer import State

Floats = NDArray[np.float64]
_Factors = NDArray[np.floating[Any]] | None
Indices = NDArray[np.intp]
Matrix: TypeAlias = sparse.csr_array


def indicator(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Matrix:
    """A 1 at each of these places."""
    places = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    return Matrix((np.ones(len(places[0])), places), shape=shape).sign()


def selection(members: "pd.Index[str]", ends: Sequence[str]) -> Matrix:
    """A row per end, with a 1 in its column if it is one of the members."""
    columns = members.get_indexer(pd.Index(ends, dtype=object))
    rows = np.flatnonzero(columns >= 0)
    return indicator(rows, columns[rows], (len(ends), len(members)))


def dense(matrix: Matrix | Floats) -> Floats:
    """With every zero written out."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def entries(matrix: Any, rows: Indices, columns: Indices) -> Floats:
    """The values at these places."""
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0)


def masked(matrix: Matrix, mask: NDArray[np.bool_]) -> Matrix:
    """With zeros wherever the mask is false."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    data = matrix.data * mask[rows, matrix.indices]
    return Matrix((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def ordered(matrix: Any) -> Matrix:
    """Without zeros, and in column order, so that its sums are always taken in one order."""
    result = Matrix(matrix)
    result.eliminate_zeros()
    result.sort_indices()
    return result


def scaled(matrix: Matrix, *, rows: _Factors = None, columns: _Factors = None) -> Matrix:
    """Each row and each column multiplied by its factor."""
    data = matrix.data.copy()
    if rows is not None:
        data *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        data *= columns[matrix.indices]
    return ordered(Matrix((data, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape))


def unit_rows(matrix: Matrix, least: float = 1e-9) -> Matrix:
    """Each row divided by its length, or by ``least`` if it is shorter."""
    return scaled(matrix, rows=1 / np.sqrt(row_sums(matrix.power(2))).clip(min=least))


def capped(matrix: Matrix, most: float) -> Matrix:
    """With no entry above ``most``."""
    return Matrix((matrix.data.clip(max=most), matrix.indices, matrix.indptr), shape=matrix.shape)


def row_sums(matrix: Matrix) -> Floats:
    """The sum of each row."""
    sums: Floats = matrix @ np.ones(matrix.shape[1])
    return sums


def largest(matrix: Matrix, limit: int) -> Matrix:
    """Only the ``limit`` largest entries of each row. A tie goes to the first column."""
    kept = ordered(matrix.copy())
    for row in np.flatnonzero(np.diff(kept.indptr) > limit):
        values = kept.data[kept.indptr[row] : kept.indptr[row + 1]]
        least = np.partition(values, -limit)[-limit]
        values[values < least] = 0
        values[np.flatnonzero(values == least)[limit - np.count_nonzero(values > least) :]] = 0
    return ordered(kept)


def indicator_state(matrix: Matrix) -> State:
    """Where a matrix of :func:`indicator` has them."""
    return {"starts": matrix.indptr, "columns": matrix.indices}


def indicator_from_state(state: State, shape: tuple[int, int]) -> Matrix:
    """The inverse of :func:`indicator_state`. Raises ValueError for a place outside the shape."""
    counts = np.diff(state["starts"])
    if counts.shape != shape[:1] or (counts < 0).any() or counts.sum() != len(state["columns"]):
        raise ValueError("a matrix has the wrong number of rows or entries")
    return indicator(np.repeat(np.arange(shape[0]), counts), state["columns"], shape)


def weights_state(matrix: Matrix) -> State:
    """The places and values of any matrix."""
    return {**indicator_state(matrix), "weights": matrix.data}


def weights_from_state(state: State, shape: tuple[int, int]) -> Matrix:
    """The inverse of :func:`weights_state`. Raises ValueError for a matrix that can't be one."""
    weights = np.asarray(state["weights"], dtype=np.float64)
    matrix = Matrix((weights, state["columns"], state["starts"]), shape=shape)
    matrix.check_format()
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("a weight is negative, or no number")
    return matrix


def widened(matrix: Matrix, width: int) -> Matrix:
    """With empty columns added, or the last ones cut."""
    if width <= matrix.shape[1]:
        return matrix[:, :width]
    return Matrix((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
