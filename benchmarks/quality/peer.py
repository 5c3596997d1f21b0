"""A graph-embedding peer: PyKEEN's TransE, with each fold's approvals as one more relation.

It runs in an environment of its own, with torch and pykeen but not kgsparql. The graph is learnt
once, and each fold goes on from there. Its settings are common ones, and were not tuned.
"""

import argparse
import copy
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from pykeen.models import TransE
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

DIMENSIONS, BATCH = 64, 8192
GRAPH_EPOCHS, FOLD_EPOCHS = 10, 2
# Approvals are one triple in 250, and would hardly be heard without repeats.
REPEATS = 30


def iri(curie):
    prefix, code = curie.split(":")
    return f"http://identifiers.org/{prefix.lower()}/{code}"


def read_edges(file):
    with gzip.open(file, "rt") as lines:
        terms = (line.split(" ", 3)[:3] for line in lines)
        triples = {tuple(term[1:-1] for term in t) for t in terms if t[2].startswith("<")}
    return np.array(sorted(triples), dtype=object)


def train(model, triples, epochs):
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    loop = SLCWATrainingLoop(model=model, triples_factory=triples, optimizer=optimizer)
    loop.train(triples_factory=triples, num_epochs=epochs, batch_size=BATCH, use_tqdm=False)
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("graph", "pairs", "scores"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()

    edges, pairs = read_edges(given.graph), pd.read_csv(given.pairs)
    concepts = pd.Index(pd.unique(edges[:, ::2].ravel()))
    relations, predicates = pd.factorize(edges[:, 1])
    approved_for = len(predicates)
    heads, tails = (concepts.get_indexer(edges[:, end]) for end in (0, 2))
    graph = np.column_stack([heads, relations, tails])
    for end in ("drug", "disease"):
        pairs[end] = concepts.get_indexer(pairs[end].map(iri))
    pairs["relation"] = approved_for

    def factory(*triples):
        stacked = torch.as_tensor(np.vstack(triples))
        return CoreTriplesFactory(
            stacked, num_entities=len(concepts), num_relations=approved_for + 1
        )

    base = TransE(triples_factory=factory(graph), embedding_dim=DIMENSIONS, random_seed=0)
    train(base, factory(graph), GRAPH_EPOCHS)
    drugs, diseases, scores = np.unique(pairs["drug"]), [], []
    for fold, test in pairs.groupby("fold"):
        known = pairs[(pairs["fold"] != fold) & (pairs["status"] == "Approved")]
        approvals = np.tile(known[["drug", "relation", "disease"]], (REPEATS, 1))
        model = copy.deepcopy(base)
        train(model, factory(graph, approvals), FOLD_EPOCHS)
        unseen = np.unique(test["disease"])
        asked = torch.tensor([[approved_for, disease] for disease in unseen])
        with torch.no_grad():
            scores.append(model.predict_h(asked, heads=torch.as_tensor(drugs)).numpy())
        diseases.extend(unseen)
    names = concepts.to_numpy(dtype=str)
    np.savez(given.scores, scores=np.vstack(scores), drugs=names[drugs], diseases=names[diseases])


if __name__ == "__main__":
    main()
