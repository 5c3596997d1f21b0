"""How alike a drug or disease is to those of the reference set."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from kgsparql.methods.matrices import Indices, Matrix, largest, ordered, unit_rows


class Similarity:
    """The rarity-weighted cosine of two concepts' neighbours, in each of several views of them.

    ``views`` are those of the reference set's members, and fix each neighbour's rarity. Of each
    view only the ``limit`` rarest neighbours count, which keeps hubs from making all pairs meet.
    """

    def __init__(self, views: Sequence[Matrix], limit: int) -> None:
        self.views = list(views)
        self._limit = limit
        self._size, self._width = views[0].shape
        # For each view, how many members have each neighbour.
        self.holders = [np.bincount(view.indices, minlength=self._width) for view in views]
        self.members = self.vectors(views)
        starts = range(0, self.members.shape[1], self._width)
        self._transposed = [ordered(self.members[:, s : s + self._width].T) for s in starts]

    def vectors(self, views: Sequence[Matrix]) -> Matrix:
        """The views side by side, each weighted and of length 1."""
        parts = []
        for view, holders in zip(views, self.holders, strict=True):
            weights = view.copy()
            # A neighbour past the members' columns is one that none of them has.
            counts = holders.take(view.indices, mode="clip") * (view.indices < self._width)
            weights.data = weights.data * np.log((self._size + 1) / counts.clip(min=1))
            weights = largest(weights, self._limit)
            parts.append(unit_rows(weights)[:, : self._width])
        return ordered(sparse.hstack(parts))

    def to_members(self, vectors: Matrix) -> list[Matrix]:
        """The cosines in each view, from 0 to 1, with a row per vector and a column per member."""
        return [ordered(cosines) for cosines in self.cosines(vectors)]

    def cosines(self, vectors: Matrix) -> Iterator[Matrix]:
        """The same, one view at a time, and in no set order within a row."""
        for number, members in enumerate(self._transposed):
            yield vectors[:, number * self._width : (number + 1) * self._width] @ members

    def shared(self, vectors: Matrix, members: Indices) -> Matrix:
        """For each vector and its member, what each concept adds to their cosines."""
        both = (vectors * self.members[members]).tocoo()
        places = both.row, both.col % self._width
        return Matrix((both.data, places), shape=(both.shape[0], self._width))
