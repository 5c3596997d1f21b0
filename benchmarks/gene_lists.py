"""The figures of docs/gene-lists.md, on the default store: python -m benchmarks.gene_lists"""

import argparse

import numpy as np

import kgsparql

# Model-chosen: a dozen genes of each pathway, and the gene on which its best-known drugs act.
PATHWAYS = {
    "mTOR": ("MTOR TSC1 TSC2 RHEB RPTOR RICTOR AKT1 PIK3CA PTEN RPS6KB1 EIF4EBP1 MLST8", "MTOR"),
    "JAK-STAT": ("JAK1 JAK2 JAK3 TYK2 STAT1 STAT3 STAT5A STAT5B SOCS1 SOCS3 IL6R IL6ST", "JAK2"),
    "cholesterol": ("HMGCR HMGCS1 MVK PMVK MVD FDPS FDFT1 SQLE LSS DHCR7 SREBF2 LDLR", "HMGCR"),
    "RAS-MAPK": ("KRAS NRAS HRAS BRAF RAF1 MAP2K1 MAP2K2 MAPK1 MAPK3 SOS1 NF1 PTPN11", "MAP2K1"),
    "renin": ("REN AGT ACE ACE2 AGTR1 AGTR2 CYP11B2 NR3C2 MAS1 ENPEP CMA1 ATP6AP2", "AGTR1"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model file, to spare the training")
    parser.add_argument("--lists", type=int, default=50, help="how many random lists")
    given = parser.parse_args()
    graph = kgsparql.open_store()
    ranker = kgsparql.Ranker(graph, given.model and kgsparql.load_model(given.model))

    def rank(genes: list[str]) -> tuple[kgsparql.Ranking, str, bool]:
        request = kgsparql.Request(genes=kgsparql.read_gene_lists(genes, name="list"))
        ranking = ranker.rank(request, top=15, evidence=0)
        ((disease, signature),) = ranking.signatures.items()
        is_better = bool(signature.comparison and signature.comparison.is_better)
        return ranking, ranking.confidence[disease].level, is_better

    for name, (genes, target) in PATHWAYS.items():
        ranking, level, is_better = rank(genes.split())
        hits = [
            f"{row.drug_name} ({row.rank})"
            for row in ranking.table.itertuples()
            if any(t.name == target for t in ranking.drugs[ranking.iris[row.drug]].targets)
        ]
        print(f"{name}: {level}, beats chance: {is_better}; on {target}: {', '.join(hits)}")

    random = np.random.default_rng(0)
    connected = sorted(graph.background().edges["concept"].unique())
    sizes = random.integers(20, 301, given.lists)
    found = [rank(random.choice(connected, size, replace=False).tolist())[1:] for size in sizes]
    weak, better = sum(level == "weak" for level, _ in found), sum(b for _, b in found)
    print(f"Of {len(found)} random lists, {weak} are weak, and {better} beat chance.")


if __name__ == "__main__":
    main()
