"""A condition and its opposite are close relatives, and neither may take the other's drugs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.methods.discovery import DiscoveryScorer
from kgsparql.methods.discovery.opposites import in_name
from tests.graphs import EX
from tests.methods.made_up import DISEASES, DRUGS, PAIRS, gathered, scored

GLAND = """
    :gland umls:hasSTY sty:T047 ; rdfs:label 'gland disorder' .
    :high umls:hasSTY sty:T047 ; rdfs:label 'hyperglandism' ; rdfs:subClassOf :gland .
    :low umls:hasSTY sty:T047 ; rdfs:label 'hypoglandism' ; rdfs:subClassOf :gland .
    :storm umls:hasSTY sty:T047 ; rdfs:label 'storm' ; rdfs:subClassOf :high .
    :new umls:hasSTY sty:T047 ; rdfs:label 'Nemo disease' ; rdfs:subClassOf :high .
    :swelling umls:hasSTY sty:T047 ; rdfs:label 'swelling' ; rdfs:subClassOf :gland .
    :hormone umls:hasSTY sty:T121 ; biolink:increases_activity_of :receptor .
    :analogue umls:hasSTY sty:T121 ; biolink:increases_activity_of :receptor .
    :antagonist umls:hasSTY sty:T121 ; biolink:decreases_activity_of :receptor .
    :blocker umls:hasSTY sty:T121 ; biolink:decreases_activity_of :enzyme .
    :steroid umls:hasSTY sty:T121 ; biolink:member_of :steroids .
    :receptor umls:hasSTY sty:T028 . :enzyme umls:hasSTY sty:T028 .
"""
APPROVED = {
    "low": ("hormone", "steroid"),
    "swelling": ("hormone",),
    "high": ("blocker",),
    "storm": ("blocker", "steroid"),
}
OURS = [EX + name for name in ("hormone", "analogue", "blocker", "steroid")]
NEW = EX + "new"


@pytest.fixture(scope="module")
def subgraph():
    return gathered(GLAND, [*DRUGS, *OURS], [*DISEASES, NEW, *(EX + name for name in APPROVED)])


@pytest.fixture(scope="module")
def scorer(subgraph):
    rows = [(EX + drug, EX + name, "Approved") for name in APPROVED for drug in APPROVED[name]]
    pairs = pd.concat([PAIRS, pd.DataFrame(rows, columns=PAIRS.columns)], ignore_index=True)
    return DiscoveryScorer.from_state(DiscoveryScorer.fit(subgraph, pairs, seed=0).state())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Hyperkalaemia", "hypokalemic periodic paralysis"),
        ("hypertensive crisis", "orthostatic hypotension"),
        ("ventricular tachycardia", "Bradycardia"),
        ("essential thrombocythemia", "immune thrombocytopenic purpura"),
        ("iron overload", "iron deficiency anemia"),
        ("hyperandrogenism", "androgen deficiency"),
    ],
)
def test_opposite_names_share_a_stem(one, other):
    ((stem, sign),) = in_name(one).items()
    assert (sign, in_name(other)) == (1, {stem: -1})


@pytest.mark.parametrize(
    "name",
    ["hypothalamic neoplasm", "adrenal hyperplasia", "arginase deficiency", "hypersensitivity", ""],
)
def test_some_prefixes_tell_of_no_imbalance(name):
    assert in_name(name) == {}


@given(st.text("abcdeikmnos", min_size=3, max_size=12))
def test_swapping_the_prefix_swaps_the_sign(word):
    assert in_name("hyper" + word) == {s: -sign for s, sign in in_name("hypo" + word).items()}


def test_the_drugs_of_the_opposite_condition_get_no_support(scorer, subgraph):
    found = scored(scorer, subgraph, [NEW], OURS)
    assert found.parts["precedent"][0, :2].tolist() == [0, 0]
    assert found.score[0, :2].max() < found.score[0, 2:].min()
    assert found.parts["basis"][0, 0] == "used for an opposite condition"
    assert found.warnings[0].tolist() == [
        "it is approved for hypoglandism, an opposite condition",
        "drugs like it are approved for hypoglandism, an opposite condition",
        "",
        "",
    ]


def test_a_drug_that_blocks_what_they_activate_is_not_like_them(scorer):
    drugs = [EX + "antagonist"]
    assert scored(scorer, gathered(GLAND, drugs, [NEW]), [NEW], drugs).warnings[0, 0] == ""


def test_a_synonym_tells_of_an_imbalance_too(scorer):
    more = ":other umls:hasSTY sty:T047 ; rdfs:subClassOf :gland ; skos:altLabel 'gland excess' ."
    subgraph = gathered(GLAND + more, OURS, [EX + "other"])
    assert "hypoglandism" in scored(scorer, subgraph, [EX + "other"], OURS).warnings[0, 0]


def test_a_relative_with_no_imbalance_keeps_the_drugs_of_both(scorer, subgraph):
    found = scored(scorer, subgraph, [EX + "swelling"], OURS)
    assert (found.parts["precedent"] > 0).all()
    assert set(found.warnings[0]) == {""}


def test_an_opposite_condition_is_never_cited(scorer, subgraph):
    pieces = scorer.prepare(subgraph, OURS).explain(subgraph, OURS, NEW, 20)
    cited = [{piece.precedent.disease for piece in found if piece.precedent} for found in pieces]
    assert cited[:2] == [set(), set()]
    assert EX + "storm" in cited[3] and EX + "low" not in cited[3]


def test_a_drug_is_opposed_whatever_else_is_asked(scorer, subgraph):
    alone = scored(scorer, gathered(GLAND, OURS[1:2], [NEW]), [NEW], OURS[1:2])
    np.testing.assert_array_equal(alone.score, scored(scorer, subgraph, [NEW], OURS).score[:, 1:2])
