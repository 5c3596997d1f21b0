import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.concepts.names import name_key, name_keys


@pytest.mark.parametrize(
    ("typed", "listed"),
    [
        ("Friedreich's ataxia", "Friedreich ataxia"),
        ("FRIEDREICH\u2019S ATAXIA", "Friedreich ataxia"),
        ("Crohns disease", "Crohn\u00b4s disease"),
        ("Graves' disease", "Graves disease"),
        ("Sjögren syndrome", "Sjogren's syndrome"),
        ("Sjøgren", "SJÖGREN"),
        ("\u03b1-1 antitrypsin", "alpha 1-antitrypsin"),
        ("ß-thalassemia", "Β thalassemia"),
        ("Gerstmann\u2013Sträußler", "Gerstmann-Straussler"),
        ("interferon λ", "Interferon\u00a0lambda"),
        ("Gleevec®\u200b", "gleevec"),
    ],
)
def test_spellings_of_one_name_share_a_key(typed, listed):
    assert name_keys(typed) & name_keys(listed)


@pytest.mark.parametrize(
    ("one", "other"),
    [("H1-2", "H12"), ("Wells syndrome", "Well syndrome"), ("(+)-x", "(-)-x"), ("-", "'")],
)
def test_different_names_share_none(one, other):
    assert not name_keys(one) & name_keys(other)


@given(st.text("aeinosuçéöñÅβΩ '-1", max_size=12))
def test_case_and_unicode_form_never_matter(name):
    forms = (name.upper(), unicodedata.normalize("NFD", name), f" {name}\t")
    assert {name_key(form) for form in forms} == {name_key(name)}
