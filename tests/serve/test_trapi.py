"""TRAPI, checked against the Translator's own object model."""

from importlib.util import find_spec

import pytest

from kgsparql.serve.trapi.predicates import PREDICATES, QUALIFIED, in_biolink
from tests.support import require

pytestmark = pytest.mark.slow
ADPKD = "UMLS:C0085413"


def query(drug=None, disease=None, **edge):
    nodes = {
        "sn": {"categories": ["biolink:ChemicalEntity"], **(drug or {})},
        "on": {"categories": ["biolink:Disease"], **(disease or {})},
    }
    asked = {"subject": "sn", "object": "on", "predicates": ["biolink:treats"]}
    edges = {"t": {**asked, "knowledge_type": "inferred", **edge}}
    return {"message": {"query_graph": {"nodes": nodes, "edges": edges}}}


def ask(server, body, status=200, top=3):
    reply = server.client.post("/trapi/query", params={"top": top}, json=body)
    assert reply.status_code == status, reply.text
    return reply.json()


def scores(response, key="sn"):
    results = response["message"]["results"]
    return [(r["node_bindings"][key]["ids"][0], r["analyses"][0]["score"]) for r in results]


def ranked(server, end, **asked):
    return [(row[end], row["score"]) for row in server.get("/api/rank", **asked).json()["ranking"]]


def test_what_treats_a_disease(server):
    response = ask(
        server, query(disease={"ids": ["umls:C0085413"]}) | {"parameters": {"timeout": 9}}
    )
    assert scores(response) == ranked(server, "drug", disease=ADPKD, top=3)
    assert response["parameters"] == {"timeout": 9}
    message = response["message"]
    edges = message["knowledge_graph"]["edges"]
    for result in message["results"]:
        edge = edges[result["analyses"][0]["edge_bindings"]["t"]["ids"][0]]
        assert (edge["object"], edge["knowledge_level"]) == ("umls:C0085413", "prediction")
        attributes = {each["attribute_type_id"]: each["value"] for each in edge["attributes"]}
        graphs = [message["auxiliary_graphs"][key] for key in attributes["biolink:support_graphs"]]
        ends = {edges[k][end] for g in graphs for k in g["edges"] for end in ("subject", "object")}
        assert {edge["subject"], edge["object"]} <= ends <= set(message["knowledge_graph"]["nodes"])


def test_the_drug_or_both_ends_may_be_given(server):
    drug = {"ids": ["DRUGBANK:DB06212"]}
    for_drug = ask(server, query(drug), top=2)
    assert scores(for_drug, "on") == ranked(server, "disease", drug="tolvaptan", top=2)
    backward = {"subject": "on", "object": "sn", "predicates": ["biolink:treated_by"]}
    pair = ask(server, query(drug, {"ids": [ADPKD]}, **backward))
    assert scores(pair) == ranked(server, "drug", disease=ADPKD, candidates="tolvaptan")


def test_a_query_for_small_molecules_leaves_biologics_out_and_says_so(server):
    disease = {"ids": ["UMLS:C0003873"]}
    every = dict(scores(ask(server, query(disease=disease), top=15)))
    response = ask(server, query({"categories": ["biolink:SmallMolecule"]}, disease), top=15)
    small = dict(scores(response))
    methotrexate, adalimumab = "DRUGBANK:DB00563", "DRUGBANK:DB00051"
    assert small[methotrexate] == every[methotrexate]
    assert adalimumab in every.keys() - small.keys()
    assert "biologics" in response["logs"][0]["message"]


def test_an_unknown_identifier_is_logged_and_the_others_are_answered(server):
    response = ask(server, query(disease={"ids": ["MONDO:9999999", ADPKD]}), top=1)
    assert [disease for disease, _ in scores(response, "on")] == [ADPKD]
    assert "MONDO:9999999" in response["logs"][0]["message"]


@pytest.mark.parametrize(
    ("drug", "edge", "status"),
    [
        ({}, {"knowledge_type": "lookup"}, "QueryNotTraversable"),
        ({}, {"predicates": ["biolink:causes"]}, "QueryNotTraversable"),
        ({}, {"subject": "on"}, "QueryNotTraversable"),
        ({"categories": ["biolink:Gene"]}, {}, "QueryNotTraversable"),
        (
            {},
            {"constraints": {"agent_type": {"values": ["manual_agent"]}}},
            "UnsupportedConstraint",
        ),
    ],
)
def test_what_cannot_be_honoured_is_refused(server, drug, edge, status):
    assert ask(server, query(drug, {"ids": [ADPKD]}, **edge), 400)["status"] == status


def test_replies_are_valid_trapi(server):
    require(find_spec("translator_tom"), "needs translator_tom")
    from translator_tom import MetaKnowledgeGraph, Response
    from translator_tom.validation import semantic_validate

    old_style = query({"ids": None, "constraints": []}, {"ids": [ADPKD]}, qualifier_constraints=[])
    bodies = (old_style, query({"ids": ["DRUGBANK:DB00331"]}), query(disease={"ids": ["MONDO:1"]}))
    replies = [Response.model_validate(ask(server, body, top=20)) for body in bodies]
    meta = MetaKnowledgeGraph.model_validate(server.get("/trapi/meta_knowledge_graph").json())
    for reply in (*replies, meta):
        assert semantic_validate(reply)[1] == []


def test_every_predicate_is_one_of_biolinks():
    require(find_spec("translator_tom"), "needs translator_tom")
    from translator_tom import Edge
    from translator_tom.validation import semantic_validate

    rest = {"subject": "A:1", "object": "A:2", "knowledge_level": "not_provided"}
    source = {"resource_id": "infores:a", "resource_role": "primary_knowledge_source"}
    rest |= {"agent_type": "not_provided", "sources": [source]}
    for iri in (*PREDICATES, *QUALIFIED, "https://w3id.org/biolink/vocab/made_up"):
        assert semantic_validate(Edge.model_validate(rest | in_biolink(iri)))[1] == [], iri
    inhibits = in_biolink("https://w3id.org/biolink/vocab/decreases_activity_of")
    assert [each["qualifier_value"] for each in inhibits["qualifiers"]][1:] == [
        "activity",
        "decreased",
    ]
    assert in_biolink("http://purl.obolibrary.org/obo/RO_0002200") == {
        "predicate": "biolink:has_phenotype"
    }
