"""A made-up graph in which each area of disease has its genes and drugs."""

import numpy as np
import pandas as pd

from kgsparql.graph.needs import Ends
from kgsparql.methods.discovery import DiscoveryScorer
from tests.graphs import EX, graph_of

AREAS = range(5)
DRUGS = [f"{EX}drug{area}{n}" for area in AREAS for n in range(6)]
DISEASES = [f"{EX}disease{area}{n}" for area in AREAS for n in range(6)]
UNSEEN = [f"{EX}disease{area}5" for area in AREAS]
ODD = [EX + name for name in ("orphan", "bare", "umbrella", "remote")]


def made_up():
    random = np.random.default_rng(0)
    lines, pairs = [], []
    for area in AREAS:
        for n in range(6):
            lines += [
                f":gene{area}{n} umls:hasSTY sty:T028 ; rdfs:label 'G{area}{n}' ;",
                f"  biolink:interacts_with :gene{area}{(n + 1) % 6} .",
                f":drug{area}{n} umls:hasSTY sty:T121 ; biolink:member_of :class{area} ;",
                f"  biolink:decreases_activity_of :gene{area}{n % 2} .",
                f":disease{area}{n} umls:hasSTY sty:T047 ; rdfs:subClassOf :group{area}{n // 2} ;",
                f"  biolink:condition_associated_with_gene :gene{area}{random.integers(3)} .",
                f":group{area}{n // 2} umls:hasSTY sty:T047 ; rdfs:label 'K{area}{n // 2}' ;",
                f"  rdfs:subClassOf :area{area} .",
            ]
        for n in range(5):
            chosen = zip(random.permutation(5), ("Approved", "Approved", "Trial"), strict=False)
            pairs += [(f"drug{area}{d}", f"disease{area}{n}", status) for d, status in chosen]
            pairs.append((f"drug{(area + 1) % 5}{n}", f"disease{area}{n}", "Terminated"))
    lines += [
        ":orphan umls:hasSTY sty:T047 ; biolink:condition_associated_with_gene :gene22 .",
        ":bare umls:hasSTY sty:T047 .",
        ":umbrella umls:hasSTY sty:T047 . :form rdfs:subClassOf :umbrella .",
        ":form biolink:condition_associated_with_gene :far . :far umls:hasSTY sty:T028 .",
        ":remote umls:hasSTY sty:T047 ; biolink:condition_associated_with_gene :end .",
        ":end umls:hasSTY sty:T028 . :middle umls:hasSTY sty:T028 .",
        ":middle biolink:interacts_with :end, :gene40 .",
        ":process umls:hasSTY sty:T038 .",
        ":far biolink:participates_in :process . :gene30 biolink:participates_in :process .",
    ]
    table = pd.DataFrame(pairs, columns=["drug", "disease", "status"])
    return "\n".join(lines), table.assign(drug=EX + table["drug"], disease=EX + table["disease"])


TRIPLES, PAIRS = made_up()


def gathered(more="", drugs=DRUGS, diseases=(*DISEASES, *ODD), **options):
    graph = graph_of(f":source {{ {TRIPLES} {more} }}")
    return graph.gather(Ends(drugs, diseases, **options), DiscoveryScorer.needs)


def scored(scorer, subgraph, diseases=DISEASES, drugs=DRUGS):
    return scorer.prepare(subgraph, drugs).score(subgraph, diseases)
