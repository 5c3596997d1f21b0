"""What the model of `outcome` sees beside a pair's features: approvals and stops, kept apart."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from kgsparql.methods.discovery.sides import Diseases, Drugs
from kgsparql.methods.matrices import Floats, Indices, Matrix
from kgsparql.methods.routes import Kind, Route

_SIMILAR = ("class", "target")


def outcome_features(
    drugs: Drugs, diseases: Diseases, totals: Mapping[str, Matrix], places: Indices | None = None
) -> Floats:
    """A row per pair, or per place in the grid of pairs, on a scale of logarithms.

    Each status is summed for the drug and for similar drugs, over four ranges of diseases.
    """
    whose = [drugs.own, *(drugs.similar[view] for view in _SIMILAR)]
    stacked, count = sparse.vstack(whose, format="csr"), drugs.own.shape[0]
    cases, records, found = diseases.cases, diseases.records(), []
    for status in ("approved", "terminated"):
        for weights, pairs, unit in (
            (diseases.nearest, getattr(cases, status), 1e-5),
            (diseases.nearby, cases.precedents[status], 1e-3),
            (diseases.broad, cases.precedents[status], 1e-3),
            (records, totals[status], 0.3),
        ):
            route = Route(Kind.HISTORY, weights, pairs, stacked)
            if places is None:
                sums = route.sums().reshape(-1, len(whose), count).swapaxes(0, 1)
            else:
                rows, columns = np.divmod(places, count)
                each = (columns + count * np.arange(len(whose))[:, None]).ravel()
                sums = route.sums_at(np.tile(rows, len(whose)), each)
            found.append(np.log1p(sums.reshape(len(whose), -1) / unit))
    return np.concatenate(found).T
