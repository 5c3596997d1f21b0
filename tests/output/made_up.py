"""A ranking with invented scores and facts, which has one of everything that a page can show."""

from dataclasses import replace

import pandas as pd

from kgsparql.methods.scorer import Confidence, Edge, Evidence, Precedent
from kgsparql.ranking.request import Options
from kgsparql.ranking.results import LEFT_OUT_COLUMNS, Concept, Drug, Tally, Target

EX = "http://example.org/"
STRONG, WEAK = "Tuberous sclerosis", "Obscure syndrome"
GENES = ["MTOR", "RHEB", "TSC1", "TSC2", "DRD2", "FKBP1A"]
PROCESS = "Negative regulation of phosphatidylinositol signalling"
FILLERS = [f"Filler {number}" for number in range(1, 36)]
RANKED = ["Everolimus", "Sirolimus", "Pramipexole", "Rofecoxib", *FILLERS]


def iri(name):
    return EX + name.replace(" ", "_")


def edge(subject, predicate, target, source):
    return Edge(iri(subject), EX + predicate, iri(target), (EX + source,))


def _drug(name, target=None, action="inhibits", **facts):
    targets = (Target(iri(target), target, action),) if target else ()
    return Drug(iri(name), name, name, targets=targets, **facts)


DRUGS = [
    _drug("Everolimus", "MTOR", routes=("oral",), atc=("L01EG02",), first_approval=2009),
    _drug("Sirolimus", "MTOR", routes=("oral", "topical"), synonyms=("Rapamycin",)),
    _drug("Pramipexole", "DRD2", "activates", atc=("N04BC05",), first_approval=1997),
    _drug("Rofecoxib", routes=("oral",), withdrawn="Worldwide", first_approval=1999),
    _drug("Vigabatrin", synonyms=("Sabril",)),
    *map(_drug, FILLERS),
]


def _mechanism(drug, disease, fall):
    edges = (
        edge(drug, "has_target", "MTOR", "ChEMBL"),
        edge("MTOR", "interacts_with", "RHEB", "BioGRID"),
        edge("TSC2", "regulates", "RHEB", "Reactome"),
        edge("TSC2", "causes", disease, "Orphanet"),
    )
    return Evidence(fall, tuple(map(iri, ["MTOR", "RHEB", "TSC2"])), edges, action="inhibits")


def _evidence(disease):
    cancer, trial = iri("Kidney cancer"), ("NCT01234567",)
    shared = (
        edge("Kidney cancer", "has_gene", "TSC1", "HPO"),
        edge(disease, "has_gene", "TSC1", "HPO"),
    )
    stopped = Precedent(
        iri("Everolimus"), cancer, False, (), "Terminated", "RepoDB", "2", trial, "Slow accrual"
    )
    approved = Precedent(iri("Everolimus"), cancer, True, status="Approved", source="ChEMBL")
    alike = edge("Sirolimus", "has_target", "FKBP1A", "ChEMBL")
    process = (
        edge("Sirolimus", "affects", PROCESS, "GO"),
        edge(PROCESS, "occurs_in", disease, "GO"),
    )
    return {
        ("Everolimus", disease): (
            _mechanism("Everolimus", disease, 0.21),
            Evidence(0.02, (iri("TSC1"),), shared, stopped),
        ),
        ("Sirolimus", disease): (
            _mechanism("Sirolimus", disease, 0.18),
            Evidence(0.05, (iri("FKBP1A"), iri("TSC1")), (alike, *shared), approved),
            Evidence(0.0, (iri(PROCESS),), process),
            Evidence(-0.01, (iri("FKBP1A"),), (alike,)),
        ),
    }


def _table(disease, level, best):
    drugs = RANKED if disease == STRONG else RANKED[::-1]
    columns = {"drug": drugs, "drug_name": drugs, "disease": disease, "disease_name": disease}
    table = pd.DataFrame({"rank": range(2, len(drugs) + 2), **columns})
    table["score"] = [best * 0.9**place for place in range(len(drugs))]
    table = table.assign(intermediates=1, direct=0, known_status="", note="", confidence=level)
    table = table.assign(outcome=1 - table["score"], warning="", withdrawn="")
    table.loc[table["drug"] == "Sirolimus", "known_status"] = "Terminated"
    table.loc[table["drug"] == "Everolimus", "known_status"] = "Approved"
    table.loc[table["drug"] == "Pramipexole", "warning"] = "may worsen this disease"
    table.loc[table["drug"] == "Rofecoxib", "withdrawn"] = "UK (2004; heart, stroke); US (2004)"
    unscored = {"drug": "X:1", "drug_name": "Triptolide", "note": "not in the graph"}
    blank = {"known_status": "", "warning": "", "withdrawn": ""}
    row = {**unscored, **blank, "disease": disease, "disease_name": disease, "confidence": level}
    return pd.concat([table, pd.DataFrame([row])], ignore_index=True)


def made_up(real, diseases=(STRONG, WEAK)):
    """It takes its model and its provenance from a real ranking."""
    own = ((iri("Vigabatrin"), "Approved", 1), (iri("Sirolimus"), "Trial", 3))
    confidence = {
        STRONG: Confidence("strong", "It has causal genes.", (), (), "", 0.62, 50, 310, own),
        WEAK: Confidence("weak", "It has no known gene.", (), (), "Add its genes.", 0.14, 50, 95),
    }
    levels = {STRONG: ("strong", 0.6), WEAK: ("weak", 0.02)}
    groups = dict.fromkeys(GENES, "Genes & Molecular Sequences") | {PROCESS: "Physiology"}
    groups |= dict.fromkeys([STRONG, WEAK, "Kidney cancer"], "Disorders")
    groups |= {drug.name: "Chemicals & Drugs" for drug in DRUGS}
    reason = "a known treatment"
    left_out = [(1, "Vigabatrin", "Vigabatrin", d, d, 0.7, reason) for d in diseases]
    return replace(
        real,
        table=pd.concat([_table(d, *levels[d]) for d in diseases], ignore_index=True),
        iris={name: iri(name) for name in [*RANKED, *diseases]},
        evidence={pair: pieces for d in diseases for pair, pieces in _evidence(d).items()},
        concepts={iri(n): Concept(iri(n), n, n, group=group) for n, group in groups.items()},
        confidence={disease: confidence[disease] for disease in diseases},
        drugs={drug.iri: drug for drug in DRUGS},
        tallies=dict.fromkeys(diseases, Tally(len(RANKED) + 1, 1, {reason: 1})),
        left_out=pd.DataFrame(left_out, columns=LEFT_OUT_COLUMNS),
        options=Options(new_only=True),
        notes=(),
    )
