"""The default method, its ablations, and what it is compared with."""

import re
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from kgsparql.evaluation import baselines
from kgsparql.graph.neighbourhoods import Role
from kgsparql.methods.paper import PaperScorer
from kgsparql.methods.precedent import PrecedentScorer, ensemble, scorer
from kgsparql.methods.precedent.routes import routes as all_routes


def default(subgraph, train, drugs, diseases):
    scores = PrecedentScorer.fit(subgraph, train, seed=0).score(subgraph, drugs, diseases)
    parts = {name: scores.parts[name] for name in ("relevance", "outcome") if name in scores.parts}
    return {"score": scores.score, **parts}


def paper(subgraph, train, drugs, diseases):
    return {
        "score": PaperScorer.fit(subgraph, train, seed=0).score(subgraph, drugs, diseases).score
    }


def baseline(predict, subgraph, train, drugs, diseases):
    wanted = pd.MultiIndex.from_product([diseases, drugs], names=["disease", "drug"]).to_frame()
    return {"score": predict(train, wanted).score.reshape(len(diseases), len(drugs))}


def peer(file, subgraph, train, drugs, diseases):
    """The scores that peer.py saved, each from the model that was not shown its disease."""
    with np.load(file) as saved:
        table = pd.DataFrame(saved["scores"], saved["diseases"], saved["drugs"])
    return {"score": table.loc[diseases, drugs].to_numpy()}


def ablated(subgraph, train, drugs, diseases, *, routes="^$", edit=None, approvals_only=False):
    """One member of the ensemble, with some routes held at zero or its input changed."""

    def changed(cases, drug_side, disease_side):
        found = all_routes(cases, drug_side, disease_side)
        dropped = [name for name in found if re.search(routes, name)]
        return found | {n: replace(found[n], pieces=0 * found[n].pieces) for n in dropped}

    with (
        patch.object(ensemble, "MEMBERS", 1),
        patch.object(ensemble, "routes", changed),
        patch.object(scorer, "routes", changed),
    ):
        train = train[train["approved"]] if approvals_only else train
        return {
            "score": default(edit(subgraph) if edit else subgraph, train, drugs, diseases)["score"]
        }


def _without_direct_side_effects(subgraph):
    """Only the benchmark's drugs and diseases were fetched, so these join one to the other."""
    direct = subgraph.has_role(Role.SIDE_EFFECT) & subgraph.edges["neighbour"].isin(
        subgraph.edges["concept"]
    )
    return replace(subgraph, edges=subgraph.edges[~direct])


def _without_hierarchy(subgraph):
    return replace(subgraph.without(Role.HIERARCHY), parents={})


BASELINES = {
    "approval count": partial(baseline, baselines.approval_count),
    "approval rate": partial(baseline, baselines.approval_rate),
}
ABLATIONS = {
    "one member": ablated,
    "no drug-disease side effects": partial(ablated, edit=_without_direct_side_effects),
    "no own precedent": partial(ablated, routes="^(approved|terminated)(?!.*similar)"),
    "no similar drugs": partial(ablated, routes="similar"),
    "no hierarchy": partial(ablated, edit=_without_hierarchy),
    "no names": partial(ablated, edit=partial(replace, names={})),
    "no paths": partial(ablated, routes="paths|direct"),
    "no single views": partial(ablated, routes=r"\d$"),
    "approvals only": partial(ablated, approvals_only=True),
}
