"""Nothing in a table is dropped or guessed in silence."""

import io

import openpyxl
import pytest

from kgsparql.errors import InputError, UsageError
from kgsparql.tables import (
    TableFile,
    guess_layout,
    read_lens,
    read_list,
    read_pairs,
    read_reference,
    read_table,
    sheet_titles,
    stream_table,
    table,
)
from tests.tables.test_saved_forms import HEADER, workbook


def drugs(source):
    return [entry.text for entry in read_list(source, kind="drug")]


def changed(content, change):
    book, file = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    change(book.worksheets[-1])
    book.save(file)
    return file.getvalue()


def test_another_code_page_is_pointed_out_and_can_be_named(saved, caplog):
    path = saved("Метформин\n".encode("cp1251"))
    assert drugs(TableFile(path, encoding="cp1251")) == ["Метформин"]
    assert not caplog.text
    drugs(path)
    assert "Ìåòôîðìèí" in caplog.text and "`encoding=`" in caplog.text
    with pytest.raises(InputError, match="`encoding=`"):
        drugs(TableFile(path, encoding="utf-8"))
    with pytest.raises(UsageError, match="no known encoding"):
        TableFile(path, encoding="zip")


@pytest.mark.parametrize("second", [[["drug_id", "drug_name"], ["DB00678", "c"]], [["c"], ["d"]]])
def test_the_user_chooses_among_sheets(saved, second):
    path = saved(workbook(Final=[["Drug"], ["a"]], Old=second))
    assert sheet_titles(path) == ["Final", "Old"]
    with pytest.raises(InputError, match=r"'Final', 'Old'.*`sheet=`"):
        drugs(path)
    assert drugs(TableFile(path, sheets=["final"])) == ["a"]
    with pytest.raises(InputError, match="no sheet 'Last'"):
        drugs(TableFile(path, sheets=["Last"]))


def test_sheets_that_belong_together_are_joined(saved):
    sheets = {
        "a": [[*HEADER, "note"], ["a", "x", "Approved", "n"]],
        "b": [HEADER[::-1], ["Terminated", "x", "b"]],
        "c": [HEADER, ["c", "x", "Failed"]],
    }
    path = saved(workbook(**sheets))
    assert list(read_reference(TableFile(path, sheets=["a", "b"])).pairs.approved) == [True, False]
    with pytest.raises(InputError, match="line 2 of 'c'"):
        read_reference(TableFile(path, sheets=["a", "c"]))


def test_a_mistyped_sheet_is_refused_beside_a_right_one(saved):
    path = saved(workbook(Approved=[HEADER, ["a", "x", "Approved"]], Failed=[HEADER]))
    with pytest.raises(InputError, match=r"no sheet 'Faild'.*'Failed'"):
        read_reference(TableFile(path, sheets=["Approved", "Faild"]))


def test_a_sheet_of_notes_is_named_and_passed_over(saved, caplog):
    legend = [["drug", "The drug's name."], ["status", "What came of it."]]
    assert len(read_pairs(saved(workbook(Legend=legend, Data=[HEADER, ["a", "x", ""]])))) == 1
    assert "not 'Legend'" in caplog.text


def test_hidden_rows_stay_hidden(saved, caplog):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True

    assert drugs(saved(changed(workbook(s=[["Drug"], ["a"], ["b"], ["c"]]), hide))) == ["a", "c"]
    assert "1 hidden or filtered row" in caplog.text


def test_a_formula_without_a_value_matters_only_where_it_is_read(saved):
    assert drugs(saved(workbook(s=[["Drug", "Dose"], ["a", "=1+1"]]))) == ["a"]
    with pytest.raises(InputError, match="line 3: the file holds a formula"):
        drugs(saved(workbook(s=[["Drug"], ["a"], ['=LOWER("B")']])))


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ('drug,disease\n"a","arm \\"B\\", no use"\n', ['arm "B", no use']),
        ('drug,disease\n"a","C:\\"\n', ["C:\\"]),
        ('drug\tdisease\na\t"\nb\t5" wide\n"c"\t"x" y\n', ['"', '5" wide', '"x" y']),
        ('drug\tdisease\na\t"two\nlines"\nb\tc\n', ["two lines", "c"]),
    ],
)
def test_quotation_marks_in_every_convention(saved, content, cells):
    assert list(read_table(saved(content), expected=HEADER).disease) == cells


def test_a_bar_in_a_heading_splits_nothing(saved):
    header = "final drug id\tfinal disease id\tdrug|disease\n"
    pairs = read_pairs(saved(header + "DB00331\tC0011860\ta|b\n"))
    assert pairs[["drug", "disease"]].values.tolist() == [["DRUGBANK:DB00331", "UMLS:C0011860"]]


@pytest.mark.parametrize(
    "content",
    [
        "Drug (INN),Dose\na,500\nb,2\n",
        "Treatment,Target\na,X\nb,Y\n",
        "comparator drug id,compound\nDB00331,a\nDB00877,b\n",
        "a, b\n",
        "a;b",
    ],
)
def test_lists_under_other_headings(saved, content):
    assert drugs(saved(content)) == ["a", "b"]


def test_one_diseases_name_keeps_its_commas(saved):
    assert len(read_list(saved("Leukemia, Myeloid, Acute\n"), kind="disease")) == 1


@pytest.mark.parametrize(
    ("content", "header"),
    [
        (":START_ID(Drug),name:string,:END_ID\na,b,c\n", ["start_id", "name", "end_id"]),
        ("a,target,b\nc,target,d\n", []),
    ],
)
def test_headers_and_rows_are_told_apart(saved, content, header):
    expected = ["start_id", "end_id", "name", "target"]
    with stream_table(saved(content), expected=expected, headerless=guess_layout) as found:
        assert found.header == header


@pytest.mark.parametrize(
    "content",
    [
        "from,to,type\na,b,different\nlab:1,lab:2,same\nc,d,unsure\n",
        "from,to,same\na,b,no\nlab:1,lab:2,yes\nc,d,\n",
        "from,to,relation\na,b,not same\nlab:1,lab:2,Same\n",
        "ours,theirs\nlab:1,lab:2\n",
    ],
)
def test_a_lens_merges_only_what_it_calls_the_same(saved, content):
    assert read_lens(saved(content)) == [("lab:1", "lab:2")]


def test_flags_of_unknown_meaning_are_refused(saved):
    with pytest.raises(InputError, match="might say which rows to merge"):
        read_lens(saved("from,to,doubtful\na,b,yes\nc,d,no\n"))
    with pytest.raises(InputError, match="'indication' might hold the outcomes"):
        read_reference(saved("drug,disease_id,disease,indication\na,C0000001,x,1\nb,,x,0\n"))


def test_too_many_rows_are_refused_before_any_is_read(saved, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 40)
    rows = "Title\n\ndrug,disease\n" + "a,b\r\n,\r\n" * 40
    assert len(read_pairs(saved(rows))) == 40
    with pytest.raises(InputError, match="over 40 rows"):
        read_pairs(saved(rows.replace("a,b", "a,b,spilt", 1) + "a,b\n" * 2))
