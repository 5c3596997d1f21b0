"""Confidence, mechanisms, precedents, gene lists and filters reach every format."""

import itertools
import json
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pandas as pd
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDF, Namespace

import kgsparql
from kgsparql import output
from kgsparql.concepts import vocabulary
from kgsparql.errors import LimitError
from kgsparql.methods.scorer import Confidence, Edge, Evidence, Precedent
from kgsparql.output import sentences, terminal, workbook
from kgsparql.ranking.request import Filters
from kgsparql.ranking.results import Comparison, Concept, Drug, ListedGene, Signature, Tally
from tests.output import hostile
from tests.tables.test_saved_forms import fuzz

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

KGS = Namespace(vocabulary.KGS)
ADPKD = "UMLS:C0085413"
VIA = ("urn:z:MTOR", "urn:y:RHEB", "urn:x:TSC2", "urn:w:TSC1")
CODE = "http://purl.obolibrary.org/obo/RO_0002434"


@pytest.fixture(scope="module")
def rich(ranking):
    """A ranking of two drugs, the first with everything that a method can say of one."""
    table = ranking.table[:2].assign(
        drug_name=["Everolimus", hostile.FORMULA],
        confidence="weak",
        basis="mechanism",
        known_status=["Withdrawn", ""],
        warning=["", "may worsen the disease"],
    )
    key = table["drug"][0]
    drug, disease = ranking.iris[key], ranking.iris[ADPKD]
    ends = [drug, *VIA, disease]
    edges = tuple(Edge(a, CODE, b, ("urn:source",)) for a, b in itertools.pairwise(ends))
    record = {"source": "RepoDB|ChEMBL", "phase": "2", "trials": ("NCT00000001",), "reason": "Cost"}
    pieces = (
        Evidence(0.0001, VIA, edges[::-1], action="inhibits"),
        Evidence(0.1, (), precedent=Precedent(drug, VIA[0], False, status="Terminated", **record)),
    )
    own = ((drug, "Approved", 334),)
    confidence = Confidence(
        "weak", "no gene is known", (), ("genes",), "Add genes.", 0.1, 50, 40, own
    )
    listed = (ListedGene(VIA[0], "MTOR", "Mtor", 1),)
    genes = Signature(
        "urn:kgsparql:genes:0",
        "screen",
        "c0ffee",
        listed,
        (("2-Sep", "a date"),),
        comparison=Comparison(100, 60, 0.1, 0.1, False),
    )
    return replace(
        ranking,
        table=table,
        evidence={(key, ADPKD): pieces},
        concepts={**ranking.concepts, **{iri: Concept(iri, iri, iri[6:]) for iri in VIA}},
        confidence={ADPKD: confidence},
        signatures={ADPKD: genes},
        tallies={ADPKD: Tally(9, 0, {"not oral": 7})},
        drugs={drug: Drug(drug, key, "Everolimus", first_approval=2003, routes=("oral",))},
        predicate_names={CODE: "interacts with"},
        source_names={"urn:source": "STRING (lab)"},
    )


MECHANISM = "Inhibits MTOR, which is linked to the disease through RHEB, then TSC2, then TSC1"
RECORD = "Trial terminated, phase 2. Reason: “Cost”. Source: RepoDB, ChEMBL"


def in_order(text, *phrases):
    text = " ".join(text.split())
    places = [text.index(phrase) for phrase in phrases]
    return places == sorted(places)


def test_confidence_leads_the_terminal(rich):
    assert in_order(
        terminal.format_ranking(rich),
        "Weak confidence: don't rely on this list",
        "No gene is known.",
        "10% of the drugs",
        "(approved) is number 334",
        "Add genes.",
        "Not found: 2-Sep. The list does no better than chance",
        "Everolimus DRUGBANK",
        "Trial withdrawn",
        f"{hostile.FORMULA} (!)",
        "may worsen the disease",
        "leaves out 7 of 9 drugs (not oral: 7)",
    )


def test_a_list_that_the_filters_emptied_says_so(rich):
    assert "not oral: 7" in terminal.format_ranking(replace(rich, table=rich.table[:0]))


def test_an_explanation_walks_the_path_and_cites_the_record(rich):
    assert in_order(
        terminal.format_evidence(rich),
        "Weak confidence",
        "First approval on record: 2003. Routes: oral.",
        f"<0.001 {MECHANISM}",
        "interacts with → MTOR [STRING (lab)]",
        "MTOR – interacts with → RHEB",
        "TSC2 – interacts with → TSC1",
        f"{RECORD}. NCT00000001",
        "https://pubmed.ncbi.nlm.nih.gov/?term=%28Everolimus%29+AND+",
    )


def test_json(rich):
    document = json.loads(output.to_json(rich))
    assert next(iter(document)) == "confidence"
    confidence = document["confidence"][ADPKD]
    assert (confidence["level"], confidence["own_drugs"][0]["rank"]) == ("weak", 334)
    path, precedent = document["ranking"][0]["evidence"]
    assert (path["kind"], tuple(path["via"]), path["summary"]) == ("path", VIA, MECHANISM)
    assert [edge["object"] for edge in path["edges"]][:4] == list(VIA)
    assert precedent["precedent"]["trials"] == ["NCT00000001"]
    assert document["predicates"] == {CODE: "interacts with"}
    assert document["sources"] == {"urn:source": "STRING (lab)"}
    assert document["gene_lists"][ADPKD]["checksum"] == "c0ffee"
    assert document["tallies"][ADPKD]["removed"] == {"not oral": 7}


def test_rdf(rich, tmp_path):
    data = output.to_rdf(rich)

    def one(predicate):
        (value,) = data.objects(None, KGS[predicate], unique=True)
        return value.toPython()

    path = data.value(predicate=RDF.type, object=KGS.Path)
    steps = sorted(data.objects(path, KGS.step), key=lambda step: data.value(step, KGS.position))
    assert tuple(str(data.value(step, KGS.concept)) for step in steps) == VIA
    wanted = {
        "confidence": "weak",
        "place": 334,
        "action": "inhibits",
        "predicateName": "interacts with",
        "trial": "NCT00000001",
        "stopReason": "Cost",
        "geneUp": VIA[0],
        "betterThanChance": False,
        "rows": 7,
        "drugRoute": "oral",
    }
    assert {name: one(name) for name in wanted} == wanted
    genes = data.value(predicate=RDF.type, object=KGS.GeneList)
    assert str(data.value(genes, KGS.checksum)) == "c0ffee"
    output.write(rich, tmp_path / "a.nt")
    assert list(ox.parse(path=tmp_path / "a.nt"))[1].object.value == str(KGS.Assessment)
    assert kgsparql.validate(tmp_path / "a.nt") == 2


def test_each_nanopublication_and_kgx_edge_has_the_confidence(rich, tmp_path):
    output.write(rich, tmp_path / "a.nanopub.trig")
    quads = ox.parse(path=tmp_path / "a.nanopub.trig")
    assert len({q.graph_name for q in quads if q.predicate.value == str(KGS.hitRate)}) == 2
    output.write(rich, tmp_path / "a.kgx")
    edges = pd.read_csv(tmp_path / "a.kgx" / "edges.tsv", sep="\t")
    assert list(edges["confidence"]) == ["weak", "weak"]


def test_diseases_for_a_drug_never_pass_for_a_diseases_best_drugs(rich, tmp_path):
    by_drug = replace(rich, table=rich.table[1:], by_drug=True, tallies={})
    assert in_order(
        terminal.format_ranking(by_drug),
        "1 ranked disease",
        "Don't rely on a row whose confidence is weak",
        "may worsen the disease",
    )
    output.write(by_drug, tmp_path / "a.ttl")
    graph = kgsparql.open_graph(tmp_path / "a.ttl")
    assert kgsparql.query(graph, "top-drugs", disease=rich.iris[ADPKD]).empty
    found = kgsparql.query(graph, "predictions")
    assert found[["confidence", "ranked_among"]].values.tolist() == [["weak", "diseases"]]


def test_workbook(rich, tmp_path):
    output.write(rich, tmp_path / "a.xlsx")
    sheets = pd.read_excel(tmp_path / "a.xlsx", sheet_name=None)
    assert list(sheets)[:4] == ["Ranking", "Evidence", "Confidence", "Genes"]
    assert list(sheets["Ranking"]["drug_name"]) == ["Everolimus", hostile.FORMULA]
    assert list(sheets["Ranking"]["score"]) == pytest.approx(list(rich.table["score"]))
    assert (sheets["Evidence"]["evidence"][0], sheets["Evidence"]["record"][1]) == (
        MECHANISM,
        RECORD,
    )
    assert list(sheets["Genes"]["as given"]) == ["Mtor", "2-Sep"]
    first = openpyxl.load_workbook(tmp_path / "a.xlsx")["Ranking"][2]
    assert first[-1].hyperlink.target.startswith("https://clinicaltrials.gov/search?")
    output.write(replace(rich, table=rich.table[:0]), tmp_path / "none.xlsx")
    assert list(pd.read_excel(tmp_path / "none.xlsx")) == list(rich.table)
    with pytest.raises(LimitError, match="`top=`"):
        workbook.check_size(1, 2**20)


def test_text_in_a_workbook_stays_text(tmp_path):
    texts = ["=1+1", "#N/A", "00731", "-1", "1-Mar", "TRUE", "a\x1b\x00", "a" * 40_000]
    workbook.write_workbook({"s": [{"=A1": text} for text in texts]}, tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["s"]["A"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:7]] == ["=A1", *texts[:6]]


@fuzz
@given(st.text("ab &=#?%β", min_size=1), st.text("ab &=#?%β", min_size=1))
def test_names_stay_inside_a_search(drug, disease):
    query = urlsplit(sentences.searches(drug, disease)["ClinicalTrials.gov"]).query
    assert parse_qs(query) == {"intr": [drug], "cond": [disease]}


def test_a_gene_lists_name_is_not_searched_for(rich):
    genes = replace(rich.signatures[ADPKD], iri=rich.iris[ADPKD])
    row = {"drug_name": "a", "disease": ADPKD, "disease_name": "patient-17"}
    searches = sentences.pair_searches(replace(rich, signatures={ADPKD: genes}), row)
    assert len(searches) == 2 and "patient" not in str(searches)


def test_a_plain_top_is_no_filter(graph, rank_candidates):
    best = rank_candidates(graph, top=2)
    text = terminal.format_ranking(best)
    assert "the best 2 of" in text and "leaves out" not in text
    assert json.loads(output.to_json(best))["left_out"] == []


def test_what_a_filter_displaced_is_listed(graph, rank_candidates):
    short = rank_candidates(graph, top=1, filters=Filters(targets=["PRKAA1"]))
    assert "PRKAA1" in terminal.format_ranking(short)
    document = json.loads(output.to_json(short))
    (kept,) = document["ranking"]
    assert len(document["left_out"]) == kept["rank"] - 1 > 0
    assert {document["iris"][row["drug"]] for row in document["left_out"]} < {*document["concepts"]}
