"""The methods, the default's ablations, and what they are compared with.

Each takes the subgraph, the training pairs, the drugs and the diseases, and gives grids by name.
"""

import re
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from kgsparql.evaluation import baselines
from kgsparql.graph.neighbourhoods import Role
from kgsparql.methods.discovery import DiscoveryScorer, features, pool, training
from kgsparql.methods.paper import PaperScorer
from kgsparql.methods.precedent import PrecedentScorer


def scores(method, subgraph, train, drugs, diseases, *, seed=0):
    fitted = method.fit(subgraph, train[train["status"].isin(method.statuses)], seed=seed)
    return fitted.prepare(subgraph, drugs).score(subgraph, diseases)


def grids(method, *inputs):
    found = scores(method, *inputs)
    wanted = ("relevance", "outcome", "mechanism")
    return {"score": found.score} | {
        name: found.parts[name] for name in wanted if name in found.parts
    }


def baseline(predict, subgraph, train, drugs, diseases):
    wanted = pd.MultiIndex.from_product([diseases, drugs], names=["disease", "drug"]).to_frame()
    return {"score": predict(train, wanted).score.reshape(len(diseases), len(drugs))}


def row_count(subgraph, train, drugs, diseases):
    counts = train["drug"].value_counts().reindex(drugs, fill_value=0).to_numpy(dtype=float)
    return {"score": np.tile(counts, (len(diseases), 1))}


def peer(file, subgraph, train, drugs, diseases):
    """The scores that peer.py saved, each from the model that was not shown its disease."""
    with np.load(file) as saved:
        table = pd.DataFrame(saved["scores"], saved["diseases"], saved["drugs"])
    return {"score": table.loc[diseases, drugs].to_numpy()}


def ablated(subgraph, train, drugs, diseases, *, routes="^$", edit=None, without_status=""):
    """The default method, with some routes held at zero or its input changed."""

    def changed(*sides):
        found = features.routes(*sides)
        dropped = [name for name in found if re.search(routes, name)]
        return found | {n: replace(found[n], drugs=0 * found[n].drugs) for n in dropped}

    subgraph, train = edit(subgraph) if edit else subgraph, train[train["status"] != without_status]
    with patch.object(training, "routes", changed), patch.object(pool, "routes", changed):
        return {"score": scores(DiscoveryScorer, subgraph, train, drugs, diseases).score}


def _without_hierarchy(subgraph):
    return replace(subgraph.without(Role.HIERARCHY), parents={}, children={})


_MECHANISMS = "same gene|causal gene|interactor|^process|shared concept"
METHODS = {m.method: partial(grids, m) for m in (DiscoveryScorer, PrecedentScorer, PaperScorer)}
BASELINES = {
    "approval count": partial(baseline, baselines.approval_count),
    "approval rate": partial(baseline, baselines.approval_rate),
}
ABLATIONS = {
    "no Trial rows": partial(ablated, without_status="Trial"),
    "no precedents": partial(ablated, routes=f"^(?!record|{_MECHANISMS})"),
    "no similar drugs": partial(ablated, routes="similar"),
    "no mechanisms": partial(ablated, routes=_MECHANISMS),
    "no hierarchy": partial(ablated, edit=_without_hierarchy),
    "no names": partial(ablated, edit=partial(replace, names={}, synonyms={})),
    "no symptoms": partial(ablated, edit=lambda subgraph: subgraph.without(Role.PHENOTYPE)),
}
