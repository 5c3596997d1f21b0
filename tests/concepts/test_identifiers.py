import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.concepts.identifiers import compact, expand, parse


@pytest.mark.parametrize(
    "text",
    [
        "C0085413",
        "c0085413",
        " UMLS:C0085413 ",
        "umls:c0085413",
        "UMLS C0085413",
        "UMLS: C0085413",
        "UMLS_CUI:C0085413",
        "http://identifiers.org/umls/C0085413",
        "<https://identifiers.org/umls:C0085413>",
        "http://linkedlifedata.com/resource/umls/id/C0085413",
    ],
)
def test_every_spelling_gives_one_curie(text):
    assert compact(text) == "UMLS:C0085413"


SPELLINGS = {
    "DRUGBANK:DB00331": ["http://www.drugbank.ca/drugs/DB00331"],
    "DOID:898": ["http://identifiers.org/doid/DOID:898", "DOID:DOID:898", "DOID_898"],
    "OMIM:173900": [
        "http://identifiers.org/mim/173900",
        "http://purl.uniprot.org/mim/173900",
        "MIM:173900",
        "OMIM #173900",
        "OMIM:#173900",
    ],
    "OMIMPS:173900": ["OMIM:PS173900", "https://omim.org/phenotypicSeries/PS173900"],
    "orphanet:730": ["ORPHA:730", "Orphanet_730", "ORPHA730", "Orphanet:730"],
    "NCBIGene:5310": ["http://www.ncbi.nlm.nih.gov/gene/5310", "GeneID:5310"],
    "HGNC:9008": ["HGNC:HGNC:9008", "http://identifiers.org/hgnc/9008"],
    "ENSEMBL:ENSG00000008710": ["ENSG00000008710", "ensg00000008710.20"],
    "UniProtKB:P98161": ["uniprot:P98161", "http://identifiers.org/uniprot/P98161"],
    "REACT:R-HSA-165159": ["R-HSA-165159", "Reactome:R-HSA-165159.3"],
    "EFO:0000270": ["EFO_0000270"],
    "CHEMBL.COMPOUND:CHEMBL25": ["CHEMBL25", "ChEMBL:CHEMBL25"],
    "MEDGEN:9730": ["http://www.ncbi.nlm.nih.gov/medgen/9730"],
    "UMLS:C0085413": ["http://www.ncbi.nlm.nih.gov/medgen/C0085413", "MedGen:C0085413"],
}


@pytest.mark.parametrize("curie", SPELLINGS)
def test_the_forms_of_public_sources_are_read_and_looked_for(curie):
    for text in SPELLINGS[curie]:
        assert compact(text) == curie
        assert not text.startswith("http") or text in parse(curie).iris
    assert {compact(iri) for iri in parse(curie).iris} == {curie}


@pytest.mark.parametrize(
    "text", ["mesh infection", "SKI-606", "vitamin B12", "P2RY12", "a" + ":" * 10_000]
)
def test_names_are_no_identifiers(text):
    assert parse(text) is None


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip))
def test_an_expanded_name_survives_a_round_trip(text):
    iri = expand(text)
    assert expand(compact(iri)) == iri
