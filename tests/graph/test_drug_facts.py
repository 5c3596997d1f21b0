import kgsparql
from kgsparql.graph.drug_facts import drug_facts, listed_drugs

DRUGS = """
@prefix kgs: <https://w3id.org/kgsparql/vocab#> .
<urn:old> kgs:approvalStatus "approved" ; kgs:approvalYear "1982", "before 1982", "2022" ;
    kgs:route "oral", "injection" ; kgs:withdrawal "Spain (1986; Liver)" .
<urn:new> kgs:approvalStatus "investigational", "approved" ; kgs:atcCode "L04AX05" ;
    kgs:approvalYear "2011", "before 2017" .
<urn:tried> kgs:approvalStatus "investigational" .
"""


def test_the_list_and_facts_of_drugs(tmp_path):
    (tmp_path / "drugs.ttl").write_text(DRUGS)
    graph = kgsparql.open_graph(tmp_path / "drugs.ttl")
    assert listed_drugs(graph) == {"urn:old", "urn:new"}
    assert listed_drugs(graph, investigational=True) == {"urn:old", "urn:new", "urn:tried"}
    assert drug_facts(graph, ["urn:old", "urn:new", "urn:tried", "urn:none"]).values.tolist() == [
        ["approved", "before 1982", ("injection", "oral"), (), ("Spain (1986; Liver)",)],
        ["approved", "2011", (), ("L04AX05",), ()],
        ["investigational", "", (), (), ()],
        ["", "", (), (), ()],
    ]
