import csv
import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql import output
from kgsparql.errors import InputError, UsageError
from kgsparql.output import terminal
from kgsparql.output.tables import to_csv
from tests.output import hostile

READERS = {
    ".csv": pd.read_csv,
    ".tsv": lambda path: pd.read_csv(path, sep="\t"),
    ".json": pd.read_json,
    ".parquet": pd.read_parquet,
}


@pytest.mark.parametrize("extension", READERS)
def test_chunks_make_one_table(tmp_path, extension):
    table = pd.DataFrame(
        {
            "rank": pd.array([1, 2, None], dtype="Int32"),
            "name": ['a, "b"', "β-blocker", "c"],
            "score": [0.1 + 0.2, -1e-12, np.nan],
            "note": pd.Series([None, None, "late"], dtype=object),
        }
    )
    path = tmp_path / f"table{extension}"
    with output.table_writer(path) as write:
        for chunk in (table[:0], table[:2], table[2:]):
            write(chunk)
        assert not path.exists()
    read = READERS[extension](path)
    assert list(read) == list(table)
    assert read["name"].tolist() == table["name"].tolist()
    assert read["note"].isna().tolist() == [True, True, False]
    assert read["rank"][:2].tolist() == [1, 2]
    np.testing.assert_allclose(read["score"], table["score"], rtol=1e-12)


@pytest.mark.parametrize("extension", READERS)
def test_a_failure_leaves_the_old_file(tmp_path, extension):
    path = tmp_path / f"table{extension}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), output.table_writer(path) as write:
        write(pd.DataFrame({"a": [1]}))
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@given(st.lists(st.text("=+-@ \t\r\n\",;'a1\x1b"), min_size=1), st.sampled_from(",\t"))
def test_no_cell_is_a_formula(texts, separator):
    table = pd.DataFrame({"-number": -1.5, "text": texts, "category": pd.Categorical(texts)})
    written = to_csv(table, separator=separator)
    header, *rows = csv.reader(io.StringIO(written, newline=""), delimiter=separator)
    assert header[0] == "'-number"
    assert [row[0] for row in rows] == ["-1.5"] * len(texts)
    for cell in (cell for row in rows for cell in row[1:]):
        assert cell.isprintable()
        assert not cell.lstrip().startswith(tuple("=+-@"))


def test_bad_paths_are_refused_with_the_remedy(tmp_path, ranking):
    with pytest.raises(UsageError, match=r"one of: \.csv"):
        output.check_path(tmp_path / "out.ttl", "table")
    with pytest.raises(UsageError, match=r"\.html"):
        output.write(ranking, tmp_path / "out.svg")
    with pytest.raises(InputError, match="create the folder"):
        output.check_path(tmp_path / "missing" / "out.csv", "ranking")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match="isn't a file"):
        output.check_path(tmp_path / "folder.csv", "ranking")
    assert output.check_path(tmp_path / "OUT.NanoPub.TriG", "ranking") == ".nanopub.trig"
    assert output.needs_evidence("out.ttl") and not output.needs_evidence("out.TSV")


def test_plain_tables_import_no_heavy_library(tmp_path):
    code = (
        "import sys, pandas, kgsparql.output as output;"
        "output.write(pandas.DataFrame({'a': [1]}), sys.argv[1]);"
        "print(*{'rdflib', 'jinja2', 'matplotlib', 'sklearn'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", code, tmp_path / "a.csv"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"


def test_a_ranking_as_csv(tmp_path, ranking):
    output.write(ranking, tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["drug"].tolist() == ranking.table["drug"].tolist()
    np.testing.assert_allclose(table["score"], ranking.table["score"], rtol=1e-12)
    assert f"'{hostile.FORMULA}" in table["drug_name"].tolist()


def test_a_ranking_as_json(tmp_path, ranking):
    output.write(ranking, tmp_path / "out.json")
    document = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    first, *_, last = document["ranking"]
    pieces = ranking.evidence[first["drug"], first["disease"]]
    assert (first["rank"], first["score"]) == (1, ranking.table["score"][0])
    assert [piece["fall"] for piece in first["evidence"]] == [piece.fall for piece in pieces]
    assert (last["score"], last["evidence"], last["note"]) == (None, [], "not in the graph")
    assert document["concepts"][hostile.GENE_IRI]["name"] == hostile.GENE
    assert document["model"]["checksum"] == ranking.model.checksum


@pytest.mark.parametrize("extension", [".json", ".nt"])
def test_provenance_may_name_a_file_in_another_encoding(tmp_path, ranking, extension):
    run = replace(ranking.run, command="rank --candidates caf\udce9.txt")
    output.write(replace(ranking, table=ranking.table[:1], run=run), tmp_path / f"out{extension}")
    assert "caf?.txt" in (tmp_path / f"out{extension}").read_text()


def test_terminal_columns_line_up():
    table = pd.DataFrame({"name": ["肾", "e\u0301", "\x1b[2J"], "n": [1.5, np.nan, 1e-9]})
    assert terminal.format_table(table).splitlines() == [
        "name       n",
        "----  ------",
        "肾     1.500",
        "e\u0301",
        "\ufffd[2J  <0.001",
    ]


def test_terminal_ranking(ranking):
    text = terminal.format_ranking(ranking, limit=3)
    scored = ranking.table["score"].count()
    assert f"(UMLS:C0085413): the best 3 of {scored} ranked drugs" in text
    assert [drug in text for drug in ranking.table["drug"][:4]] == [True, True, True, False]
    assert f"No score for {len(ranking.table) - scored}:" in text
    last = terminal.format_ranking(replace(ranking, table=ranking.table[-1:]))
    assert last.endswith("Triptolide (UMLS:C0077274): not in the graph")
    assert "No candidates" in terminal.format_ranking(replace(ranking, table=ranking.table[:0]))


def test_terminal_evidence_is_printable(ranking):
    text = terminal.format_evidence(ranking)
    assert "<b>$x^{$</b>" in text and "[example-targets]" in text
    assert text.replace("\n", "").isprintable()
