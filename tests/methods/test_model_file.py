import hashlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import kgsparql
from kgsparql.errors import ModelError
from kgsparql.methods import classifiers
from kgsparql.methods.estimators import FittedClassifier
from kgsparql.methods.recipes import from_recipe, to_recipe

VALUES = np.random.default_rng(0).normal(size=(120, 4)).astype(np.float32)
LABELS = VALUES[:, 0] + VALUES[:, 1] ** 2 > 0.8


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    settings = kgsparql.Settings(classifier=RandomForestClassifier(5, random_state=0))
    model = kgsparql.train(kgsparql.open_example(), settings=settings)
    file = tmp_path_factory.mktemp("model") / "m.model"
    kgsparql.save_model(model, file)
    return model, file


def rewritten(file, target, change):
    """A copy with valid checksums, as someone who knows the format would make it."""
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])

    def put(reference, array):
        content = io.BytesIO()
        np.save(content, array)
        members[reference["$array"]] = content.getvalue()
        reference["sha256"] = hashlib.sha256(content.getvalue()).hexdigest()

    def get(reference):
        return np.load(io.BytesIO(members[reference["$array"]]))

    change(manifest, manifest["model"]["scorer"]["classifier"], get, put)
    manifest["sha256"] = hashlib.sha256(json.dumps(manifest["model"]).encode()).hexdigest()
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in {**members, "model.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return target


def scores(model):
    return kgsparql.rank(
        kgsparql.open_example(), "ADPKD", model, kgsparql.Options(evidence=0)
    ).table


@pytest.mark.parametrize(
    "kind", [RandomForestClassifier, ExtraTreesClassifier, HistGradientBoostingClassifier]
)
def test_the_fitted_copy_scores_like_scikit_learn(kind):
    fitted = FittedClassifier.fit(kind(random_state=0), VALUES, LABELS)
    assert fitted.state()["trees"] is not None
    rows = np.random.default_rng(1).normal(size=(5000, 4)).astype(np.float32)
    rows[::7, 0] = np.nan
    wanted = fitted.estimator.predict_proba(rows)[:, 1]
    copy = FittedClassifier.from_state(fitted.state())
    many = copy.probability(rows)
    assert many == pytest.approx(wanted)
    # Few rows take another way through the trees, which must agree exactly.
    assert all(np.array_equal(copy.probability(rows[:n]), many[:n]) for n in (1, 100))


@pytest.mark.parametrize("name", [name for name in classifiers.NAMES if name != "random-forest"])
def test_any_other_classifier_is_fitted_again_from_its_recipe(name):
    fitted = FittedClassifier.fit(classifiers.make(name, 0), VALUES, LABELS)
    state = fitted.state()
    state["recipe"] = json.loads(json.dumps(state["recipe"]))
    assert FittedClassifier.from_state(state).probability(VALUES) == pytest.approx(
        fitted.probability(VALUES)
    )


def test_a_model_comes_back_whole(saved):
    model, file = saved
    loaded = kgsparql.load_model(file)
    assert scores(loaded).equals(scores(model))
    assert loaded.training.reference_sha256 == model.training.reference_sha256
    assert {name.split(".")[1] for name in zipfile.ZipFile(file).namelist()} == {"json", "npy"}


def test_a_copy_that_no_longer_scores_right_is_replaced_by_a_refit(saved, tmp_path):
    def change(_, state, get, put):
        put(state["trees"]["value"], get(state["trees"]["value"]) / 2)

    loaded = kgsparql.load_model(rewritten(saved[1], tmp_path / "m", change))
    assert scores(loaded)["score"].dropna().tolist() == pytest.approx(
        scores(saved[0])["score"].dropna().tolist()
    )


@pytest.mark.parametrize(("field", "value"), [("right", 0), ("right", 10**6), ("feature_idx", 999)])
def test_a_tree_that_points_outside_itself_is_refused(saved, tmp_path, field, value):
    def change(_, state, get, put):
        put(state["trees"][field], np.full_like(get(state["trees"][field]), value))

    with pytest.raises(ModelError, match="points outside"):
        kgsparql.load_model(rewritten(saved[1], tmp_path / "m", change))


def test_a_pickled_array_is_refused(saved, tmp_path):
    def change(_, state, get, put):
        put(state["labels"], np.array([print], dtype=object))

    with pytest.raises(ModelError, match="damaged"):
        kgsparql.load_model(rewritten(saved[1], tmp_path / "m", change))


def test_a_later_format_asks_for_an_upgrade(saved, tmp_path):
    later = rewritten(saved[1], tmp_path / "m", lambda manifest, *_: manifest.update(version=99))
    with pytest.raises(ModelError, match="Upgrade"):
        kgsparql.load_model(later)


@pytest.mark.parametrize(
    ("module", "name", "parameters"),
    [
        ("os", "system", {}),
        ("sklearn.datasets", "fetch_openml", {}),
        ("sklearn.pipeline", "make_pipeline", {}),
        ("sklearn.pipeline", "Pipeline", {"steps": [], "memory": "pickles"}),
    ],
)
def test_a_recipe_builds_nothing_but_classifiers(module, name, parameters):
    with pytest.raises(ValueError, match="no classifier"):
        from_recipe({"module": module, "class": name, "parameters": parameters})


def test_a_classifier_that_holds_code_cannot_be_stored():
    with pytest.raises(ModelError, match="can't hold"):
        to_recipe(make_pipeline(FunctionTransformer(abs), RandomForestClassifier()))


@given(st.data())
def test_a_cut_or_changed_file_is_refused_or_unharmed(saved, tmp_path, data):
    content = bytearray(saved[1].read_bytes())
    position = data.draw(st.integers(0, len(content) - 1))
    content[position] ^= data.draw(st.integers(1, 255))
    (tmp_path / "m").write_bytes(content[:position] if data.draw(st.booleans()) else content)
    try:
        loaded = kgsparql.load_model(tmp_path / "m")
    except ModelError:
        return
    assert loaded.scorer.state()["classifier"]["canary"].tolist() == (
        saved[0].scorer.state()["classifier"]["canary"].tolist()
    )


def test_a_compression_bomb_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", b" " * (64 << 20))
    with pytest.raises(ModelError, match="would unpack"):
        kgsparql.load_model(tmp_path / "m")
