"""The obvious ways to do the same work, to measure kgsparql against."""

import gzip
import sys
import time
from pathlib import Path

import pyoxigraph as ox

# Written for speed: no filters, since the benchmark graphs need none for this count.
PER_PAIR = """
SELECT ?type (COUNT(DISTINCT ?between) AS ?count) WHERE {{
  {{ <{drug}> ?p ?between }} UNION {{ ?between ?p <{drug}> }}
  {{ <{disease}> ?q ?between }} UNION {{ ?between ?q <{disease}> }}
  ?between <http://bioportal.bioontology.org/ontologies/umls/hasSTY> ?type
}} GROUP BY ?type
"""


def bare_load(graph: str, folder: str) -> None:
    """pyoxigraph's own bulk load."""
    store = ox.Store(folder)
    store.bulk_load(gzip.open(graph), ox.RdfFormat.N_QUADS)  # noqa: SIM115
    store.optimize()


def seconds_per_pair(folder: Path, pairs: list[tuple[str, str]]) -> float:
    """One SPARQL query for each pair of IRIs."""
    store = ox.Store.read_only(str(folder))
    start = time.perf_counter()
    for drug, disease in pairs:
        query = PER_PAIR.format(drug=drug, disease=disease)
        list(store.query(query, use_default_graph_as_union=True))
    return (time.perf_counter() - start) / len(pairs)


def hetmatpy_counts(subgraph, drugs: list[str], diseases: list[str], folder: Path):
    """A function that gives hetmatpy's two-step path counts through each type and group."""
    import hetmatpy.degree_weight
    import hetmatpy.hetmat
    import hetnetpy.hetnet
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from kgsparql.methods.counts import columns_of

    members: dict[str, list[int]] = {}
    for position, concept in enumerate(subgraph.neighbours):
        for name in columns_of(subgraph.types.get(concept, ())):
            members.setdefault(name, []).append(position)
    kinds = {name: f"K{chr(65 + n // 26)}{chr(65 + n % 26)}" for n, name in enumerate(members)}
    ends = {"C": drugs, "D": diseases}
    metaedges = [(end, kind, "link", "both") for end in ends for kind in kinds.values()]
    abbreviations = {name: name for name in (*ends, *kinds.values())} | {"link": "l"}
    hetmat = hetmatpy.hetmat.HetMat(folder, initialize=True)
    hetmat.metagraph = hetnetpy.hetnet.MetaGraph.from_edge_tuples(metaedges, abbreviations)
    for kind, nodes in {**ends, **{kinds[name]: members[name] for name in members}}.items():
        table = pd.DataFrame({"position": range(len(nodes)), "identifier": nodes, "name": nodes})
        table.to_csv(hetmat.get_nodes_path(kind), sep="\t", index=False)
    for end, concepts in ends.items():
        adjacency = sparse.csc_matrix(subgraph.adjacency(concepts), dtype=bool)
        for name, kind in kinds.items():
            path = hetmat.get_edges_path(f"{end}l{kind}", file_format="sparse.npz")
            sparse.save_npz(path, adjacency[:, members[name]], compressed=False)

    def count() -> dict[str, np.ndarray]:
        metapaths = {name: hetmat.metagraph.get_metapath(f"Dl{kinds[name]}lC") for name in kinds}
        counts = {
            name: hetmatpy.degree_weight.dwpc(hetmat, metapath, damping=0, dense_threshold=0.7)[2]
            for name, metapath in metapaths.items()
        }
        return {
            name: sparse.csr_array(c).toarray() if sparse.issparse(c) else c
            for name, c in counts.items()
        }

    return count


if __name__ == "__main__":
    bare_load(*sys.argv[1:])
