import pandas as pd
import pytest

from kgsparql.errors import InputError
from kgsparql.tables import read_lens, read_list, read_types
from tests.support import PAPER, shared

METFORMIN, SIROLIMUS = "DRUGBANK:DB00331", "DRUGBANK:DB00877"
SSSOM = """# curie_map:
#   lab: https://lab.example/id/
#   u: http://identifiers.org/umls/
# comment: one stray ", and a drug
subject_id\tpredicate_id\tobject_id\tpredicate_modifier
lab:1\tskos:exactMatch\tu:C0085413
lab:2\tskos:exactMatch\tu:C0085413\tNot
lab:3\tskos:broadMatch\tu:C0085413
lab:4\tskos:exactMatch\tsssom:NoTermFound
mondo:0004691\towl:equivalentClass\tu:C0085413
"""


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("metformin\n\ndb00877\nMetformin\n", ["metformin", SIROLIMUS]),
        ("2,4-dinitrophenol\nInsulin, human\n", ["2,4-dinitrophenol", "Insulin, human"]),
        ('Drug\n"Insulin, human"\nInsulin, pork\n', ["Insulin, human", "Insulin, pork"]),
        ("a\nb\nEruption, Drug\nc\n", ["a", "b", "Eruption, Drug", "c"]),
        ("a;;\nb;;\n", ["a", "b"]),
        ("a\n# drugs\nb\n", ["a", "b"]),
        ("1. a\n2) b\n- c\n", ["a", "b", "c"]),
        ("DB00331, DB00877\n", [METFORMIN, SIROLIMUS]),
        ("Metformin;DB00331\nSirolimus;DB00877\nc\n", [METFORMIN, SIROLIMUS, "c"]),
        ("Candidates\n\nName\na\n", ["a"]),
        ("ID,Name\n1,a\n2,b\n", ["a", "b"]),
        ("Name,Identifier\na,DB00331\nb,\n", [METFORMIN, "b"]),
        ("Name,Type\na,drug\nb,drug\n", ["a", "b"]),
        ('"","x"\n"1","a"\n"2","b"\n', ["a", "b"]),
        ("rank,drug,drug_name,disease\n1,DB00331,Metformin,C0085413\n", [METFORMIN]),
    ],
)
def test_lists_as_people_write_them(saved, content, entries):
    assert [entry.text for entry in read_list(saved(content), kind="drug")] == entries


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("drug\n", "names no drug"),
        ("a\tb\nc\td\n", "none is headed 'drug'"),
        ("DB00331,C0085413\nDB00877,C0085413\n", "none is headed 'drug'"),
        ("DB00331\nCompound\nDB00877\n", "line 2: this reads as a heading"),
    ],
)
def test_a_doubtful_list_is_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_list(saved(content), kind="drug")


def test_lists_from_python():
    names = ["db00331", " b", None]
    for source in (names, iter(names), pd.Series(names), pd.DataFrame({"mine": names})):
        assert read_list(source, kind="drug") == [(METFORMIN, ""), ("b", "")]


def test_the_papers_lists():
    candidates = read_list(shared("paper/adpkd-candidates.csv"), kind="drug")
    assert len(candidates) == 25
    assert ("CHEMSPIDER:221421", "S3I-201") in candidates
    path = shared(PAPER + "Disease or Syndrome list.csv")
    names = {line.strip(' "').lower() for line in path.read_text("utf-8-sig").splitlines()}
    assert {disease.text.lower() for disease in read_list(path, kind="disease")} == names


def test_sssom_gives_its_exact_matches(saved):
    assert read_lens(saved(SSSOM)) == [
        ("https://lab.example/id/1", "UMLS:C0085413"),
        ("MONDO:0004691", "UMLS:C0085413"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "SKI-606,bosutinib\nrapamycin,db00877\n",
        "Same drugs\n\nSKI-606\tbosutinib\nrapamycin\tDB00877\n",
        "Alias;Drug\nSKI-606;bosutinib\nrapamycin;DB00877\n",
        "to,from,how\nbosutinib,SKI-606,\nDB00877,rapamycin,exact\na,b,broader\n",
    ],
)
def test_a_lens_of_two_columns(saved, content):
    assert read_lens(saved(content)) == [("SKI-606", "bosutinib"), ("rapamycin", SIROLIMUS)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\nc,d,e\n", "line 2: a lens needs two cells"),
        ("predicate_id,object_id\nskos:exactMatch,a:b\n", "a lens needs two cells"),
        ("from,to\na,\n", "line 2: one end is missing"),
        ("# curie_map: [\nsubject_id,object_id\na,b\n", "curie_map"),
    ],
)
def test_a_doubtful_lens_is_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_lens(saved(content))


def test_published_mappings():
    assert ("MONDO:0000001", "MESH:D004194") in read_lens(shared("formats/sssom/mondo*"))
    with pytest.raises(InputError, match="no exact match"):
        read_lens(shared("formats/sssom/hp_hasdbxref*"))


@pytest.mark.parametrize(
    "content",
    [
        "C0000001|T116|A1|Amino Acid, Peptide, or Protein|AT1|256|\nC0000001|T047|B2|x|AT2||\n",
        "C0000001\tAmino Acid, Peptide, or Protein\nC0000001\tdsyn\nC0000001\tT047\n",
        'Type,Entity\n"sty:T116, sty:T047",umls:C0000001\n',
    ],
)
def test_types(saved, content):
    assert read_types(saved(content)) == {
        "UMLS:C0000001": ("Amino Acid, Peptide, or Protein", "Disease or Syndrome")
    }


def test_an_unknown_type_is_named(saved):
    with pytest.raises(InputError, match="line 2: 'T999' isn't a UMLS semantic type"):
        read_types(saved("a,T047\nb,T999\n"))
