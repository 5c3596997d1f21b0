"""The shipped members of RDF Portal, with a loopback server in the place of each address."""

import re

import pandas as pd
import pytest

from kgsparql.concepts.identifiers import compact, expand, local_name
from kgsparql.concepts.mention import Mention
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.treatments import stated_treatments
from kgsparql.sources.members_file import read_members, shipped_members
from kgsparql.sources.opening import open_members
from tests import servers
from tests.endpoint import rdfportal as data
from tests.endpoint.shapes import DISEASE, DRUG, NAMES, TYPES
from tests.support import cli

pytestmark = pytest.mark.slow
ROLES = {
    "decreases_amount_or_activity_of": "inhibits",
    "increases_amount_or_activity_of": "activates",
    "interacts_with": "targets",
    "condition_associated_with_gene": "causal_gene",
}


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rdfportal")
    with servers.virtuoso(folder / "server", data.write(folder / "all.nq"), row_cap=1000) as server:
        text = shipped_members()["rdfportal"].read_text()
        local = re.sub(r'(?m)^endpoint = "[^?"]*', f'endpoint = "{server.url}', text)
        (folder / "members.toml").write_text(local)
        entries, _ = read_members(folder / "members.toml")
        assert all(entry.endpoint.startswith(server.url) for entry in entries)
        yield folder / "members.toml"


@pytest.fixture(scope="module")
def graph(members):
    return open_members(members)


def test_each_member_has_the_address_of_its_profile():
    entries, _ = read_members(shipped_members()["rdfportal"])
    assert len(entries) == 4
    assert all(entry.endpoint == load_profile(entry.profile).endpoint for entry in entries)


def test_the_members_join_into_the_graph_that_was_split(graph):
    edges = graph.edges([*data.DRUGS, *data.GENES, *data.CONDITIONS])
    roles = graph.roles(edges["predicate"].unique())
    rows = zip(edges["concept"], edges["predicate"], edges["neighbour"], strict=True)
    expected = {(s, ROLES[local_name(p)], o) for s, p, o in data.MECHANISMS + data.DISEASE_GENES}
    expected |= {(s, "phenotype", o) for s, _, o in data.FINDINGS}
    expected |= {(s, "hierarchy", o) for s, _, o in data.PARENTS}
    assert {(c, roles[p], n) for c, p, n in rows} == expected | {e[::-1] for e in expected}
    parents = graph.parents(data.DISEASES)
    assert {(c, p) for c in parents for p in parents[c]} == {(s, o) for s, _, o in data.PARENTS}


def test_either_ontology_alone_maps_a_disease(graph):
    members = {member.name: member for member in graph.members}
    for name, remainder in (("medgen", 1), ("mondo", 0)):
        disease = next(d for d in data.DISEASES if data.NUMBERS[d] % 4 == remainder)
        term = expand(f"MONDO:{data.NUMBERS[disease]:07}")
        mapped = members[name].values("mappings", [term], *members[name].profile.same)[term]
        assert {compact(iri) for iri in mapped if "mesh" not in iri} == {compact(disease)}


def test_names_and_types_come_from_the_member_that_knows_best(graph):
    concepts = [*data.DRUGS, *data.GENES, *data.CONDITIONS]
    names, types = graph.names(concepts), graph.types(concepts)
    assert {c: names[c].lower() for c in concepts} == {c: NAMES[c].lower() for c in concepts}
    cancer = next(c for c in data.DISEASES if TYPES[c] == "T191")
    assert (types[cancer], types[DRUG]) == (("Neoplastic Process",), ("Pharmacologic Substance",))
    assert all("Gene or Genome" in types[gene] for gene in data.GENES)


def test_each_members_names_and_codes_lead_to_one_concept(graph):
    gene = data.GENES[0]
    d, m, g = (data.NUMBERS[concept] for concept in (DISEASE, DRUG, gene))
    diseases = ["C0085413", f"MESH:D9{d}", f"OMIM:60{d}", f"MONDO:9{d:06}", f"Sjogren syndrome {d}"]
    for end, concept, texts in (
        ("disease", DISEASE, [NAMES[DISEASE], *diseases]),
        ("drug", DRUG, ["DB00331", "metformin", f"Brand{m}", f"CHEMBL9{m}"]),
        ("gene", gene, [NAMES[gene].lower(), f"alias{g}", f"P0{g}", f"HGNC:{g}"]),
    ):
        found = graph.resolve(map(Mention, texts), end).found
        assert found == dict.fromkeys(map(Mention, texts), concept)


def test_chembls_indications_are_the_reference_set(graph):
    pairs = stated_treatments(graph)
    found = graph.resolve(map(Mention, {*pairs["drug"], *pairs["disease"]})).found
    rows = pairs.itertuples(index=False)
    assert {(found[Mention(a)], found[Mention(b)]): status for a, b, status in rows} == {
        pair: "Approved" if approved else "Trial" for pair, approved in data.INDICATIONS.items()
    }


def test_a_disease_is_ranked_with_no_other_input(members, tmp_path):
    cli("rank", "C0085413", "--members", members, "-o", tmp_path / "ranking.csv")
    table = pd.read_csv(tmp_path / "ranking.csv", index_col="drug")
    assert table.loc["DRUGBANK:DB06212", "known_status"] in ("Approved", "Treatment in the graph")
    genes = {gene for disease, _, gene in data.DISEASE_GENES if disease == DISEASE}
    reaching = table.index.isin([compact(d) for d, _, gene in data.MECHANISMS if gene in genes])
    assert table["score"][reaching].median() > table["score"][~reaching].median()
