"""The default candidates, and the ways to narrow a list."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgsparql
from kgsparql import Filters, Ranker
from kgsparql.errors import InputError, UsageError
from kgsparql.files import bundled
from kgsparql.graph import drug_facts
from tests.graphs import trig_file
from tests.support import cli

EXAMPLE = bundled("example")
# Status, year, route, ATC code and withdrawal. They are made up, to suit the tests.
FACTS = {
    "DB06212": ("approved", 2009, "oral", "C03XA01", None),
    "DB01590": ("approved", 2003, "oral", "L01EG02", None),
    "DB06287": ("approved", 2007, "parenteral", "L01EG01", "Atlantis"),
    "DB00331": ("approved", 1958, "oral", "A10BA02", None),
    "DB90001": ("approved", 2024, "oral", None, None),
    "DB90002": ("investigational", None, None, None, None),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts")
    lines = [
        f'db:{drug} <{prop}> "{value}" .'
        for drug, values in FACTS.items()
        for prop, value in zip(drug_facts.PROPERTIES, values, strict=True)
        if value
    ]
    for drug, name in (("DB90001", "Newolimus"), ("DB90002", "Trialolimus")):
        lines.append(
            f'db:{drug} rdfs:label "{name}" ; umls:hasSTY sty:T121 ; '
            "biolink:decreases_amount_or_activity_of <http://identifiers.org/ncbigene/2475> ."
        )
    trig_file(folder / "facts.trig", ":facts {" + "\n".join(lines) + "}")
    trial = "DB90002,Trialolimus,C0007134,Renal cell carcinoma,Trial\n"
    (folder / "reference.csv").write_text((EXAMPLE / "reference.csv").read_text() + trial)
    return [EXAMPLE / "graph.trig", folder / "facts.trig"], folder / "reference.csv"


@pytest.fixture(scope="module")
def listed(files):
    return Ranker(
        kgsparql.open_graph(files[0]),
        reference=files[1],
        settings=kgsparql.Settings(classifier="naive-bayes"),
    )


def names(ranker, **options):
    return ranker.rank("ADPKD", evidence=0, **options).table["drug_name"].tolist()


def test_the_default_candidates_are_approved_and_others_are_one_option_away(listed):
    assert set(names(listed, investigational=True)) - set(names(listed)) == {"Trialolimus"}
    assert {"Newolimus", "Levodopa"} < set(names(listed))


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        (Filters(routes="Oral"), {"Tolvaptan", "Everolimus", "Metformin", "Newolimus"}),
        (Filters(routes="oral", not_atc="l01"), {"Tolvaptan", "Metformin", "Newolimus"}),
        (Filters(atc=["L", "A10"], not_withdrawn=True), {"Everolimus", "Metformin"}),
        (Filters(approved_since=2007, approved_until=2009), {"Tolvaptan", "Temsirolimus"}),
        (Filters(targets="AVPR2"), {"Tolvaptan", "Conivaptan"}),
    ],
)
def test_filters_keep_the_drugs_that_pass(listed, filters, kept):
    assert set(names(listed, filters=filters)) == kept


@settings(max_examples=6)
@given(
    top=st.none() | st.integers(1, 30),
    by_mechanism=st.booleans(),
    filters=st.builds(Filters, not_atc=st.sampled_from([(), "L"]), not_withdrawn=st.booleans()),
)
def test_narrowing_changes_no_score_or_rank_and_accounts_for_every_drug(
    listed, top, by_mechanism, filters
):
    whole = listed.rank("ADPKD", evidence=0).table
    found = listed.rank("ADPKD", evidence=0, top=top, by_mechanism=by_mechanism, filters=filters)
    both = pd.concat([found.table, found.left_out]).set_index("drug")[["rank", "score"]]
    assert both.sort_index().equals(whole.set_index("drug")[["rank", "score"]].sort_index())
    (tally,) = found.tallies.values()
    assert tally.removed == found.left_out["reason"].value_counts().to_dict()
    assert tally.ranked + tally.unscored == len(whole)
    assert len(found.table) <= (top or len(whole))


def test_one_row_for_each_mechanism_names_the_others(listed):
    table = listed.rank("ADPKD", evidence=0, by_mechanism=True).table
    (row,) = table[table["acts_by"] == "inhibits MTOR"].itertuples()
    named = {row.drug_name, *(name.split(" (")[0] for name in row.alike.split("; "))}
    assert named == {"Everolimus", "Temsirolimus", "Newolimus"}
    assert row.score == listed.rank("ADPKD", filters=Filters(targets="MTOR")).table["score"].max()


def test_any_part_of_the_score_can_order_the_list(ranker):
    table = ranker.rank("ADPKD", evidence=0, sort="outcome").table.dropna(subset="score")
    assert table["outcome"].is_monotonic_decreasing
    assert not table["rank"].is_monotonic_increasing
    with pytest.raises(UsageError, match=r"Choose from: score, .*outcome"):
        ranker.rank("ADPKD", sort="drug_name")


def test_a_designation_is_a_known_status_beside_the_fetched_reference_only(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path))
    rows = (EXAMPLE / "reference.csv").read_text()
    (tmp_path / "reference.csv").write_text(rows)
    (tmp_path / "own.csv").write_text(rows + "\n")
    (tmp_path / "designations.csv").write_text("drug,disease\nDB00331,C0085413\nDB06212,C0085413\n")
    graph, quick = (
        kgsparql.open_graph(EXAMPLE / "graph.trig"),
        kgsparql.Settings(classifier="naive-bayes"),
    )
    for reference, status in ((None, "Orphan designation"), (tmp_path / "own.csv", "")):
        table = Ranker(graph, reference=reference, settings=quick).rank("ADPKD", evidence=0).table
        known = table.set_index("drug_name")["known_status"]
        assert known[["Metformin", "Tolvaptan"]].tolist() == [status, "Approved"]


def test_a_filter_that_could_do_nothing_is_refused(ranker, listed):
    with pytest.raises(InputError, match="ATC class for none"):
        names(ranker, filters=Filters(not_atc="L01"))
    with pytest.raises(UsageError, match="Choose from: oral, parenteral"):
        names(listed, filters=Filters(routes="orall"))


def test_the_command_says_what_it_removed_and_writes_the_facts(files, tmp_path):
    graphs = [word for file in files[0] for word in ("--graph", file)]
    arguments = [
        "--reference",
        files[1],
        "--classifier",
        "naive-bayes",
        "--route",
        "oral,parenteral",
        "--not-atc",
        "L01",
    ]
    result = cli("rank", "ADPKD", *graphs, *arguments, "-o", tmp_path / "out.csv")
    assert "in ATC class L01" in result.stdout
    row = pd.read_csv(tmp_path / "out.csv").set_index("drug_name").loc["Tolvaptan"]
    assert row[["routes", "atc", "first_approval"]].tolist() == ["oral", "C03XA01", 2009]
