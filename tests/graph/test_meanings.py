"""A disease's name means what its user most likely meant, or the user is asked."""

import pytest

from kgsparql.errors import AmbiguousConceptError
from kgsparql.ranking.named import find_all
from tests.graphs import EX, graph_of

DISEASES = {
    "sarcoma": ("myeloid sarcoma", "MS", 1),
    "sclerosis": ("Multiple sclerosis", "disseminated sclerosis", 2),
    "syndrome": ("Minor syndrome", "little known", 1),
    "fibrosis": ("cystic fibrosis", "CF", 2),
    "fibroma": ("cardiac fibroma", "heart tumour", 1),
    "mapped": ("neutropenia", "low count", 1),
    "twin": ("NEUTROPENIA", "few cells", 0),
    "wart": ("wart", "lump", 1),
    "cyst": ("cyst", "lump", 0),
    "one": ("sunburn", "burn one", 1),
    "two": ("Sunburn", "burn two", 2),
}


@pytest.fixture(scope="module")
def graph():
    lines = (
        f':{key} umls:hasSTY sty:T047 ; rdfs:label "{name}" ; skos:altLabel "{synonym}" '
        + "".join(f'; oio:hasDbXref "MESH:D{number}{code}" ' for code in range(codes))
        for number, (key, (name, synonym, codes)) in enumerate(DISEASES.items())
    )
    return graph_of(" .\n".join(lines) + " .")


@pytest.mark.parametrize(
    ("text", "key"), [("CF", "fibrosis"), ("neutropenia", "mapped"), ("NEUTROPENIA", "mapped")]
)
def test_a_name_with_one_likely_meaning_is_found(graph, text, key):
    assert [found.iri for found in find_all(graph, [text], "disease").concepts] == [EX + key]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ms", {"myeloid sarcoma", "Multiple sclerosis"}),
        ("lump", {"wart", "cyst"}),
        ("sunburn", {"sunburn", "Sunburn"}),
    ],
)
def test_any_other_is_refused_with_its_choices(graph, text, names):
    with pytest.raises(AmbiguousConceptError) as caught:
        find_all(graph, [text], "disease")
    assert {name for _, name in caught.value.choices} == names


@pytest.mark.parametrize(("text", "key"), [("neutropenia", "twin"), ("sunburn", "one")])
def test_of_two_twins_the_one_with_known_pairs_is_taken(graph, text, key):
    found = find_all(graph, [text], "disease", lambda iri: int(iri == EX + key))
    assert [concept.iri for concept in found.concepts] == [EX + key]


def test_a_doubted_abbreviation_costs_a_batch_nothing_else(graph):
    found = find_all(graph, ["MS", "CF"], "disease")
    assert [concept.iri for concept in found.concepts] == [EX + "fibrosis"]
    assert [failure.text for failure in found.failures] == ["MS"]
