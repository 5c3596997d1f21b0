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


@pytest.mark.parametrize("text", ["mesh infection", "SKI-606", "vitamin B12", "a" + ":" * 10_000])
def test_names_are_no_identifiers(text):
    assert parse(text) is None


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip))
def test_an_expanded_name_survives_a_round_trip(text):
    iri = expand(text)
    assert expand(compact(iri)) == iri
