"""What the model of `outcome` sees beside a pair's features: approvals and stops, kept apart."""

import numpy as np
from scipy import sparse

from kgsparql.methods.discovery.cases import Totals
from kgsparql.methods.discovery.sides import Diseases, Drugs
from kgsparql.methods.matrices import Floats, Indices
from kgsparql.methods.routes import Kind, Route

_SIMILAR = ("class", "target")


def outcome_features(
    drugs: Drugs, diseases: Diseases, totals: Totals, places: Indices | None = None
) -> Floats:
    """A row per pair, or per place in the grid of pairs, on a scale of logarithms.

    Each status is summed for the drug and for similar drugs, over four ranges of diseases.
    """
    whose = [drugs.own, *(drugs.similar[view] for view in _SIMILAR)]
    stacked, count = sparse.vstack(whose, format="csr"), drugs.own.shape[0]
    cases, found = diseases.cases, []
    for status in ("approved", "terminated"):
        plain, weighed = getattr(cases, status), cases.precedents[status]
        for route, unit in (
            (Route(Kind.PRECEDENT, diseases.nearest, plain, stacked), 1e-5),
            (Route(Kind.PRECEDENT, diseases.nearby, weighed, stacked), 1e-3),
            (Route(Kind.PRECEDENT, diseases.broad, weighed, stacked), 1e-3),
            (diseases.record(totals[status], stacked), 0.3),
        ):
            if places is None:
                sums = route.sums().reshape(-1, len(whose), count).swapaxes(0, 1)
            else:
                rows, columns = np.divmod(places, count)
                each = (columns + count * np.arange(len(whose))[:, None]).ravel()
                sums = route.sums_at(np.tile(rows, len(whose)), each)
            found.append(np.log1p(sums.reshape(len(whose), -1) / unit))
    return np.concatenate(found).T
