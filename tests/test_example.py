"""The example was written from memory, so its facts are checked against published data."""

import gzip
import re
from collections import defaultdict

import pyoxigraph as ox
import pytest

from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.concepts.semantic_types import find_type
from kgsparql.files import bundled
from kgsparql.tables import read_list, read_reference
from tests.support import REPODB, shared

EXAMPLE = bundled("example")
LABEL = re.compile(r'^<(\S+)> <\S+#label> "(.*)" <', re.MULTILINE)


@pytest.fixture(scope="module")
def facts():
    """predicate -> subject -> objects"""
    facts = defaultdict(lambda: defaultdict(list))
    for quad in ox.parse(path=EXAMPLE / "graph.trig"):
        assert quad.graph_name.value.startswith("https://w3id.org/kgsparql/source/example-")
        subject, value = compact(quad.subject.value), compact(quad.object.value)
        facts[local_name(quad.predicate.value)][subject].append(value)
    return facts


@pytest.fixture(scope="module")
def reference():
    return read_reference(EXAMPLE / "reference.csv")


def words(name):
    return {word.rstrip("s") for word in re.findall(r"\w\w+", name.lower())}


@pytest.mark.parametrize("name", ["graph.trig", "reference.csv", "candidates.csv"])
def test_each_file_says_what_it_is(name):
    assert re.match("#.*Model-written.*illustration", (EXAMPLE / name).read_text())


def test_every_concept_has_a_name_and_a_type(facts):
    edges = [facts[p] for p in facts if p not in ("label", "altLabel", "hasSTY")]
    concepts = {c for edge in edges for subject, ends in edge.items() for c in (subject, *ends)}
    assert concepts == set(facts["label"]) == set(facts["hasSTY"])
    assert all(find_type(kind) for kinds in facts["hasSTY"].values() for kind in kinds)
    assert not any("treat" in predicate for predicate in facts)
    assert "ADPKD" in facts["altLabel"]["UMLS:C0085413"]


def test_the_tables_name_concepts_as_the_graph_does(facts, reference):
    for pair in reference.pairs.itertuples():
        assert facts["label"][pair.drug] == [pair.drug_name]
        assert facts["label"][pair.disease] == [pair.disease_name]
    *candidates, absent = read_list(EXAMPLE / "candidates.csv", kind="drug")
    assert all(facts["label"][drug] == [name] for drug, name in candidates)
    assert absent.text not in facts["label"]


def test_the_reference_set_can_be_cross_validated(reference):
    assert not reference.dropped
    assert reference.pairs.approved.value_counts().min() >= 20
    assert (reference.pairs.groupby("disease").approved.nunique() == 2).sum() >= 5


def test_outcomes_and_names_agree_with_repodb(reference):
    both = reference.pairs.merge(read_reference(shared(REPODB)).pairs, on=["drug", "disease"])
    assert len(both) == len(reference.pairs)
    assert both.approved_x.equals(both.approved_y)
    assert both.drug_name_x.str.lower().equals(both.drug_name_y.str.lower())
    assert both.disease_name_x.str.lower().equals(both.disease_name_y.str.lower())


def test_identifiers_mean_what_published_sources_say(facts):
    with gzip.open(shared("graphs/open-graph.nq.gz"), "rt", encoding="utf-8") as file:
        labels = LABEL.findall("".join(line for line in file if "#label>" in line))
    repodb = read_reference(shared(REPODB)).pairs
    labels += [*repodb[["drug", "drug_name"]].values, *repodb[["disease", "disease_name"]].values]
    published = defaultdict(list)
    for identifier, name in labels:
        published[compact(identifier)].append(words(name))
    wrong = {
        concept: (names, published[concept])
        for concept, names in facts["label"].items()
        if not any(
            words(name) in published[concept] for name in names + facts["altLabel"].get(concept, [])
        )
    }
    # The published files don't have these three at all.
    assert set(wrong) == {"MESH:D013004", "MESH:D000091203", "UBERON:0002038"}
    assert not any(published[concept] for concept in wrong)
