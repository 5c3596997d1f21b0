"""A drug that is made for one gene, or for a scan, is no treatment for a disease's siblings."""

import numpy as np
import pandas as pd
import pytest

from kgsparql.methods.discovery import DiscoveryScorer
from kgsparql.methods.discovery.stems import is_for_imaging, mends_a_gene
from tests.graphs import EX
from tests.methods.made_up import DISEASES, DRUGS, PAIRS, gathered, scored

CAUSE = "<http://purl.obolibrary.org/obo/RO_0004003>"
GENES = {"a": "A", "twin": "A", "b": "B", "c": "C", "d": "D", "e": "E"}
NAMES = {
    "enzyme": "Aronidase alfa",
    "chaperone": "Astat",
    "cousin": "Bostat",
    "mucolytic": "Mucase",
    "steroid": "Solone",
    "tracer": "Storapir F-18",
}
STORAGE = "\n".join(
    [
        ":storage umls:hasSTY sty:T047 .",
        ":unsolved umls:hasSTY sty:T047 ; rdfs:subClassOf :storage .",
        ":chaperone biolink:increases_activity_of :A .",
        ":enzyme biolink:member_of :metabolic . :cousin biolink:member_of :metabolic .",
        *(f":{drug} umls:hasSTY sty:T121 ; rdfs:label '{name}' ." for drug, name in NAMES.items()),
        *(
            f":{form} umls:hasSTY sty:T047 ; rdfs:subClassOf :storage ; {CAUSE} :{gene} ."
            f" :{gene} umls:hasSTY sty:T028 ."
            for form, gene in GENES.items()
        ),
    ]
)
APPROVED = [
    *((drug, "a") for drug in ("enzyme", "chaperone", "mucolytic", "steroid", "tracer")),
    *(("mucolytic", f"disease0{n}") for n in range(4)),
    ("enzyme", "storage"),
    ("steroid", "c"),
]
OURS = [EX + drug for drug in NAMES]
FORMS = [EX + name for name in (*GENES, "storage", "unsolved")]


def fitted(subgraph, approved):
    rows = [(EX + drug, EX + disease, "Approved") for drug, disease in approved]
    pairs = pd.concat([PAIRS, pd.DataFrame(rows, columns=PAIRS.columns)], ignore_index=True)
    return DiscoveryScorer.from_state(DiscoveryScorer.fit(subgraph, pairs, seed=0).state())


@pytest.fixture(scope="module")
def subgraph():
    return gathered(STORAGE, [*DRUGS, *OURS], [*DISEASES, *FORMS])


@pytest.fixture(scope="module")
def scorer(subgraph):
    return fitted(subgraph, APPROVED)


def supported(scorer, subgraph, disease):
    found = scored(scorer, subgraph, [EX + disease], OURS).parts["precedent"][0]
    return {drug for drug, weight in zip(NAMES, found, strict=True) if weight > 0}


def test_a_sibling_with_another_gene_takes_only_the_general_drugs(scorer, subgraph):
    assert supported(scorer, subgraph, "b") == {"mucolytic", "steroid"}
    found = scored(scorer, subgraph, [EX + "b"], OURS)
    assert found.parts["basis"][0, :2].tolist() == ["made for another gene"] * 2
    assert found.score[0, :2].max() < found.score[0, 3:5].min()


@pytest.mark.parametrize("disease", ["twin", "unsolved", "storage"])
def test_a_disease_that_has_the_gene_or_may_have_it_takes_them_all(scorer, subgraph, disease):
    assert supported(scorer, subgraph, disease) == set(NAMES) - {"tracer"}


def test_such_a_drug_is_not_cited_for_one_like_it(scorer, subgraph):
    def cited(disease):
        found = scorer.prepare(subgraph, OURS).explain(subgraph, OURS, EX + disease, 20)
        return {piece.precedent.drug for pieces in found for piece in pieces if piece.precedent}

    assert EX + "enzyme" in cited("twin") - cited("b")


def test_a_diseases_own_pairs_do_not_lift_the_bar(subgraph):
    scorer = fitted(subgraph, [*APPROVED, ("enzyme", "b")])
    assert "enzyme" not in supported(scorer, subgraph, "b")


def test_an_approval_for_a_broad_term_alone_bars_none_of_its_subtypes(scorer, subgraph):
    assert "enzyme" in supported(scorer, subgraph, "a")


def test_a_drug_is_barred_whatever_else_is_asked(scorer, subgraph):
    asked = [EX + "b"]
    alone = scored(scorer, gathered(STORAGE, OURS[:1], asked), asked, OURS[:1])
    np.testing.assert_array_equal(alone.score, scored(scorer, subgraph, asked, OURS).score[:, :1])


def test_a_model_with_a_pair_outside_its_cases_is_refused(scorer):
    state = scorer.state()
    state["cases"]["tailored"]["drugs"] = state["cases"]["tailored"]["drugs"] + 1000
    with pytest.raises(ValueError, match="exceeds"):
        DiscoveryScorer.from_state(state)


@pytest.mark.parametrize(
    ("name", "mends", "images"),
    [
        ("Olipudase alfa", True, False),
        ("NUSINERSEN", True, False),
        ("Onasemnogene abeparvovec", True, False),
        ("Turoctocog alfa pegol", True, False),
        ("Alteplase", False, False),
        ("Urokinase", False, False),
        ("Alpha-1-proteinase inhibitor", False, False),
        ("Fludeoxyglucose (18F)", False, True),
        ("Technetium Tc 99m sestamibi", False, True),
        ("Gadobutrol", False, True),
        ("Iohexol", False, True),
        ("Iodide I-131", False, False),
        ("Iodoquinol", False, False),
        ("SOR-C13", False, False),
        ("", False, False),
    ],
)
def test_a_name_tells_the_kind_of_drug(name, mends, images):
    assert (mends_a_gene(name), is_for_imaging(name)) == (mends, images)
