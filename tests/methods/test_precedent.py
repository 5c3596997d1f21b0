"""`precedent`, on made-up graphs in which a drug is approved for its own area's diseases."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgsparql.errors import InputError
from kgsparql.graph.neighbourhoods import EDGE_COLUMNS, Neighbourhoods, Role
from kgsparql.methods.matrices import Matrix, largest, ordered
from kgsparql.methods.precedent import PrecedentScorer

AREAS = range(5)
DRUGS = [f"drug{area}{n}" for area in AREAS for n in range(6)]
DISEASES = [f"disease{area}{n}" for area in AREAS for n in range(6)]
UNSEEN = [f"disease{area}5" for area in AREAS]
ROLES = {
    "treats": Role.TREATMENT,
    "failed": Role.TRIAL,
    "lacks": Role.NEGATED,
    "causes": Role.SIDE_EFFECT,
    "is a": Role.HIERARCHY,
}


def made_up():
    random = np.random.default_rng(0)
    triples, pairs = [], []
    for drug in DRUGS:
        triples += [(drug, "binds", f"gene{n}") for n in random.choice(40, 3, replace=False)]
        triples.append((drug, "member of", f"class{drug[4]}"))
    for disease in DISEASES:
        area = int(disease[7])
        triples += [(disease, "has", f"gene{n}") for n in random.choice(40, 4, replace=False)]
        triples.append((disease, "is a", f"area{area}"))
        if disease not in UNSEEN:
            pairs += [(f"drug{area}{n}", disease, True) for n in random.choice(5, 3, replace=False)]
            pairs.append((f"drug{(area + 1) % 5}{random.integers(5)}", disease, False))
    triples += [(f"area{area}", "is a", "any disease") for area in AREAS]
    return triples, pd.DataFrame(pairs, columns=["drug", "disease", "approved"])


TRIPLES, PAIRS = made_up()


def subgraph_of(triples, only=None, seed=None):
    rows = [(s, p, o, True, "source") for s, p, o in triples]
    rows += [(o, p, s, False, "source") for s, p, o in triples]
    edges = pd.DataFrame([r for r in rows if only is None or r[0] in only], columns=EDGE_COLUMNS)
    if seed is not None:
        edges = edges.sample(frac=1, random_state=seed)
    for column in edges.columns.drop("outgoing"):
        edges[column] = pd.Categorical(edges[column], edges[column].unique())
    parents = {s: (o,) for s, p, o in triples if p == "is a"}
    return Neighbourhoods(edges, {}, parents, ROLES)


SUBGRAPH = subgraph_of(TRIPLES)


def grid(scorer, subgraph=SUBGRAPH):
    return scorer.score(subgraph, DRUGS, DISEASES).score


def one(scorer, subgraph, drug, disease):
    return scorer.score(subgraph, [drug], [disease]).score[0, 0]


def without_outcomes(scorer, disease, drug=None):
    """The same trees and weights, with some outcomes struck from the reference set."""
    cases = scorer.cases
    kept = ~np.outer(cases.diseases == disease, (cases.drugs == drug) | (drug is None))
    left = {name: ordered(getattr(cases, name) * kept) for name in ("approved", "terminated")}
    return replace(scorer, cases=replace(cases, **left))


def share_of_own_area(scorer, subgraph):
    """Among each unseen disease's best three drugs. Chance is one in five."""
    best = np.argsort(-scorer.score(subgraph, DRUGS, UNSEEN).score)[:, :3]
    return np.mean(best // 6 == np.array(AREAS)[:, None])


@pytest.fixture(scope="module")
def scorer():
    return PrecedentScorer.fit(SUBGRAPH, PAIRS, seed=0)


@pytest.fixture(scope="module")
def whole(scorer):
    return grid(scorer)


def test_an_unseen_disease_gets_the_drugs_of_its_relatives(scorer):
    assert share_of_own_area(scorer, SUBGRAPH) == 1


def test_an_unseen_drug_draws_on_its_class(scorer):
    unseen = [f"drug{area}5" for area in AREAS]
    assert scorer.score(SUBGRAPH, unseen, UNSEEN).score.argmax(axis=1).tolist() == list(AREAS)


def test_approvals_alone_on_a_graph_of_one_predicate():
    flat = subgraph_of([(s, "related", o) for s, _, o in TRIPLES])
    scorer = PrecedentScorer.fit(flat, PAIRS[PAIRS["approved"]], seed=0)
    assert share_of_own_area(scorer, flat) > 0.5
    assert "outcome" not in scorer.score(flat, DRUGS, UNSEEN).parts


def test_two_pairs_are_enough_to_rank_by():
    pairs = PAIRS[PAIRS["approved"]].iloc[[0, -1]]
    scores = PrecedentScorer.fit(SUBGRAPH, pairs, seed=0).score(SUBGRAPH, DRUGS, UNSEEN[:1]).score
    assert DRUGS[np.nanargmax(scores)][4] == "0"


@pytest.mark.parametrize("pairs", [PAIRS[~PAIRS["approved"]], PAIRS[:1], PAIRS.assign(drug="bare")])
def test_a_reference_set_without_contrast_is_refused(pairs):
    with pytest.raises(InputError, match="nothing to learn"):
        PrecedentScorer.fit(SUBGRAPH, pairs, seed=0)


def test_answers_in_the_graph_and_the_order_of_rows_change_nothing(scorer):
    leaks = [(d, "treats" if ok else "failed", s) for d, s, ok in PAIRS.itertuples(index=False)]
    leaks += [("drug00", "treats", "another disease"), ("drug01", "lacks", "gene0")]
    leaky = subgraph_of(TRIPLES + leaks, seed=1)
    again = PrecedentScorer.fit(leaky, PAIRS.sample(frac=1, random_state=1), seed=0)
    np.testing.assert_array_equal(grid(again, leaky), grid(scorer))
    assert again.explain(leaky, DRUGS, "disease00", 5) == scorer.explain(
        SUBGRAPH, DRUGS, "disease00", 5
    )


def test_a_disease_never_draws_on_its_own_outcomes(scorer):
    struck, whole = grid(without_outcomes(scorer, DISEASES[0])), grid(scorer)
    np.testing.assert_array_equal(struck[0], whole[0])
    assert (struck[1] != whole[1]).any()


@settings(max_examples=8)
@given(
    st.lists(st.sampled_from(DRUGS), min_size=1, max_size=4),
    st.lists(st.sampled_from(DISEASES), min_size=1, max_size=3),
    st.integers(0, 99),
)
def test_a_score_is_the_same_whatever_else_is_asked_or_fetched(
    scorer, whole, drugs, diseases, seed
):
    few = subgraph_of(TRIPLES, only={*drugs, *diseases}, seed=seed)
    at = np.ix_([DISEASES.index(d) for d in diseases], [DRUGS.index(d) for d in drugs])
    fresh = replace(scorer, cases=replace(scorer.cases))
    np.testing.assert_array_equal(fresh.score(few, drugs, diseases).score, whole[at])
    np.testing.assert_array_equal(scorer.score(few, drugs, diseases).score, whole[at])


def test_a_drug_is_compared_anew_when_its_edges_change(scorer):
    moved = subgraph_of(
        [(s, p, "class1" if (s, o) == ("drug05", "class0") else o) for s, p, o in TRIPLES]
    )
    assert scorer.score(SUBGRAPH, ["drug05"], UNSEEN).score.argmax() == 0
    assert scorer.score(moved, ["drug05"], UNSEEN).score.argmax() == 1


def test_nothing_asked_gives_empty_scores(scorer):
    assert scorer.score(SUBGRAPH, [], UNSEEN).score.shape == (5, 0)
    assert scorer.score(SUBGRAPH, DRUGS, []).score.shape == (0, 30)


@pytest.mark.parametrize(
    ("extra", "via"),
    [
        ([("new drug", "binds", "new gene"), ("disease05", "has", "new gene")], ("new gene",)),
        ([("new drug", "affects", "disease05")], ()),
    ],
)
def test_one_new_path_is_the_whole_of_a_new_drugs_score(scorer, extra, via):
    subgraph = subgraph_of(TRIPLES + extra)
    [[piece]] = scorer.explain(subgraph, ["new drug"], "disease05", 5)
    assert (piece.via, piece.fall) == (via, one(scorer, subgraph, "new drug", "disease05"))
    assert [(edge.subject, edge.predicate, edge.object) for edge in piece.edges] == extra
    assert piece.edges[0].sources == ("source",)


@pytest.mark.parametrize(
    ("drug", "disease", "predicate"),
    [
        ("absent drug", "disease05", "binds"),
        ("drug00", "absent disease", "binds"),
        ("disease05", "disease05", "binds"),
        *(("new drug", "disease05", predicate) for predicate in ("treats", "causes", "lacks")),
    ],
)
def test_no_evidence_gives_no_score(scorer, drug, disease, predicate):
    subgraph = subgraph_of([*TRIPLES, ("new drug", predicate, "disease05")])
    assert np.isnan(one(scorer, subgraph, drug, disease))
    assert scorer.explain(subgraph, [drug], disease, 5) == [[]]


def test_a_score_that_rests_on_history_says_so(scorer):
    subgraph = subgraph_of([*TRIPLES, ("lone disease", "has", "lone gene")])
    parts = scorer.score(subgraph, ["drug00"], ["lone disease", "disease05"]).parts
    assert parts["history_share"][0, 0] == 1
    assert parts["thin_evidence"].ravel().tolist() == [True, False]
    assert set(parts) | {"score"} == set(scorer.meanings)


def test_a_drug_that_little_ties_to_the_disease_is_flagged(scorer):
    parts = scorer.score(SUBGRAPH, DRUGS, UNSEEN).parts
    graph_based = parts["history_share"] < 0.5
    thin, relevance = (parts[name][graph_based] for name in ("thin_evidence", "relevance"))
    assert relevance[thin].max() < 0.2 <= relevance[~thin].min()


def test_a_disease_outside_the_hierarchy_finds_its_kin_by_name():
    kinds = ["Addison's", "Baker's", "Caplan's", "Dent's", "Evans's"]
    names = {disease: f"{kinds[int(disease[7])]} disease {disease}" for disease in DISEASES}
    names |= {"stray": "Late-onset CAPLAN disease", "other": "Cushing's disease"}
    strays = [(disease, "has", "lone gene") for disease in ("stray", "other")]
    subgraph = replace(subgraph_of(TRIPLES + strays), names=names)
    scorer = PrecedentScorer.from_state(PrecedentScorer.fit(subgraph, PAIRS, seed=0).state())
    scores = scorer.score(subgraph, DRUGS, ["stray", "other"])
    best = np.nanargmax(scores.score[0])
    assert DRUGS[best][4] == "2"
    assert scores.parts["relevance"][0, best] > np.nanmax(scores.parts["relevance"][1])
    [[piece]] = scorer.explain(subgraph, [DRUGS[best]], "stray", 1)
    assert (piece.precedent.disease[7], piece.precedent.words) == ("2", ("caplan",))
    alone = replace(subgraph.around(["stray", DRUGS[best]]), names={"stray": names["stray"]})
    assert one(scorer, alone, DRUGS[best], "stray") == scores.score[0, best]

    # Where the hierarchy places both, a shared word is a false friend.
    misnamed = replace(subgraph, names=names | {"disease05": names["stray"]})
    np.testing.assert_array_equal(grid(scorer, misnamed), grid(scorer, subgraph))
    found = scorer.explain(misnamed, DRUGS, "disease05", 50)
    assert not any(p.precedent.words for pieces in found for p in pieces if p.precedent)


def test_a_similar_drugs_stopped_trial_never_counts_in_favour(scorer):
    found = scorer.explain(SUBGRAPH, DRUGS, "disease05", 50)
    falls = [
        piece.fall
        for drug, pieces in zip(DRUGS, found, strict=True)
        for piece in pieces
        if piece.precedent and piece.precedent.drug != drug and not piece.precedent.approved
    ]
    assert max(falls) < 0


def test_a_blocked_concept_carries_nothing(scorer):
    blocked = {"gene3", "class0", "area0"}
    subgraph = replace(SUBGRAPH, blocked=frozenset(blocked))
    cut = subgraph_of([(s, p, o) for s, p, o in TRIPLES if o not in blocked])
    cut = replace(cut, parents=cut.parents | dict.fromkeys(DISEASES[:6], ("any disease",)))
    np.testing.assert_array_equal(grid(scorer, subgraph), grid(scorer, cut))
    found = scorer.explain(subgraph, DRUGS, "disease05", 50)
    assert blocked.isdisjoint(concept for pieces in found for p in pieces for concept in p.via)


def test_a_precedents_fall_is_what_striking_it_out_costs(scorer):
    [pieces] = scorer.explain(SUBGRAPH, ["drug00"], "disease05", 50)
    assert [p.fall for p in pieces] == sorted((p.fall for p in pieces), reverse=True)
    assert (pieces[0].precedent.approved, "area0" in pieces[0].via) == (True, True)
    whole = one(scorer, SUBGRAPH, "drug00", "disease05")
    precedents = [piece for piece in pieces if piece.precedent]
    assert len({piece.precedent.drug for piece in precedents}) > 1
    for piece in precedents[:8] + precedents[-3:]:
        struck = without_outcomes(scorer, piece.precedent.disease, piece.precedent.drug)
        assert whole - one(struck, SUBGRAPH, "drug00", "disease05") == pytest.approx(piece.fall)


def test_the_state_gives_the_same_scores(scorer):
    np.testing.assert_array_equal(grid(PrecedentScorer.from_state(scorer.state())), grid(scorer))


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state["members"].clear(),
        lambda state: state["members"][0].update(outcome=None),
        lambda state: state["members"][0]["emphasis"].update(weights=[1]),
        lambda state: state["members"][0]["emphasis"].update(bias="nan"),
        lambda state: state["cases"]["drugs"].pop(),
        lambda state: state["cases"]["drug_views"].pop(),
        lambda state: state["cases"]["disease_predicates"].pop(),
        lambda state: state["cases"]["concepts"].append("gene0"),
        lambda state: state["cases"]["approved"]["columns"].fill(10**6),
        lambda state: state["cases"]["approved"]["columns"].fill(-1),
        lambda state: state["cases"]["approved"]["starts"].fill(0),
        lambda state: state["cases"]["degrees"].fill(np.nan),
        lambda state: state["cases"]["sizes"].fill(0),
    ],
)
def test_a_damaged_state_is_refused(scorer, damage):
    state = deepcopy(scorer.state())
    damage(state)
    with pytest.raises(ValueError):
        PrecedentScorer.from_state(state)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(1, 5))
def test_largest_keeps_the_first_of_equals(values, limit):
    kept = sorted(range(len(values)), key=lambda at: -values[at])[:limit]
    expected = [value * (at in kept) for at, value in enumerate(values)]
    assert largest(Matrix([values], dtype=float), limit).toarray()[0].tolist() == expected
