"""What the graph's own mappings may merge, and that threads agree on it."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.concepts.lens import Lens, Mappings
from tests.graphs import EX, graph_of

DB, CUI = "http://identifiers.org/drugbank/DB0000", "http://identifiers.org/umls/C000000"
CHEMBL, GENE = "http://identifiers.org/chembl.compound/CHEMBL", "http://identifiers.org/ncbigene/"
PROTEIN = "http://purl.uniprot.org/uniprot/P0000"
NODES = [space + str(n) for space in (DB, CUI, CHEMBL, GENE, PROTEIN, EX) for n in (1, 2)]


def finder(pairs):
    both = {*pairs, *(pair[::-1] for pair in pairs)}
    return lambda concepts: {c: {b for a, b in both if a == c} for c in concepts}


def merged(*pairs, own=()):
    """The groups of more than one concept."""
    groups = Lens(own, Mappings(finder(pairs))).groups(iri for pair in pairs for iri in pair)
    return {group for group in groups.values() if len(group) > 1}


def test_drugs_that_share_a_protein_stay_apart_and_the_protein_keeps_its_gene(caplog):
    links = (DB + "1", PROTEIN + "1"), (DB + "2", PROTEIN + "1"), (PROTEIN + "1", GENE + "1")
    assert merged(*links) == {(GENE + "1", PROTEIN + "1")}
    assert "kept apart" in caplog.text


def test_drugs_that_share_a_code_keep_their_own_aliases_and_neither_takes_the_code():
    links = (DB + "1", CUI + "1"), (DB + "2", CUI + "1"), (DB + "1", CHEMBL + "1")
    assert merged(*links) == {(DB + "1", CHEMBL + "1")}
    assert merged((CHEMBL + "1", CUI + "1"), (CHEMBL + "2", CUI + "1")) == set()


def test_drugs_of_two_registers_meet_on_their_own_atc_code_but_not_on_a_class():
    def through(code):
        return merged(
            *((drug + "1", "http://identifiers.org/atc/" + code) for drug in (DB, CHEMBL))
        )

    assert not through("C03XA") and len(through("C03XA01")) == 1


def test_salts_direct_links_and_the_users_own_pairs_do_merge():
    salts = (CHEMBL + "1", DB + "1"), (CHEMBL + "2", DB + "1")
    assert merged(*salts) == {(DB + "1", CHEMBL + "1", CHEMBL + "2")}
    assert merged((DB + "1", DB + "2")) == {(DB + "1", DB + "2")}
    insulin = (PROTEIN + "1", DB + "1")
    assert merged(insulin, own=[insulin]) == {insulin[::-1]}


def test_types_tell_drugs_and_proteins_apart_where_identifiers_dont():
    graph = graph_of(
        """:g { :a umls:hasSTY sty:T121 ; owl:sameAs <urn:x:class> .
        :b umls:hasSTY sty:T121 ; owl:sameAs <urn:x:class> .
        :c umls:hasSTY sty:T121 ; owl:sameAs :protein . :protein biolink:category biolink:Protein .
        db:DB00072 owl:sameAs cui:C0728747 . cui:C0728747 umls:hasSTY sty:T116 }"""
    )
    assert graph.heads(EX + name for name in "abc") == {}
    assert graph.find("C0728747") == "http://identifiers.org/drugbank/DB00072"


def test_a_concept_that_loading_joined_to_another_never_leads():
    joined = "<https://w3id.org/kgsparql/vocab#joinedTo>"
    graph = graph_of(f":g {{ cui:C0000001 skos:exactMatch :new ; {joined} :new }}")
    assert graph.heads([CUI + "1"]) == {CUI + "1": EX + "new"}


@given(st.lists(st.tuples(*[st.sampled_from(NODES)] * 2), max_size=12), st.permutations(NODES))
def test_groups_dont_depend_on_the_order_of_asking_and_never_mix_kinds(pairs, order):
    at_once, in_turn = (Lens([], Mappings(finder(pairs))) for _ in range(2))
    groups = at_once.groups(NODES)
    assert {iri: in_turn.groups([iri])[iri] for iri in order} == groups
    for iri, group in groups.items():
        text = " ".join(group)
        assert iri in group and all(groups[other] == group for other in group)
        assert not ((DB in text or CHEMBL in text) and (GENE in text or PROTEIN in text))
        if text.count(DB) == 2:
            assert {(DB + "1", DB + "2"), (DB + "2", DB + "1")} & set(pairs)


def test_threads_never_see_half_a_group():
    chain = [f"{EX}{n}" for n in range(9, 0, -1)]
    find, start = finder(list(pairwise(chain))), threading.Barrier(8)

    def slowly(concepts):
        time.sleep(random.Random(min(concepts)).random() / 200)
        return find(concepts)

    def head(iri):
        start.wait()
        return lens.heads([iri])[iri]

    lens = Lens([], Mappings(slowly))
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(head, chain[:8])) == {chain[-1]}


def test_a_failure_halfway_along_a_chain_leaves_no_wrong_group():
    find, failures = finder([(EX + "c", EX + "b"), (EX + "b", EX + "a")]), [OSError]

    def failing(concepts):
        if EX + "b" in concepts and failures:
            raise failures.pop()
        return find(concepts)

    lens = Lens([], Mappings(failing))
    with pytest.raises(OSError):
        lens.heads([EX + "c"])
    assert lens.heads([EX + "c"]) == {EX + "c": EX + "a"}
