"""Nothing in a graph file is dropped or guessed in silence, and options settle what is open."""

import logging

import openpyxl
import pandas as pd
import pyoxigraph as ox
import pytest

from kgsparql import sources
from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.errors import InputError
from kgsparql.sources.kinds import importers_profile
from tests.sources.samples import SAMPLES
from tests.sources.stores import objects, write
from tests.support import cli


@pytest.fixture(autouse=True)
def notes(caplog):
    caplog.set_level(logging.INFO, "kgsparql")


def edges(file, **options):
    store = ox.Store()
    sources.load_into(store, file, **options)
    return {
        f"{compact(s.value)} {local_name(p.value)} {compact(o.value)}"
        for s, p, o, _ in store
        if isinstance(s, ox.NamedNode)
        and isinstance(o, ox.NamedNode)
        and importers_profile().is_edge(p.value)
    }


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,c\nHP:1,p,HP:2", {"subject": "a", "predicate": "B", "object": "c"}),
        ("HP:2,HP:1,p", {"subject": "2", "predicate": "3", "object": "1", "no_header": True}),
        ("HP:2,HP:1,p", {"subject": "2", "predicate": "3", "object": "1"}),
        (
            "drug,gene,disease\nHP:1,x,HP:2",
            {"subject": "drug", "object": "disease", "predicate": "p"},
        ),
        ("from,to,verb\nHP:1,HP:2,p", {"predicate": "verb"}),
    ],
)
def test_options_name_the_columns(tmp_path, text, options):
    assert edges(write(tmp_path / "file", text), **options) == {"HP:1 p HP:2"}


def test_options_say_that_there_is_no_header_and_what_numbers_are(tmp_path):
    file = write(tmp_path / "file", "метформин,p,5562\n".encode("cp1251"))
    options = "--no-header", "--prefix", "entrez", "--encoding", "cp1251"
    cli("load", file, "--store", tmp_path / "store", *options)
    assert objects(tmp_path / "store") == ["http://identifiers.org/ncbigene/5562", "метформин"]


@pytest.mark.parametrize("number", ["100000", "100000.0", "1e+05", '"100,000"'])
def test_a_number_survives_pandas_and_r(tmp_path, number):
    file = write(tmp_path / "file", f"drugbank_id,entrez_id,action\nDB00001,{number},p\n")
    assert edges(file) == {"DRUGBANK:DB00001 p NCBIGene:100000"}


@pytest.mark.parametrize(
    "text",
    [
        "drugbank_id,target,action,source\nDB00001,HP:2,p,lab",
        "source,drug,target,action\nlab,DB00001,HP:2,p",
        "source,target,action,disease\nDB00001,HP:2,p,gout",
        "target,source,action\nHP:2,DB00001,p",
    ],
)
def test_a_source_is_an_end_only_where_no_other_column_can_be(tmp_path, text):
    assert edges(write(tmp_path / "file", text)) == {"DRUGBANK:DB00001 p HP:2"}


@pytest.mark.parametrize(
    "text",
    [
        "drug,target1,target2\na,b,c",
        "drug,target 1,target 2\na,b,c",
        "name,target,source",
        "source,target,drugbank_id",
    ],
)
def test_rival_columns_are_refused(tmp_path, text):
    with pytest.raises(InputError, match="`subject=`"):
        edges(write(tmp_path / "file", f"{text}\nd,e,f"))


@pytest.mark.parametrize(
    ("heading", "cell", "count"),
    [
        ("gene", "NCBIGene:554,207", 2),
        ("gene", "PKD1, MTOR", 2),
        ("disease", "ASTHMA, NASAL", 1),
        ("target", "ARTHRITIS, RHEUMATOID", 1),
    ],
)
def test_a_comma_parts_genes_but_not_a_name_in_capitals(tmp_path, heading, cell, count):
    assert len(edges(write(tmp_path / "file", f'drug,{heading}\nDB00001,"{cell}"'))) == count


def test_a_sif_files_header_is_no_edge(tmp_path):
    text = "PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\nHP:1\tp\tHP:2\n"
    assert edges(write(tmp_path / "file.sif", text)) == {"HP:1 p HP:2"}


def test_a_gene_beside_its_target_names_it(tmp_path):
    sources.load(write(tmp_path / "file", "drug,target,gene\na,a kinase,MTOR"), tmp_path / "store")
    assert "MTOR" in objects(tmp_path / "store")


def test_a_number_that_excel_rounded_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: Excel has rounded"):
        edges(write(tmp_path / "file", "drug,entrez_id\nDB00001,1.00287E+08\n"))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("from,relation,to\nHP:1,p,2-Sep\n", "Excel makes dates of gene symbols"),
        ("from,relation,to\nHP:1,p,5562\n", None),
        ('drug,entrez_id\nDB00001,"207,208"\n', "one number with a comma in it"),
        ("id,name,synonym,synonym\nHP:1,a,b,c\n", "only the first column headed 'synonym'"),
        (SAMPLES["vocabularies"], "these columns were not read: colour."),
        (SAMPLES["ctd"], "left out 1 associations that CTD only inferred"),
        (SAMPLES["two-columns"], "1 rows name no predicate"),
        (SAMPLES["obo"], "left out 1 obsolete terms"),
    ],
)
def test_what_is_left_out_or_doubtful_is_named(tmp_path, caplog, text, note):
    sources.load(write(tmp_path / "file", text), tmp_path / "store")
    assert (note or "bare numbers that nothing names") in caplog.text


def test_semmeddb_has_retired_types_and_corrupt_rows(tmp_path, caplog):
    rows = (
        '"1","2","3","AFFECTS","C0000001","A","alga","1","C0000002","B","rich","1"\n'
        '"2","2","3","AFFECTS","C0000001","A","invt","1","1|medd","B","C0000003","1"\n'
    )
    assert edges(write(tmp_path / "file", rows)) == {"UMLS:C0000001 affects UMLS:C0000002"}
    assert "skipped 1 predications" in caplog.text


def test_every_sheet_is_read_or_the_refusal_names_them(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for title, target in (("one", "HP:2"), ("two", "HP:3")):
        sheet = book.create_sheet(title)
        sheet.append(["subject", "predicate", "object"])
        sheet.append(["HP:1", "p", target])
    book.save(file)
    assert edges(file) == {"HP:1 p HP:2", "HP:1 p HP:3"}
    book.create_sheet("about").append(["Made in March"])
    book.save(file)
    with pytest.raises(InputError, match=r"'one', 'two', 'about'.*`sheet=`"):
        edges(file)
    assert edges(file, sheet="two") == {"HP:1 p HP:3"}


def test_parquet_reads_as_its_table_does(tmp_path):
    pytest.importorskip("pyarrow")
    columns = {"drug": "DB00001", "entrez_id": [1.0, 2.0], "relation": [["p", "q"], ["p"]]}
    pd.DataFrame(columns | {"negated": [None, True]}).to_parquet(tmp_path / "edges")
    ends = ("p NCBIGene:1", "q NCBIGene:1", "not_p NCBIGene:2")
    assert edges(tmp_path / "edges") == {f"DRUGBANK:DB00001 {end}" for end in ends}


def test_owls_class_expressions_are_edges(tmp_path, caplog):
    text = """@prefix : <urn:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :a rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :b ],
        [ owl:onProperty :p ; owl:allValuesFrom :only ],
        [ owl:complementOf [ owl:onProperty :p ; owl:someValuesFrom :never ] ],
        [ owl:onProperty :x ; owl:someValuesFrom :e ] ;
      owl:equivalentClass [ owl:intersectionOf ( :c [ owl:onProperty :q ; owl:hasValue :d ] ) ] .
    :x rdfs:label "Disease_Excludes_Finding" ."""
    ends = ("p urn:b", "subClassOf urn:c", "q urn:d", "not_disease_has_finding urn:e")
    assert edges(write(tmp_path / "file.owl", text)) == {f"urn:a {end}" for end in ends}
    assert "2 class expressions give no edge" in caplog.text
