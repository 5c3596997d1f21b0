import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.errors import InputError
from kgsparql.evaluation.folds import given_folds, random_folds, rebalance
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.families import families

KEPT_APART = {
    "pair": [],
    "drug": ["drug"],
    "disease": ["disease"],
    "both": ["drug", "disease"],
    "family": ["disease", "family"],
}


def some_pairs(seed=0, size=200):
    random = np.random.default_rng(seed)
    cells = random.choice(30 * 24, size, replace=False)
    return pd.DataFrame(
        {
            "drug": [f"drug{cell // 24}" for cell in cells],
            "disease": [f"disease{cell % 24}" for cell in cells],
            "family": [f"family{cell % 24 // 3}" for cell in cells],
            "approved": random.random(size) < 0.7,
        }
    )


@given(st.sampled_from(list(KEPT_APART)), st.integers(2, 6), st.integers(0, 1000))
def test_nothing_that_a_split_holds_out_is_trained_on(split, count, seed):
    pairs = some_pairs(seed)
    folds = random_folds(pairs, split, folds=count, seed=seed)
    for fold in folds:
        assert not set(fold.train) & set(fold.test)
        for column in KEPT_APART[split]:
            assert not set(pairs[column][fold.train]) & set(pairs[column][fold.test])
    tested = sorted(np.concatenate([fold.test for fold in folds]))
    assert len(set(tested)) == len(tested)
    assert split == "both" or tested == list(range(len(pairs)))


def test_folds_of_pairs_are_stratified():
    pairs = some_pairs()
    tests = [pairs["approved"][f.test] for f in random_folds(pairs, "pair", folds=7, seed=0)]
    assert np.ptp([test.sum() for test in tests]) <= 1
    assert np.ptp([len(test) for test in tests]) <= 1


def test_folds_follow_the_seed_and_the_repeat_but_not_the_order_of_rows():
    def first(pairs, **options):
        return set(pairs.index[random_folds(pairs, "disease", folds=3, **options)[0].test])

    pairs = some_pairs()
    assert first(pairs, seed=1) == first(pairs[::-1], seed=1)
    assert first(pairs, seed=1) != first(pairs, seed=2)
    assert first(pairs, seed=1) != first(pairs, seed=1, repeat=1)


def test_fewer_groups_than_folds_is_refused():
    with pytest.raises(InputError, match="10 folds from 8 disease families"):
        random_folds(some_pairs(), "family", folds=10, seed=0)


def test_a_column_gives_the_folds():
    pairs = some_pairs().assign(fold=lambda p: p["disease"].str[-1])
    folds = given_folds(pairs, "disease")
    assert [set(pairs["fold"][fold.test]) for fold in folds] == [{str(n)} for n in range(10)]
    assert all(len(fold.train) + len(fold.test) == len(pairs) for fold in folds)


@pytest.mark.parametrize("split", ["drug", "both", "family"])
def test_a_column_that_leaks_across_the_split_is_refused(split):
    pairs = some_pairs().assign(fold=lambda p: p["disease"].str[-1])
    with pytest.raises(InputError, match=f"leak under `splits={split}`"):
        given_folds(pairs, split)


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"fold": "1"}, "one fold"), ({"fold": ["NA", "1"] * 100}, "empty for 100")],
)
def test_an_unusable_column_is_explained(columns, message):
    with pytest.raises(InputError, match=message):
        given_folds(some_pairs().assign(**columns), "pair")


@pytest.mark.parametrize(("share", "counts"), [(0.5, [20, 20]), (0.9, [9, 80])])
def test_rebalancing_keeps_all_of_the_scarcer_outcome(share, counts):
    approved = np.arange(100) < 80
    kept = rebalance(approved, share, seed=0)
    assert len(set(kept)) == len(kept)
    assert list(np.bincount(approved[kept])) == counts


def hierarchy(parents, names=()):
    return Neighbourhoods(pd.DataFrame(), {}, parents, names=dict(names))


def test_twins_by_name_stay_together_without_a_hierarchy():
    names = {f"d{n:02}": f"Disease {n}" for n in range(40)}
    names |= {"d00": "Asthma", "d01": "ASTHMA attack", "d02": "Chronic gout", "d03": "Chronic pain"}
    family = families([*names, "nameless"], hierarchy({}, names))
    assert family["d00"] == family["d01"]
    assert len(set(family.values())) == 40


def test_twins_stay_together_under_a_root_that_joins_nothing():
    diseases = [f"d{n:02}" for n in range(40)]
    parents = dict.fromkeys(diseases, ("root",))
    parents |= {"d01": ("d00",), "d02": ("between",), "between": ("d01",)}
    parents |= {"d10": ("kidney",), "d11": ("kidney",), "kidney": ("root",), "root": ("root",)}
    family = families(diseases, hierarchy(parents))
    assert family["d00"] == family["d01"] == family["d02"] != family["d10"] == family["d11"]
    assert len(set(family.values())) == 37


@given(st.lists(st.tuples(st.integers(0, 59), st.integers(0, 79)), max_size=200))
def test_no_hierarchy_makes_a_giant_family(links):
    parents = {}
    for child, parent in links:
        parents.setdefault(str(child), []).append(str(parent))
    diseases = [str(n) for n in range(60)]
    family = families(diseases, hierarchy(parents))
    assert set(family) == set(diseases)
    assert pd.Series(family).value_counts().max() <= 6
    assert family == families(diseases[::-1], hierarchy({c: p[::-1] for c, p in parents.items()}))
