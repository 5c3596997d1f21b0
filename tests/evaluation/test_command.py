from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

import kgsparql
from kgsparql.output import plots
from tests.support import cli

QUICK = ("--classifier", "naive-bayes", "--folds", 2, "--jobs", 1)


@pytest.mark.slow
def test_the_forest_goes_to_the_terminal_a_table_and_pictures(features_file, tmp_path):
    outputs = [word for name in ("e.csv", "e.svg") for word in ("-o", tmp_path / name)]
    options = ("--split", "pair", "--folds", 2, "--jobs", 1, "--plots", tmp_path / "plots")
    result = cli("evaluate", "--features", features_file, *options, *outputs)

    table = pd.read_csv(tmp_path / "e.csv").set_index(["split", "model", "metric"])
    figure = table.loc["pair", "random-forest", "auroc"]
    assert f"{figure['mean']:.3f} ±{figure['sd']:.3f}" in result.stdout
    assert "On random pairs, random-forest beats every baseline" in result.stdout
    words = set(ElementTree.parse(tmp_path / "e.svg").getroot().itertext())
    assert {f"random-forest {figure['mean']:.3f}", "Gene or Genome"} <= words
    for name in ("roc-pair", "auroc-pair", "calibration-pair", "importance"):
        assert (tmp_path / "plots" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (tmp_path / "plots" / f"{name}.svg").exists()


def test_a_graphs_own_class_names_stay_text_in_a_plot(features_file):
    design = kgsparql.Design(classifiers=["naive-bayes"], folds=2, jobs=1)
    name = "$\\nope{$ <script>"
    importance = pd.DataFrame({"feature": [name], "mean": [1.0], "sd": [0.0]})
    found = replace(kgsparql.evaluate_features(features_file, design), importance=importance)
    picture = plots.svg(plots.figures(found)["The forest's most important features"])
    assert name in ElementTree.fromstring(picture).itertext()


def test_there_may_be_more_curves_than_colours(features_file):
    design = kgsparql.Design(classifiers=["naive-bayes"], folds=2, shuffled=False, jobs=1)
    found = kgsparql.evaluate_features(features_file, design)

    def copied(rows):
        own = rows.query("model == 'naive-bayes'")
        return pd.concat(own.assign(model=f"model {number}") for number in range(8))

    table = copied(found.table.query("metric == 'auroc'"))
    figures = plots.figures(replace(found, table=table, predictions=copied(found.predictions)))
    assert len(figures["ROC curves on unseen diseases"].axes[0].lines) == 8


def test_unseen_diseases_are_the_default(graph_file, reference_file):
    result = cli("evaluate", "--graph", graph_file, "--reference", reference_file, *QUICK)
    assert result.stdout.count("== ") == 1
    assert "== Unseen diseases ==" in result.stdout
    assert "recall@50" in result.stdout


@pytest.mark.slow
def test_a_second_feature_table_as_the_test_set(features_file, tmp_path):
    table = pd.read_csv(features_file)
    table[:200].to_csv(tmp_path / "old.csv", index=False)
    table[200:].iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    result = cli(
        "evaluate", "--features", tmp_path / "old.csv", "--test", tmp_path / "new.csv", *QUICK
    )
    assert "On the test set, naive-bayes beats every baseline" in result.stdout


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--example"], 2, "take the place of a graph"),
        (["--folds", 1], 2, "Set folds between 2"),
        (["--repeats", 0], 2, "Set repeats between 1"),
        (["--folds", 3, "--fold-column", "fold"], 2, "either --folds"),
        (["--repeats", 2, "--fold-column", "fold"], 2, "leave out --repeats"),
        (["--method", "precedent"], 2, "needs a graph"),
        (["--method", "precedent", "--classifier", "svm"], 2, "takes no classifier"),
        (["--split", "family"], 2, "no hierarchy"),
        (["-o", "figures.ttl"], 2, ".png"),
        (["--by-cancer"], 1, "--non-cancers"),
        (["--fold-column", "batch"], 1, "no column 'batch'"),
    ],
)
def test_a_wrong_call_is_explained(features_file, options, status, message):
    assert message in cli("evaluate", "--features", features_file, *options, status=status).stderr


def test_an_input_is_never_overwritten(features_file):
    result = cli("evaluate", "--features", features_file, "-o", features_file, status=2)
    assert "is an input" in result.stderr


def test_the_paper_needs_its_table(monkeypatch, tmp_path):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path))
    assert "kgsparql fetch paper" in cli("evaluate", "--paper", status=1).stderr
