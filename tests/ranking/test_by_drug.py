"""Diseases for a drug."""

import json

import pandas as pd
import pytest

from kgsparql import Options, Request
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.twins import Twins
from tests.support import cli


def test_each_drug_gets_its_list_with_the_scores_that_the_diseases_give(ranker):
    asked = Request(
        drugs=["tolvaptan", "levodopa"], options=Options(all_relatives=True, evidence=0)
    )
    found = ranker.rank(asked)
    assert found.by_drug
    assert found.table["drug_name"].unique().tolist() == ["Tolvaptan", "Levodopa"]
    for _, rows in found.table.dropna(subset="score").groupby("drug"):
        assert rows["score"].is_monotonic_decreasing
        assert rows["rank"].iloc[0] == 1
    other_way = ranker.rank(["ADPKD", "Parkinson disease"], evidence=0).table
    both = found.table.merge(other_way, on=["drug", "disease"])
    assert len(both) == 4
    assert both["score_x"].tolist() == pytest.approx(both["score_y"].tolist(), nan_ok=True)


def test_a_subtype_is_folded_into_its_twin_and_is_no_new_use_of_a_treatment(ranker):
    pair = {"Parkinson disease", "Parkinson disease, postencephalitic"}
    table = ranker.rank(Request(drugs="levodopa"), evidence=0).table
    (row,) = table[table["disease_name"].isin(pair)].itertuples()
    assert (pair - {row.disease_name}).pop() in row.alike
    new = ranker.rank(Request(drugs="ropinirole"), evidence=0, new_only=True)
    assert not pair & set(new.table["disease_name"])
    named = ranker.rank(Request(sorted(pair), drugs="levodopa"), evidence=0).table
    assert set(named["disease_name"]) == pair


def test_twins_need_both_kinship_and_a_like_name():
    parents = {
        "breast cancer": ["cancer"],
        "lung cancer": ["cancer"],
        "skin cancer": ["cancer"],
        "male breast cancer": ["breast cancer"],
        "ataxia type 1": ["x"],
        "ataxia 27B": ["y"],
        "familial lung cancer": ["z"],
        "type 1 diabetes": ["diabetes"],
        "type 2 diabetes": ["diabetes"],
        "brittle": ["type 1 diabetes"],
        "lipoatrophic": ["type 2 diabetes"],
    }
    twins = Twins([Candidate(name, name, name) for name in parents], parents)
    assert twins.leaders(parents) == {
        "male breast cancer": "breast cancer",
        "ataxia 27B": "ataxia type 1",
    }


def test_a_whole_field_stands_only_for_its_numbered_subtypes():
    parents = {"neoplasm": [], "breast neoplasm": ["neoplasm"]}
    parents |= {f"neoplasm {n}": ["neoplasm"] for n in range(70)}
    parents |= {f"breast q{n}q": [] for n in range(70)}
    leaders = Twins([Candidate(name, name, name) for name in parents], parents).leaders(parents)
    assert leaders["neoplasm 7"] == "neoplasm" and "breast neoplasm" not in leaders


@pytest.mark.slow
def test_every_format_holds_the_evidence(tmp_path):
    files = [tmp_path / f"out.{kind}" for kind in ("csv", "json", "ttl", "html")]
    outputs = [word for file in files for word in ("-o", file)]
    drugs = ["--drug", "haloperidol", "--drug", "tolvaptan"]
    cli("rank", *drugs, "--example", "--top", 3, *outputs)
    assert pd.read_csv(files[0])["drug_name"].tolist() == ["Haloperidol"] * 3 + ["Tolvaptan"] * 3
    assert "AVPR2" in json.dumps(json.loads(files[1].read_text()))
    assert "Predictions: 6" in cli("validate", files[2]).stdout
    assert "AVPR2" in files[3].read_text()
    assert "contraindicat" in cli("rank", "Parkinson disease", *drugs, "--example").stdout
