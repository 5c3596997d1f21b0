"""The rules that join the open graph, on a few made-up facts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.sources.catalogue.joining import join
from kgsparql.sources.catalogue.verbs import ALIAS, KEY, LITERALS
from kgsparql.sources.facts import NAME, PARENT, SAME, SYNONYM, XREF, concept

VERBS = {
    "name": NAME,
    "synonym": SYNONYM,
    "xref": XREF,
    "same": SAME,
    "is_a": PARENT,
    "alias": ALIAS,
}
A, B, C = (f"UMLS:C000000{n}" for n in "123")


def joined(*statements, keep_nameless=True):
    facts = []
    for statement in statements:
        subject, verb, value = statement.split(" ", 2)
        verb = VERBS.get(verb, f"urn:{verb}")
        iri = KEY + subject if subject.startswith("key:") else concept(subject)
        facts.append((iri, verb, value if verb in LITERALS else concept(value)))
    graph = join({"source": facts}, keep_nameless=keep_nameless)
    return {
        f"{compact(subject)} {local_name(verb)} {compact(value).rpartition('/')[2]}"
        for subject, verb, value in graph.sources["source"] + graph.added
    }


def test_twins_meet_on_a_cui_and_keep_their_names_and_identifiers():
    assert joined(
        f"MONDO:1 same {A}",
        f"{A} name gouty arthritis",
        f"DOID:1 xref {A}",
        "DOID:1 xref MESH:D1",
        "DOID:1 in UBERON:1",
        "NCIT:C1 name Arthritis, Gouty",
        "NCIT:C1 is_a NCIT:C2991",
    ) >= {
        f"{A} in UBERON:1",
        f"{A} subClassOf NCIT:C2991",
        f"{A} label gouty arthritis",
        f"{A} altLabel Arthritis, Gouty",
        f"{A} ruleAssignedType T047",
        *(f"{A} hasDbXref {other}" for other in ("MONDO:1", "DOID:1", "MESH:D1", "NCIT:C1")),
    }


def test_abbreviations_and_namesakes_of_another_kind_are_no_twins():
    facts = joined(
        f"{A} name AML",
        "DOID:1 name angiomyolipoma",
        "DOID:1 synonym AML",
        "DOID:1 is_a DOID:2",
        "DrugCentral:1 name AML",
        "DrugCentral:1 binds NCBIGene:1",
        "NCBIGene:1 name AML",
    )
    assert facts >= {
        "DOID:1 subClassOf DOID:2",
        "DrugCentral:1 binds NCBIGene:1",
        "NCBIGene:1 label AML",
    }
    assert not [fact for fact in facts if A in fact]


def test_a_term_with_several_cuis_gives_its_children_to_one():
    facts = joined(
        *(f"{A} name gout", f"{B} name tophus", "DOID:1 name gout"),
        *(f"DOID:1 xref {A}", f"DOID:1 xref {B}", "DOID:1 is_a DOID:2", "DOID:3 is_a DOID:1"),
    )
    assert {fact for fact in facts if "subClassOf" in fact} == {
        f"{A} subClassOf DOID:2",
        f"{B} subClassOf DOID:2",
        f"DOID:3 subClassOf {A}",
    }


@given(
    st.lists(
        st.builds(
            "{} {}".format,
            st.sampled_from(["DOID:1", "DOID:2", "MONDO:1", "NCIT:C1"]),
            st.sampled_from(
                [f"{verb} {cui}" for verb in ("xref", "same") for cui in (A, B, C)]
                + ["name arthritis", "synonym bursitis", "xref NCIT:C1"]
            ),
        )
    )
)
def test_no_mappings_merge_two_cuis(mappings):
    own = [f"{cui} with NCBIGene:{n}" for n, cui in enumerate((A, B, C))]
    facts = joined(f"{A} name arthritis", f"{B} name bursitis", *own, *mappings)
    assert {fact for fact in facts if " with " in fact} == set(own)


def test_keys_give_way_to_concepts_or_drop_their_edges():
    facts = joined("key:1 same DB00001", "key:1 same DB00002", f"key:1 p {A}", f"key:2 p {B}")
    assert {f for f in facts if " p " in f} == {f"DRUGBANK:DB0000{n} p {A}" for n in "12"}


def test_a_qualified_name_goes_under_the_disease_that_it_names():
    placed = {"keratitis": 1, "small cell carcinoma": 2, "stroke": 3}
    orphans = {
        "Bacterial keratitis": "DOID:1",
        "Keratitis due to contact lens": "DOID:1",
        "Small cell carcinoma recurrent": "DOID:2",
        "Non-small cell carcinoma": None,
        "Prevention of keratitis": None,
        "Heat stroke": None,
    }
    known = [f"DOID:{n} {s}" for name, n in placed.items() for s in (f"name {name}", "is_a DOID:4")]
    for name, parent in orphans.items():
        facts = joined(*known, f"{A} name {name}")
        parents = [fact.split()[2] for fact in facts if fact.startswith(f"{A} subClassOf")]
        assert parents == ([parent] if parent else []), name


def test_only_long_names_get_initials_and_never_a_word_in_use():
    names = ["acute bilateral cystic dental eruption", "late upper pole ulcer syndrome", "lupus"]
    names.append("acute bilateral cystic eruption")
    terms = [(f"DOID:{n} name {name}", f"DOID:{n} is_a DOID:9") for n, name in enumerate(names)]
    facts = joined(*(statement for term in terms for statement in term))
    assert [fact for fact in facts if "altLabel" in fact] == ["DOID:0 altLabel ABCDE"]


def test_a_key_stands_for_the_concept_that_its_term_moved_to():
    facts = joined(f"MONDO:1 same {A}", "key:OMIM:1 same MONDO:1", "key:OMIM:1 has HP:1")
    assert f"{A} has HP:1" in facts


def test_a_retired_term_hands_its_children_to_its_parents():
    facts = joined(
        *("MONDO:1 name cystinuria", "MONDO:3 name aminoaciduria"),
        *("MONDO:1 is_a MONDO:2", "MONDO:2 is_a MONDO:2", "MONDO:2 is_a MONDO:3"),
        keep_nameless=False,
    )
    assert "MONDO:1 subClassOf MONDO:3" in facts
    assert not [fact for fact in facts if "MONDO:2" in fact]


def test_an_alias_yields_to_the_name_of_another_concept_of_its_kind():
    facts = joined(
        *("NCBIGene:1 name PKD1", "NCBIGene:2 name PRKD1", f"{A} name PKD"),
        *("NCBIGene:2 alias pkd1", "NCBIGene:2 alias PKD"),
        *(f"{A} with NCBIGene:1", f"{A} with NCBIGene:2"),
    )
    assert {fact for fact in facts if "altLabel" in fact} == {"NCBIGene:2 altLabel PKD"}


def test_a_phenotype_is_the_disease_of_its_name_but_not_of_its_synonym():
    facts = joined(
        *(f"{A} name scoliosis", "HP:1 name Scoliosis", "HP:1 is_a HP:3"),
        *(f"{B} name Friedreich disease", "HP:2 name Hemifacial hypertrophy"),
        *("HP:2 synonym Friedreich's disease", "HP:2 is_a HP:3"),
    )
    assert {fact for fact in facts if "subClassOf" in fact} == {
        f"{A} subClassOf HP:3",
        "HP:2 subClassOf HP:3",
    }


def home_of_a_late_term(label, name, *statements):
    facts = joined(
        *(f"MONDO:1 same {A}", f"{A} name {label}", "MONDO:1 is_a MONDO:2", *statements),
        *(f"NCIT:C1 name {name}", "NCIT:C1 is_a NCIT:C2991", "NCIT:C1 in UBERON:1"),
    )
    return next(fact.split()[0] for fact in facts if fact.endswith("in UBERON:1"))


@pytest.mark.parametrize(
    ("label", "verb", "name", "home"),
    [
        ("mucopolysaccharidosis type 3", "synonym", "Sanfilippo Syndrome", A),
        ("glutaryl-CoA dehydrogenase deficiency", "alias", "Glutaric Acidemia Type 1", A),
        ("neutrophil actin syndrome", "alias", "Dysplastic Nevus Syndrome", "NCIT:C1"),
        ("X-linked sideroblastic anemia 1", "alias", "Sideroblastic Anemia", "NCIT:C1"),
    ],
)
def test_a_term_left_alone_joins_the_disease_that_is_also_called_so(label, verb, name, home):
    assert home_of_a_late_term(label, name, f"MONDO:1 {verb} {name}") == home


@pytest.mark.parametrize(
    ("name", "home"),
    [
        ("Hyperoxaluria Type IIIA", A),
        ("Hyperoxaluria, Type 3a", A),
        ("Hyperoxaluria II", "NCIT:C1"),
    ],
)
def test_a_type_is_the_same_in_roman_numerals(name, home):
    assert home_of_a_late_term("hyperoxaluria 3A", name) == home


def test_a_subtype_among_the_synonyms_stays_apart():
    listed = ["MONDO:1 synonym lung sarcoma", "MONDO:1 synonym anal sarcoma"]
    for name in ("Sarcoma", "Anal Sarcoma"):
        other = [f"NCIT:C2 name {name}", "NCIT:C2 is_a NCIT:C2991"]
        assert home_of_a_late_term("sarcoma", "Lung Sarcoma", *listed, *other) == "NCIT:C1"
