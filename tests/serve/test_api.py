"""The JSON API gives what the command line gives, and says what is wrong with a request."""

import gzip
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import pandas as pd
import pyoxigraph as ox
import pytest

from kgsparql.errors import LimitError
from kgsparql.serve.limits import Limits
from kgsparql.serve.questions import Question
from kgsparql.serve.ranker import ServedRanker
from kgsparql.serve.settings import Settings
from tests.support import cli

GENES = "MTOR\nPKD1\nPKD2\nAVPR2\n"


def timeless(document):
    """A run's times and command differ from one run to the next."""
    changing = ("started", "ended", "fetched", "command")
    return {**document, "run": {k: v for k, v in document["run"].items() if k not in changing}}


@pytest.fixture
def written(example_model, tmp_path):
    def rank(*arguments):
        cli("rank", *arguments, "--example", "--model", example_model, "-o", tmp_path / "out.json")
        return timeless(json.loads((tmp_path / "out.json").read_text()))

    return rank


def test_a_ranking_is_the_command_lines_file(server, written):
    expected = written("ADPKD", "--top", 4, "--new-only")
    assert len(expected["ranking"]) == 4
    assert (
        timeless(server.get("/api/rank", disease="ADPKD", top=4, new_only=True).json()) == expected
    )
    posted = server.client.post("/api/rank", json={"disease": "ADPKD", "top": 4, "new_only": True})
    assert timeless(posted.json()) == expected


@pytest.mark.slow
def test_a_drug_and_a_filter_are_the_command_lines_too(server, written):
    for_drug = server.get("/api/rank", drug="metformin", top=2).json()
    assert timeless(for_drug) == written("--drug", "metformin", "--top", 2)
    filtered = server.get("/api/rank", disease="ADPKD", targets="AVPR2").json()
    assert {row["drug_name"] for row in filtered["ranking"]} == {"Tolvaptan", "Conivaptan"}


@pytest.mark.slow
def test_genes_give_the_same_scores_pasted_uploaded_or_from_a_file(server, written, tmp_path):
    (tmp_path / "cysts.txt").write_text(GENES)
    expected = written("--genes", tmp_path / "cysts.txt", "--top", 3)["ranking"]
    pasted = server.get("/api/rank", genes=GENES, genes_name="cysts", top=3)
    files = {"file": ("../../cysts.txt", GENES.encode("utf-16"))}
    uploaded = server.client.post("/api/rank/upload?top=3", files=files)
    assert pasted.json()["ranking"] == uploaded.json()["ranking"] == expected


def test_an_upload_is_measured_unpacked(server):
    for content in (b"MTOR\n" * 200_001, b"MTOR" * 5_000_001):
        files = {"file": ("genes.txt.gz", gzip.compress(content, 1))}
        assert server.client.post("/api/rank/upload", files=files).status_code == 413


def test_evidence_on_demand_has_every_piece_and_the_true_rank(server):
    row = server.get("/api/rank", disease="ADPKD", top=3, evidence=1).json()["ranking"][2]
    (whole,) = server.get("/api/evidence", disease="ADPKD", drug=row["drug"]).json()["ranking"]
    assert (whole["rank"], whole["score"]) == (row["rank"], row["score"])
    assert len(whole["evidence"]) > len(row["evidence"])
    assert server.error("/api/evidence", 400, disease="ADPKD")["type"] == "usage"


@pytest.mark.slow
def test_downloads_hold_the_rows_asked_for(server):
    asked = {"disease": "ADPKD", "top": 2}
    drugs = [row["drug"] for row in server.get("/api/rank", **asked).json()["ranking"]]
    table = server.get("/api/rank", format="csv", **asked)
    assert pd.read_csv(io.StringIO(table.text))["drug"].tolist() == drugs
    assert re.fullmatch(
        r'attachment; filename="[a-z-]+\.csv"', table.headers["Content-Disposition"]
    )
    quads = ox.parse(server.get("/api/rank", format="ttl", **asked).text, ox.RdfFormat.TURTLE)
    named = [q.object.value for q in quads if q.predicate.value.endswith("#drugIdentifier")]
    assert named == drugs
    assert drugs[1] in server.get("/api/rank", format="html", **asked).text


def test_suggestions_find_drugs_and_diseases_by_synonym(server):
    first = server.get("/api/suggest", q="rapam").json()[0]
    assert (first["name"], first["kind"], first["synonym"]) == ("Sirolimus", "drug", "rapamycin")
    assert server.get("/api/suggest", q="adpk").json()[0]["identifier"] == "UMLS:C0085413"
    assert server.get("/api/suggest", q=" ").json() == []


def test_errors_have_fields(server):
    unknown = server.error("/api/rank", 404, disease="Parkinsen disease")
    assert (unknown["type"], unknown["text"]) == ("unknown_concept", "Parkinsen disease")
    assert "UMLS:C0030567" in [match["identifier"] for match in unknown["suggestions"]]
    assert server.error("/api/rank", 422, disease="DB00331")["wanted"] == "disease"
    assert server.error("/api/rank", 400)["type"] == "usage"
    invalid = server.error("/api/rank", 400, disease="ADPKD", top=0, rout="oral")
    assert {problem["field"] for problem in invalid["problems"]} == {"top", "rout"}
    many = server.error("/api/rank", 413, disease=[f"C{n:07}" for n in range(21)])
    assert (many["type"], many["asked"], many["limit"]) == ("limit", 21, 20)
    assert server.error("/api/nothing", 404)["type"] == "not_found"


@pytest.mark.parametrize(
    "parameter", ["disease", "drug", "genes", "candidates", "block", "targets"]
)
@pytest.mark.slow
def test_no_parameter_names_a_file(server, tmp_path, parameter):
    (file := tmp_path / "list.txt").write_text("tolvaptan\nADPKD\nMTOR\nprivate-entry\n")
    asked = {"disease": "ADPKD"} if parameter in ("candidates", "block", "targets") else {}
    reply = server.client.get("/api/rank", params={**asked, parameter: str(file), "top": 1})
    assert 400 <= reply.status_code < 500 or reply.json()["ranking"][0]["score"] is None
    assert "private-entry" not in reply.text


@pytest.mark.slow
def test_too_many_rows_with_evidence_are_refused(server):
    limits = replace(Limits(), explained_drugs=10, explained_diseases=3)
    with server.service.ranker() as served:
        ranker = ServedRanker(served.graph, served.model, Settings(limits=limits))
    for question in (Question(disease=["ADPKD"]), Question(drug=["metformin"], top=4)):
        with pytest.raises(LimitError, match="rows with evidence"):
            ranker.rank(question.request(limits))
    assert len(ranker.rank(Question(disease=["ADPKD"], evidence=0).request(limits)).table) > 10


def test_a_full_queue_says_busy_and_status_still_answers(server):
    limits = server.service.limits
    with ExitStack() as others:
        for _ in range(limits.rankings_at_once + limits.waiting):
            others.enter_context(server.service._queue.place())
        refused = server.get("/api/rank", 503, disease="ADPKD")
        assert (refused.json()["error"]["type"], refused.headers["Retry-After"]) == ("busy", "2")
        assert server.get("/api/status").json()["state"] == "ready"
    server.get("/api/rank", disease="ADPKD", top=1)


@pytest.mark.slow
def test_clients_at_once_get_their_own_answers(server):
    def ask(disease):
        return timeless(server.get("/api/rank", disease=disease, top=2, evidence=1).json())

    diseases = ["ADPKD", "Parkinson disease", "Schizophrenia"]
    with ThreadPoolExecutor(6) as clients:
        assert list(clients.map(ask, diseases * 2)) == list(map(ask, diseases)) * 2


def test_the_docs_describe_every_route_and_load_nothing(server):
    paths = server.get("/openapi.json").json()["paths"]
    page = server.get("/docs").text
    assert {"/api/rank", "/sparql", "/trapi/query"} <= set(paths)
    assert all(f"</b> {path}</code>" in page for path in paths)
    assert "Hide known treatments." in page
    assert not re.search(r"<script|<link|src=|https?://", page)
