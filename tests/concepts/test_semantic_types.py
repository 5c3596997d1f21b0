import pytest

from kgsparql.concepts.semantic_types import all_groups, all_types, find_type, group_of
from tests.support import shared


@pytest.mark.parametrize("edition", [127, 133])
def test_the_table_agrees_with_the_nlm(edition):
    lines = shared(f"umls/SemGroups-{edition}-types.txt").read_text().splitlines()
    theirs = {tuple(line.split("|")[1:]) for line in lines if line}
    assert len(theirs) == edition
    assert theirs <= {(kind.group, kind.code, kind.name) for kind in all_types()}
    assert len(all_groups()) == 15


def test_a_type_is_found_by_any_spelling():
    spellings = ["T119", "lipd", "Lipid", "http://purl.bioontology.org/ontology/STY/T119"]
    assert {find_type(text).name for text in spellings} == {"Lipid"}
    assert find_type("Amino.Acid..Peptide..or.Protein").code == "T116"


def test_the_group_with_most_types_wins_and_the_alphabet_breaks_a_tie():
    assert group_of(["Gene or Genome", "Nucleotide Sequence", "Enzyme"]).startswith("Genes")
    assert group_of(["Gene or Genome", "Enzyme"]) == "Chemicals & Drugs"
    assert group_of(["biolink:Exposure"]) is None
