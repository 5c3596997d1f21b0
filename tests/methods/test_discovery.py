"""The default method, on a made-up graph."""

import pickle
from collections import defaultdict
from copy import deepcopy
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgsparql
from kgsparql.errors import InputError
from kgsparql.graph.needs import Ends
from kgsparql.methods.discovery import DiscoveryScorer, sampling
from kgsparql.methods.discovery.features import likeliest
from kgsparql.methods.discovery.neural import Examples, Perceptron
from kgsparql.methods.discovery.training import Lessons
from kgsparql.methods.matrices import Matrix
from kgsparql.methods.routes import Kind, Route
from tests.graphs import EX, graph_of
from tests.methods.made_up import (
    AREAS,
    DISEASES,
    DRUGS,
    ODD,
    PAIRS,
    TRIPLES,
    UNSEEN,
    gathered,
    scored,
)


@pytest.fixture(scope="module")
def subgraph():
    return gathered()


@pytest.fixture(scope="module")
def scorer(subgraph):
    return DiscoveryScorer.fit(subgraph, PAIRS, seed=0)


@pytest.fixture(scope="module")
def pool(scorer, subgraph):
    return scorer.prepare(subgraph, DRUGS)


@pytest.fixture(scope="module")
def whole(pool, subgraph):
    return pool.score(subgraph, DISEASES)


def areas_of_best(grid, count=3):
    return (np.argsort(-grid)[:, :count] // 6).tolist()


def test_an_unseen_disease_gets_the_drugs_of_its_relatives(pool, subgraph):
    assert areas_of_best(pool.score(subgraph, UNSEEN).score) == [[area] * 3 for area in AREAS]


@pytest.mark.parametrize("link", ["skos:altLabel 'renal pox'", "rdfs:subClassOf :kind"])
def test_a_synonym_or_a_parents_name_leads_to_a_namesake(link):
    more = f""":disease30 rdfs:label 'renal fever' . :kind rdfs:label 'renal disorder' .
               :bare rdfs:label 'kidney pox' ; {link} ."""
    named = gathered(more)
    found = scored(DiscoveryScorer.fit(named, PAIRS, seed=0), named, [EX + "bare"])
    assert areas_of_best(found.parts["precedent"]) == [[3, 3, 3]]


def test_a_disease_with_one_gene_gets_the_drugs_next_to_it(pool, subgraph):
    assert areas_of_best(pool.score(subgraph, ODD[:1]).score) == [[2, 2, 2]]


def test_a_disease_that_nothing_describes_is_weak_and_scores_low(pool, subgraph, whole):
    found = pool.score(subgraph, [EX + "bare"])
    (confidence,) = found.confidence
    assert confidence.level == "weak"
    assert {"genes", "a similar disease with known drugs"} <= set(confidence.missing)
    assert found.score.max() < whole.score.max(axis=1).min()
    assert set(found.parts["basis"][0]) == {"distant evidence only"}


def test_the_scores_add_up_to_about_the_number_of_pairs(whole):
    seen = [row for row, disease in enumerate(DISEASES) if disease not in UNSEEN]
    known = [column for column, drug in enumerate(DRUGS) if drug in set(PAIRS["drug"])]
    assert whole.score[np.ix_(seen, known)].sum() == pytest.approx(len(PAIRS), rel=0.25)


def test_the_member_for_a_disease_never_saw_its_pairs(subgraph):
    disease = DISEASES[0]
    changed = PAIRS.copy()
    changed.loc[changed["disease"] == disease, "drug"] = DRUGS[18:22]

    def member(pairs):
        lessons = Lessons(subgraph, pairs)
        fold = lessons.cases.folds[lessons.cases.known.diseases.get_loc(disease)]
        return lessons.member(fold, np.random.default_rng(0)).state()

    np.testing.assert_equal(member(changed), member(PAIRS))


def test_a_disease_is_never_its_own_precedent(pool, subgraph):
    pieces = [p for found in pool.explain(subgraph, DRUGS, DISEASES[0], 50) for p in found]
    cited = {piece.precedent.disease for piece in pieces if piece.precedent}
    assert DISEASES[1] in cited
    assert DISEASES[0] not in cited


@settings(max_examples=5)
@given(
    st.lists(st.sampled_from(range(30)), min_size=1, max_size=4, unique=True),
    st.lists(st.sampled_from(range(30)), min_size=1, max_size=3, unique=True),
)
def test_a_score_does_not_depend_on_what_else_is_asked(scorer, whole, columns, rows):
    drugs, diseases = [DRUGS[n] for n in columns], [DISEASES[n] for n in rows]
    few = scored(scorer, gathered(drugs=drugs, diseases=diseases), diseases, drugs)
    np.testing.assert_array_equal(few.score, whole.score[np.ix_(rows, columns)])
    assert list(few.confidence) == [whole.confidence[row] for row in rows]


@pytest.mark.parametrize("subtypes", [False, True])
@pytest.mark.parametrize(
    ("disease", "other", "more"),
    [
        ("umbrella", "form", ":form rdfs:subClassOf :group10 ."),
        ("disease00", "group00", ":disease01 biolink:condition_associated_with_gene :gene40 ."),
        (
            "orphan",
            "bare",
            ":sign rdfs:subClassOf :group10 ; biolink:phenotype_of :orphan . "
            ":bare biolink:has_phenotype :sign .",
        ),
    ],
    ids=["a subtype with another parent", "a narrow parent", "a shared symptom"],
)
def test_a_score_does_not_depend_on_a_relative_being_asked(pool, disease, other, more, subtypes):
    alone, beside = (
        pool.score(gathered(more, (), asked, subtypes=subtypes), [EX + disease]).score
        for asked in ([EX + disease], [EX + disease, EX + other])
    )
    np.testing.assert_array_equal(alone, beside)


@pytest.mark.parametrize(
    "predicate", ["biolink:treats", ":xq7", "biolink:has_side_effect", "biolink:contraindicated_in"]
)
def test_no_direct_edge_moves_a_score(scorer, whole, predicate):
    edges = " ".join(f"<{drug}> {predicate} <{disease}> ." for drug, disease, _ in PAIRS.values)
    np.testing.assert_array_equal(scored(scorer, gathered(edges)).score, whole.score)


def test_records_of_the_known_pairs_move_no_score(whole, caplog):
    record = "<{0}> :listed :record{2} . :record{2} :about <{1}> ."
    leaky = gathered(" ".join(record.format(*pair[:2], n) for n, pair in enumerate(PAIRS.values)))
    state = DiscoveryScorer.fit(leaky, PAIRS, seed=0).state()
    found = scored(DiscoveryScorer.from_state(state), leaky)
    assert "'listed' leads to records" in caplog.text
    np.testing.assert_allclose(found.score, whole.score, atol=1e-6)


def test_drugs_are_not_compared_by_their_interactions(scorer, whole):
    edges = " ".join(f"<{drug}> biolink:interacts_with :other, :drug40 ." for drug in DRUGS[:12])
    found = scored(scorer, gathered(edges + " :other umls:hasSTY sty:T121 ."))
    np.testing.assert_array_equal(found.score, whole.score)


def test_a_side_effect_on_a_relative_warns_but_not_for_a_treatment(scorer):
    edges = (
        ":drug30 biolink:has_side_effect :group00 . :drug00 biolink:has_side_effect :disease00 ."
    )
    (warnings,) = scored(scorer, gathered(edges), DISEASES[:1]).warnings
    assert {drug: text for drug, text in zip(DRUGS, warnings, strict=True) if text} == {
        EX + "drug30": "the graph lists K00 as a side effect"
    }


def test_the_opposite_of_a_treatment_is_warned_of_and_ranks_below_its_twin(scorer):
    edges = """:for biolink:decreases_activity_of :gene00, :gene01 .
               :against biolink:increases_activity_of :gene00, :gene01 ."""
    drugs = [EX + "for", EX + "against"]
    found = scored(scorer, gathered(edges, drugs), DISEASES[:1], drugs)
    assert found.warnings[0, 0] == ""
    assert found.warnings[0, 1].startswith("it activates G0")
    assert found.score[0, 0] > found.score[0, 1]


def test_acting_on_a_causal_gene_is_warned_of_except_in_a_cancer(scorer):
    edges = """:mild umls:hasSTY sty:T047 . :mild1 rdfs:subClassOf :mild ; :has_causal_gene :far .
               :tumour :has_causal_gene :far ; umls:hasSTY sty:T191 .
               :down biolink:decreases_activity_of :far .
               :up biolink:increases_activity_of :far ."""
    drugs, diseases = [EX + "down", EX + "up"], [EX + "mild", EX + "tumour"]
    warnings = scored(scorer, gathered(edges, drugs, diseases), diseases, drugs).warnings
    assert (warnings != "").tolist() == [[True, True], [False, False]]
    assert "may harm" in warnings[0, 0] and "may no longer respond" in warnings[0, 1]


@pytest.mark.parametrize(
    "edges",
    [
        ":new :has_causal_gene :gene00, :gene01 .",
        " ".join(f"<{drug}> biolink:has_side_effect :new ." for drug in DRUGS[:6]),
    ],
    ids=["inhibitors of a causal gene", "drugs that cause it"],
)
def test_a_list_led_by_drugs_with_a_warning_is_weak(edges):
    def confidence(more):
        new = """:new umls:hasSTY sty:T047 ; rdfs:subClassOf :group00 ;
                   :associated_with :gene00, :gene01 ."""
        subgraph = gathered(new + more, diseases=[*DISEASES, EX + "new"])
        scorer = DiscoveryScorer.fit(subgraph, PAIRS, seed=0)
        return scored(scorer, subgraph, [EX + "new"], DRUGS[-2:]).confidence[0]

    assert confidence("").level != "weak"
    warned = confidence(edges)
    assert warned.level == "weak" and "have a warning" in warned.reason


def test_drugs_next_to_a_gene_do_not_crowd_out_a_precedent_from_the_list_that_is_judged():
    def route(weights):
        return Route(Kind.PATH, np.ones((1, 1)), Matrix([[1.0]]), Matrix(np.c_[weights]))

    found = defaultdict(lambda: route(np.zeros(200)))
    found["nearby"], found["same gene"] = route(0.05 * np.eye(200)[7]), route(1 - np.eye(200)[7])
    assert 7 in likeliest(found)


def test_an_organ_at_the_root_of_a_disease_is_not_its_gene(scorer):
    basis = ":bare <http://purl.obolibrary.org/obo/RO_0004020> :gut . :gut umls:hasSTY sty:T023 ."
    assert "genes" in scored(scorer, gathered(basis), [EX + "bare"]).confidence[0].missing


def test_a_list_that_misses_the_approved_drugs_is_weak(subgraph, whole):
    strange = PAIRS.copy()
    is_own = strange["disease"] == DISEASES[0]
    strange.loc[is_own, "status"] = "Trial"
    last = DRUGS[np.where(np.isin(DRUGS, PAIRS["drug"]), whole.score[0], 1).argmin()]
    strange.loc[len(strange)] = last, DISEASES[0], "Approved"
    found = scored(DiscoveryScorer.fit(subgraph, strange, seed=0), subgraph, DISEASES[:1])
    assert whole.confidence[0].level != "weak"
    assert found.confidence[0].level == "weak" and "approved" in found.confidence[0].reason


def test_a_path_runs_from_the_target_to_the_disease_with_an_edge_for_each_step(pool, subgraph):
    drug, disease = EX + "drug30", EX + "umbrella"
    ((path,),) = pool.explain(subgraph, [drug], disease, 1)
    assert path.via == tuple(EX + name for name in ("gene30", "process", "far", "form"))
    assert path.action == "inhibits"
    assert path.fall > 0
    steps = [{edge.subject, edge.object} for edge in path.edges]
    assert steps == list(map(set, pairwise([drug, *path.via, disease])))
    assert {edge.sources for edge in path.edges} == {(EX + "source",)}


def test_the_best_path_is_shown_however_little_it_counts():
    ranker = kgsparql.Ranker(kgsparql.open_example())
    (ample,), ((only,),) = (
        ranker.explain("levodopa", "Parkinson disease", evidence=n).evidence.values()
        for n in (9, 1)
    )
    assert ample[0].precedent
    assert only.precedent is None
    assert only.fall < ample[0].fall


def test_a_fall_is_what_the_score_loses_without_the_piece(scorer, pool, subgraph):
    drug, disease = EX + "drug40", EX + "remote"
    ((path,),) = pool.explain(subgraph, [drug], disease, 1)
    blocked = gathered(blocked=frozenset([EX + "middle"]))
    before, after = (scored(scorer, s, [disease], [drug]) for s in (subgraph, blocked))
    assert after.parts["mechanism"][0, 0] == 0
    assert path.fall == pytest.approx(before.score[0, 0] - after.score[0, 0], abs=1e-8)


def test_a_list_of_genes_scores_the_same_under_any_name(pool, subgraph):
    genes, nothing = [EX + "gene10", EX + "gene11"], subgraph.around([])
    one, other = (pool.score(nothing.with_genes(n, genes, ""), [n]) for n in ("urn:a", "urn:b"))
    np.testing.assert_array_equal(one.score, other.score)
    assert areas_of_best(one.score) == [[1, 1, 1]]


def test_it_works_on_a_graph_with_no_types_and_one_predicate():
    triples = [f"<{d}> :p :class{d[-2]} ." for d in DRUGS]
    triples += [f"<{d}> :p :organ{d[-2]} ." for d in DISEASES]
    flat = graph_of(" ".join(triples)).gather(Ends(DRUGS, DISEASES), DiscoveryScorer.needs)
    scorer = DiscoveryScorer.fit(flat, PAIRS[PAIRS["status"] != "Terminated"], seed=0)
    found = scored(scorer, flat, UNSEEN)
    assert areas_of_best(found.score) == [[area] * 3 for area in AREAS]
    assert "outcome" not in found.parts
    assert "a network of genes" in found.confidence[0].missing


def test_too_few_diseases_are_always_weak(subgraph):
    few = PAIRS[PAIRS["disease"].isin([DISEASES[0], DISEASES[6]])]
    found = scored(DiscoveryScorer.fit(subgraph, few, seed=0), subgraph)
    assert {(c.level, c.hit_rate) for c in found.confidence} == {("weak", None)}
    assert np.isfinite(found.score).all()


def test_a_reference_set_with_nothing_untried_is_refused(subgraph):
    with pytest.raises(InputError, match="nothing to learn"):
        DiscoveryScorer.fit(subgraph, PAIRS[PAIRS["disease"] == DISEASES[0]], seed=0)


def test_a_drug_with_no_target_that_is_in_every_trial_is_a_placebo():
    trials = Matrix(np.tile([1.0, 1.0, 0.0], (40, 1)))
    dropped = sampling.placebos(trials, Matrix([[0.0], [1.0], [1.0]]), trials)
    assert dropped.sum(axis=0).tolist() == [40, 0, 0]
    assert not sampling.placebos(trials, Matrix((3, 1)), trials).nnz


def test_a_model_file_and_a_worker_give_the_same_scores(pool, subgraph, whole, tmp_path):
    graph = graph_of(f":source {{ {TRIPLES} }}")
    kgsparql.save_model(kgsparql.train(graph, PAIRS), tmp_path / "model")
    loaded = kgsparql.load_model(tmp_path / "model").scorer
    np.testing.assert_array_equal(scored(loaded, subgraph).score, whole.score)
    sent = pickle.loads(pickle.dumps(pool))
    np.testing.assert_array_equal(sent.score(subgraph, DISEASES).score, whole.score)


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state["members"].pop(),
        lambda state: state["members"][1]["tried"].update(linear=np.zeros(3)),
        lambda state: state["members"][2]["outcome"].update(weights=np.zeros(3)),
        lambda state: state["cases"].update(folds=state["cases"]["folds"] + 5),
        lambda state: state["cases"]["similar_diseases"][0]["columns"].__imul__(1000),
        lambda state: state["calibration"].update(cuts=np.array([np.nan, 1])),
    ],
)
def test_a_damaged_state_is_refused(scorer, damage):
    state = deepcopy(scorer.state())
    damage(state)
    with pytest.raises(ValueError):
        DiscoveryScorer.from_state(state)


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_network_keeps_its_directions_whatever_the_examples_say(seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(200, 3)).astype(np.float32)
    contrary = Examples(rows, rows @ [-1, 1, 1] > 0, np.ones(200), np.arange(200))
    model = Perceptron.fit([contrary], np.array([1.0, -1.0, 0.0]), np.zeros(3), random)
    up, down, free = (model.log_odds(rows + step) - model.log_odds(rows) for step in np.eye(3))
    assert up.min() >= -1e-12
    assert down.max() <= 1e-12
    assert free.mean() > 0
