import pandas as pd
import pytest

from kgsparql import files
from kgsparql.errors import InputError, UsageError
from kgsparql.tables import read_features, read_pairs, read_reference
from kgsparql.tables.stops import stopped_for_efficacy_or_safety
from tests.support import AUTHORS_TABLE, REPODB, shared

TRIALS = """drug,disease,status,reason
db00001,umls:c0000001,terminated,toxicity
DB00001,C0000001,APPROVED,
DB00002,C0000001,Terminated,slow accrual
DB00002,C0000001,Terminated,futility
DB00003,C0000001,Withdrawn,
DB00003,C0000001,Terminated,not related to safety
DB00004,C0000001,Suspended,
"""
FEATURES = "drug,disease,status,direct,Disorders,Cell\n"


def test_each_dropped_row_is_counted(saved):
    reference = read_reference(path := saved(TRIALS))
    assert reference.pairs[["drug", "approved"]].values.tolist() == [
        ["DRUGBANK:DB00001", True],
        ["DRUGBANK:DB00002", False],
        ["DRUGBANK:DB00003", False],
    ]
    assert reference.dropped == {
        "withdrawn or suspended": 2,
        "terminated, but also approved": 1,
        "duplicate": 1,
    }
    assert list(reference.outcomes.status) == ["Approved", "Terminated", "Terminated", "Suspended"]
    assert (reference.name, reference.sha256) == (path.name, files.sha256(path))


def test_a_pair_stays_if_any_of_its_trials_failed(saved):
    reference = read_reference(saved(TRIALS), stops="efficacy-safety")
    assert list(reference.pairs.reason) == ["", "futility"]
    assert reference.dropped["not stopped for efficacy or safety"] == 2
    assert len(reference.outcomes) == 4


@pytest.mark.parametrize(
    ("reason", "counts"),
    [
        ("Lack of efficacy", True),
        ("The drug was not effective", True),
        ("No benefit seen at the interim look", True),
        ("The primary endpoint was not met", True),
        ("Hepatotoxicity in two patients", True),
        ("Futility; no safety concerns", True),
        ("Not due to safety but to lack of efficacy", True),
        ("No new patients, serious adverse events", True),
        ("Business decision, not related to safety or efficacy", False),
        ("Ended for cost. There were no safety or efficacy concerns", False),
        ("No efficacy or safety issues were involved", False),
        ("Not for reasons of safety, toxicity or lack of efficacy", False),
        ("Safety was not a concern", False),
        ("Non-safety reasons", False),
        ("The Data Safety Monitoring Board noted slow accrual", False),
        ("Enrollment futility", False),
        ("Stopped early for clear efficacy", False),
        ("NA", False),
        ("Two patient deaths", True),
        ("More infections: an increased rate of bleeding", True),
        ("No response in the first ten patients", True),
        ("Interim data did not show the expected fall", True),
        ("No response from sites", False),
        ("The sponsor did not respond", False),
        ("Death of the principal investigator", False),
        ("High screen failure rate", False),
        ("Accrual objectives not met", False),
    ],
)
def test_reasons_for_stopping(reason, counts):
    assert stopped_for_efficacy_or_safety(reason) is counts


def test_approvals_need_no_status(saved):
    pairs = read_reference(
        saved("Drug name;Indication;PMID\nMetformin;T2D;1\nmetformin;t2d;2")
    ).pairs
    assert pairs[["drug", "disease", "approved"]].values.tolist() == [["Metformin", "T2D", True]]


def test_approval_flags_may_have_been_saved_as_decimals(saved):
    pairs = read_reference(saved("drug,disease,approved\na,x,1.0\nb,x,0.0\nc,x,Y\n")).pairs
    assert pairs.approved.tolist() == [True, False, True]


def test_a_name_stands_in_for_a_missing_identifier(saved):
    pairs = read_pairs(saved("drug_id,drug,disease\nNA,Curcumin,x\nDB00331,Metformin,x\n"))
    assert pairs.drug.tolist() == ["Curcumin", "DRUGBANK:DB00331"]
    assert pairs.drug_name.tolist() == ["Curcumin", "Metformin"]


def test_pairs_keep_their_order_and_repeats(saved):
    pairs = read_pairs(saved(TRIALS))
    assert len(pairs) == 7
    assert list(pairs.status[:2]) == ["Terminated", "Approved"]


def test_a_references_own_pairs_read_back(saved):
    pairs = read_reference(saved(TRIALS)).pairs.assign(fold=[0, 1, 2])
    pd.testing.assert_frame_equal(read_reference(pairs).pairs, pairs)
    assert read_reference(pairs).sha256 != read_reference(pairs[:2]).sha256


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("drug,disease,status\na,b,Approved\n\nc,d,Failed\n", "line 4: 'Failed' isn't a status"),
        ("drug,disease,status\na,b,\n", "line 2: '' isn't a status"),
        ("drug,disease,result\na,b,failed\n", "'result' might hold the outcomes"),
        ("drug,disease\na,b,Terminated\n", "more cells than headings"),
        (",drug,disease\nfailed,a,b\n", "might hold the outcomes"),
        ("drug,disease,failed\na,b,1\n", "might hold the outcomes"),
        ("drug,disease,indication\na,b,yes\nc,d,no\n", "might hold the outcomes"),
        ("drug,status\na,Approved\n", "no disease column"),
        ("drug,disease,status\n,b,Approved\n", "line 2: the drug is missing"),
        ("drug,disease,status\n", "no rows"),
        ("drug,disease,status\na,b,Withdrawn\n", "no Approved or Terminated"),
    ],
)
def test_a_doubtful_reference_set_is_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_reference(saved(content))


def test_choosing_stops_needs_reasons(saved):
    path = saved("drug,disease,status\na,b,Terminated\n")
    with pytest.raises(InputError, match="why its trials stopped"):
        read_reference(path, stops="efficacy-safety")
    with pytest.raises(UsageError):
        read_reference(path, stops="safety")


def test_repodb_as_published():
    reference = read_reference(shared(REPODB))
    assert reference.pairs.approved.value_counts().to_dict() == {True: 6677, False: 2362}
    assert reference.dropped == {"withdrawn or suspended": 1131, "duplicate": 392}
    failures = read_reference(shared(REPODB), stops="efficacy-safety").pairs
    assert (~failures.approved).sum() == 213


def test_the_authors_feature_table_as_it_is():
    table = read_features(shared(AUTHORS_TABLE))
    raw = pd.read_csv(shared(AUTHORS_TABLE), sep=";")
    assert table.values.shape == (8065, 131)
    assert table.pairs.approved.equals(raw.Status == "Approved")
    assert table.values["direct"].equals(raw["direct"].astype(int))
    assert table.values["Chemicals & Drugs"].equals(raw["Chemicals...Drugs"])


def test_only_known_columns_are_features(saved, caplog):
    header = "drug,disease,status,fold,direct,Disorders,score,cell,biolink:Gene,http://x.example/C"
    table = read_features(saved(header + "\na,b,Approved,3,TRUE,1,9,2,3,4\n"))
    assert table.values.iloc[0].to_dict() == {
        "direct": 1, "Cell": 2, "biolink:Gene": 3, "http://x.example/C": 4, "Disorders": 1,
    }  # fmt: skip
    assert table.pairs.values.tolist() == [["a", "b", True, 3]]
    assert "'score'" in caplog.text


def test_pairs_without_features_are_left_out(saved):
    rows = 'a,x,Approved,,,\nb,x,Approved,0,0,0\nc,x,Withdrawn,1,1,1\nd,x,Terminated,0,"1,200",2.0'
    table = read_features(saved(FEATURES + rows))
    assert list(table.pairs.drug) == ["d"]
    assert table.values.values.tolist() == [[0, 2, 1200]]
    assert table.dropped == {"withdrawn or suspended": 1, "not in the graph": 1, "unconnected": 1}


@pytest.mark.parametrize("cells", ["1,,2", "2,1,1", "1,-1,1", "1,0.5,1", "1,1.000,1", "1,inf,1"])
def test_a_doubtful_count_is_refused(saved, cells):
    with pytest.raises(InputError, match="line 2"):
        read_features(saved(f"{FEATURES}a,b,Approved,{cells}\n"))


def test_features_need_outcomes_and_counts(saved):
    with pytest.raises(InputError, match="no outcomes"):
        read_features(saved("drug,disease,direct,Cell\na,b,1,1\n"))
    with pytest.raises(InputError, match="--method paper"):
        read_features(saved(TRIALS))


CITED = """drug,disease,status,source,phase,NCT,why_stopped
a,x,Trial,ChEMBL,3.0,NCT00000009,NA
a,x,Terminated,RepoDB,Phase 1/Phase 2,NCT00000001,slow accrual
b,x,Withdrawn,RepoDB,Phase 1,NCT00000004,no funds
b,x,trial,ChEMBL,II,"nct00000005, NCT00000006",
a,x,Terminated,AACT,Phase 2,NCT00000002,no staff
c,x,Approved,RepoDB,NA,NA,NA
"""


def test_a_pair_cites_every_row_of_its_first_status(saved):
    outcomes = read_reference(saved(CITED)).outcomes
    assert outcomes[["status", "source", "phase", "trials", "reason"]].values.tolist() == [
        ["Terminated", "RepoDB|AACT", "2", "NCT00000001|NCT00000002", "slow accrual|no staff"],
        ["Trial", "ChEMBL", "2", "NCT00000005|NCT00000006", ""],
        ["Approved", "RepoDB", "", "", ""],
    ]


def test_any_statuses_can_be_learnt_from(saved):
    def chosen(stops):
        reference = read_reference(saved(CITED), stops=stops).select(["Approved", *tried])
        assert len(reference.pairs) + sum(reference.dropped.values()) == 6
        return list(reference.pairs.drug + " " + reference.pairs.status)

    tried = ["Terminated", "Trial"]
    assert chosen("all") == ["a Terminated", "b Trial", "c Approved"]
    assert chosen("efficacy-safety") == ["a Trial", "b Trial", "c Approved"]


def test_trials_alone_are_a_reference_set(saved):
    reference = read_reference(saved("drug,disease,status\na,x,Trial\n"))
    assert list(reference.select(["Trial"]).pairs.approved) == [False]
    with pytest.raises(InputError, match="no Approved or Terminated pair"):
        reference.select(["Approved", "Terminated"])


@pytest.mark.parametrize(
    "content",
    [
        ",drug,disease\nApproved,a,x\nTerminated,b,x\n",
        "drug,,disease\na,Approved,x\nb,Terminated,x\n",
        "drug,disease,source\na,x,Approved\nb,x,Terminated\n",
        "drug,disease,Label\na,x,1\nb,x,0\n",
    ],
)
def test_statuses_are_found_under_any_heading(saved, content):
    assert list(read_reference(saved(content)).pairs.approved) == [True, False]
