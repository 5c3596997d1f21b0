"""Whether a ranking merely follows how well connected its drugs are."""

import pandas as pd
from scipy.stats import kendalltau

from kgsparql.ranking.results import Ranking

_COLUMNS = ["disease", "disease_name", "against", "tau", "p_value", "drugs"]


def kendall_tau(ranking: Ranking) -> pd.DataFrame:
    """For each disease, Kendall's tau-b of the scores against ``intermediates`` and ``degree``.

    It covers the scored drugs of the ranking's table. ``tau`` and ``p_value`` are NaN with
    fewer than three, or where either side is the same for all.
    """
    scored = ranking.table.dropna(subset="score")
    scored = scored.assign(
        degree=[ranking.concepts[ranking.iris[drug]].degree for drug in scored["drug"]]
    )
    found = []
    for disease, rows in scored.groupby("disease", sort=False, observed=True):
        for against in ("intermediates", "degree"):
            sides = rows[["score", against]].astype(float)
            enough = len(rows) > 2 and sides.nunique().min() > 1
            tau, p_value = kendalltau(*sides.to_numpy().T) if enough else [float("nan")] * 2
            found.append((disease, rows["disease_name"].iloc[0], against, tau, p_value, len(rows)))
    return pd.DataFrame(found, columns=_COLUMNS)
