"""However a table was saved, it reads the same; what can't be read is named."""

import bz2
import csv
import gzip
import io
import lzma
import tarfile
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgsparql import tables
from kgsparql.errors import InputError
from kgsparql.tables import read_list, read_table, stream_table
from kgsparql.tables.streams import FREE_BYTES, PEEK_BYTES, open_bytes
from tests.sources.processes import capped

HEADER = ["drug", "disease", "status"]
ROWS = [["DB00331", "Diabetes, type 2", "Approved"], ["caféine", "Sjögren’s", "Terminated"]]
fuzz = settings(
    max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


def text(rows=(HEADER, *ROWS), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def workbook(hidden=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def tarred():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("edges.tsv"))
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_sheet_xml(change):
    archive = zipfile.ZipFile(io.BytesIO(workbook(data=[HEADER, *ROWS])))
    members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/worksheets/sheet2.xml"] = change(members["xl/worksheets/sheet2.xml"])
    return zipped(members)


def entity_bomb(xml):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    start = f'<!DOCTYPE w [<!ENTITY e0 "aaaaaaaaaa">{entities}]>'.encode()
    return start + xml[xml.index(b"<worksheet") :].replace(b"</row>", b"&e9;</row>")


FORMS = {
    **{name: text().encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{f"split by {d!r}": text(delimiter=d) for d in ",;\t|"},
    **{pack.__name__: pack.compress(text().encode()) for pack in (gzip, bz2, lzma)},
    "zip": zipped({"t.csv": text(), "__MACOSX/._t.csv": "junk"}),
    "CR": text(lineterminator="\r"),
    "decomposed accents": unicodedata.normalize("NFD", text()),
    "titles": 'Drug list, "final\nDisease:,any\n\n' + text(),
    "Excel's hint": "sep=;\n" + text(delimiter=";"),
    "comments and gaps": text([["# mine"], HEADER, [], ROWS[0], ["# x", "y"], ["", ""], ROWS[1]]),
    "spaces": text([[f" {cell}\xa0" for cell in row] for row in (HEADER, *ROWS)]),
    "capitals": text([["DRUG", "Disease", "Status "], *ROWS]),
    "margins": text([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "totals": text([HEADER, *ROWS, ["Total", "", "2"]]),
    "side note": text([HEADER, [*ROWS[0], "", "check"], ROWS[1]]),
    "joined files": text([HEADER, ROWS[0]]) + "\ufeff" + text([HEADER, ROWS[1]]),
    "R's row numbers": text([HEADER, ["1", *ROWS[0]], ["2", *ROWS[1]]], delimiter="\t"),
    "wrapped cell": text().replace("Diabetes, ", "Diabetes,\n"),
    "wrapped cell among tabs": text(delimiter="\t").replace(
        "Diabetes, type 2", '"Diabetes,\ntype 2"'
    ),
    "workbook": workbook(notes=[["Read me"]], data=[["Table S1"], [], HEADER, *ROWS]),
    "hidden sheet": workbook(["old"], old=[HEADER], data=[HEADER, *ROWS]),
    "wrong sheet size": with_sheet_xml(lambda xml: xml.replace(b"A1:C3", b"A1:A1")),
}

REFUSED = {
    "is empty": lambda: "\n \n",
    "no header row": lambda: text(ROWS),
    "line 2: more cells than headings": lambda: "drug,disease,\nx,Diabetes, type 2,\n",
    "line 2: a quotation mark": lambda: 'drug,disease\n"a,b\nc,d\n"e",f\n',
    "two columns are headed 'drug'": lambda: "drug,Drug\na,b\n",
    "several sheets": lambda: workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]),
    "Save it as .xlsx": lambda: b"\xd0\xcf\x11\xe0" + bytes(100),
    "archive of 2 files": lambda: zipped({"a.csv": "", "b.csv": ""}),
    "tar archive": tarred,
    "another method": lambda: zipped({"a.csv": text()}, zipfile.ZIP_BZIP2),
    "binary data": lambda: "drug\na\0b\n",
    "damaged or incomplete": lambda: gzip.compress(text().encode())[:-9],
    "is damaged": lambda: with_sheet_xml(entity_bomb),
    "line 2: over 1,048,576 characters": lambda: "drug\n" + "a" * 2**21,
    "over 20,000 columns": lambda: "drug,disease" + ",a" * 20_000,
    "over 5,000 rows": lambda: "drug,disease" + ",a" * 9_998 + "\n" + "a,b\n" * 5_001,
    "no row in the last": lambda: "drug\na\n" + "#\n" * 2**20 + "b\n",
    "limit for a workbook": lambda: with_sheet_xml(lambda xml: xml + b" " * 2**23),
    "over 128 MB": lambda: with_sheet_xml(lambda xml: xml.replace(b'r="3"', b'r="999999999"')),
    "changes its encoding": lambda: b"drug\n" + (b"a" * 2**15 + b"\n") * 257 + b"caf\xe9ine\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(saved, form):
    table = read_table(saved(FORMS[form]), expected=HEADER)
    assert [list(table), *table.values.tolist()] == [HEADER, *ROWS]


LONG = {"over 5,000 rows", "no row in the last", "over 128 MB"}


@pytest.mark.parametrize(
    "cause", [pytest.param(cause, marks=[pytest.mark.slow] * (cause in LONG)) for cause in REFUSED]
)
def test_a_refusal_names_its_cause(saved, cause):
    with pytest.raises(InputError, match=cause):
        capped(read_table, saved(REFUSED[cause]()), expected=HEADER)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Can't read"):
            read_table(path, expected=HEADER)


def test_a_compression_bomb_is_stopped(saved):
    bomb = saved(gzip.compress(bytes(FREE_BYTES // 4)) * 1000)
    size = 0
    with pytest.raises(InputError, match="bomb"), open_bytes(bomb) as stream:
        while chunk := stream.read(PEEK_BYTES):
            size += len(chunk)
    assert size <= FREE_BYTES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_the_sample_keeps_its_encoding(saved, encoding):
    path = saved(("drug\n" + ("é" * 30_001 + "\n") * 150).encode(encoding))
    assert set(read_table(path, expected=HEADER).drug) == {"é" * 30_001}


@pytest.mark.parametrize("name", ["β-blocker", "µg", "Метформин", "二甲双胍"])
def test_a_short_utf8_list_is_not_taken_for_a_code_page(saved, name):
    assert read_list(saved(f"DB00331\r\n{name}"), kind="drug")[1].text == name


def test_rows_carry_their_line_numbers(saved):
    with stream_table(saved('Title\n\ndrug,x\n"a\nb",1\n\nc\n'), expected=HEADER) as table:
        assert list(table.rows) == [(4, ["a b", "1"]), (7, ["c", ""])]
        assert table.preamble == ["Title\n", "\n"]


def test_the_apostrophe_before_a_formula_is_removed(saved):
    path = saved("drug\n'=1\n'(+)-catechin\n'-x\n'@y\n5'-AMP\n")
    assert list(read_table(path, expected=HEADER).drug) == [
        "=1",
        "'(+)-catechin",
        "-x",
        "@y",
        "5'-AMP",
    ]


def test_a_dataframe_reads_like_a_file():
    frame = pd.DataFrame({"Drug": [" a", "b"], "n": [1, None]}).set_index("Drug")
    assert read_table(frame, expected=HEADER).values.tolist() == [["a", "1"], ["b", ""]]


@fuzz
@given(
    st.lists(
        st.lists(st.text("ab,;|\"'é#β", max_size=6).map("a{}".format), min_size=3, max_size=3),
        min_size=1,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_what_is_written_is_read_back(saved, rows, delimiter, encoding, end):
    path = saved(text([HEADER, *rows], delimiter=delimiter, lineterminator=end).encode(encoding))
    assert read_table(path, expected=HEADER).values.tolist() == rows


READERS = {
    "reference": tables.read_reference,
    "pairs": tables.read_pairs,
    "features": tables.read_features,
    "lens": tables.read_lens,
    "types": tables.read_types,
    "list": lambda path: read_list(path, kind="drug"),
}
STARTS = [
    "",
    "drug,disease,status\n",
    "drug;disease;status;direct;Cell\na;b;Approved;",
    "id,name\n",
]
STARTS += ["#curie_map:\n# a: b\nsubject_id\tobject_id\n", "cui,type\n", "drug,disease,fold\n"]
PIECES = [*",;\t|\"\n\r#:' 01é", "\n", "drug", "id", "DB00331", "Approved", "T047", "NA", "a:b"]
soup = st.builds(
    lambda a, b: a + "".join(b),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=25),
)
corrupted = st.builds(
    lambda data, at, junk: data[: at % len(data)] + junk + data[at % len(data) + len(junk) :],
    st.sampled_from([form for form in FORMS.values() if isinstance(form, bytes)]),
    st.integers(0, 6000),
    st.binary(min_size=1, max_size=4),
)


@pytest.mark.parametrize("reader", READERS)
@fuzz
@given(content=soup | corrupted | st.binary())
def test_any_file_gives_a_result_or_a_message(saved, reader, content):
    path = saved(content)
    try:
        result = READERS[reader](path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert len(getattr(result, "pairs", result)) > 0
