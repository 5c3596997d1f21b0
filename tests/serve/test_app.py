"""The app's addresses and its failure pages, without a browser."""

import html
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.serve.app.views import View, packed
from kgsparql.serve.limits import Limits
from kgsparql.serve.ranker import ServedRanker
from kgsparql.tables import GeneList
from kgsparql.tables.genes import Gene
from tests.serve.running import running

WORDS = st.text(min_size=1, max_size=12)
GENES = st.builds(Gene, WORDS, st.tuples(WORDS), st.none() | st.floats(-9, 9))


def words(reply, status):
    assert (reply.status_code, reply.headers["content-type"][:9]) == (status, "text/html")
    return html.unescape(reply.text.partition("<main>")[2].partition("</main>")[0])


@given(st.builds(GeneList, WORDS, st.lists(GENES, min_size=1).map(tuple)))
def test_an_address_holds_a_gene_list_whole(genes):
    [back] = View(lists=packed([genes])).listing(Limits()).genes
    assert (back.name, back.sha256) == (genes.name, genes.sha256)
    assert [gene.identifiers for gene in back.genes] == [gene.identifiers for gene in genes.genes]


@pytest.mark.parametrize(
    ("path", "status", "advice"),
    [
        ("/search?q=qqqqzzzz", 404, "Check the spelling"),
        ("/rank?disease=Parkinsen+disease", 404, "Did you mean"),
        ("/rank?disease=ADPKD&top=many", 400, "top: "),
        ("/rank?lists=eNqLrlbK", 400, "the link was cut short"),
        ("/rank?disease=", 200, "Which drugs are worth testing"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_what_to_do(server, path, status, advice):
    text = words(server.client.get(path, follow_redirects=True), status)
    assert advice in text and "`" not in text


def test_a_bad_form_gets_one_too(server):
    assert "No genes were given" in words(server.client.post("/genes", data={"text": " "}), 400)
    reply = server.client.post("/genes", data={"text": "NOSUCH1"}, follow_redirects=True)
    assert "NOSUCH1" in words(reply, reply.status_code) and reply.is_client_error


def test_several_files_add_to_one_disease(server):
    files = [("file", ("up.txt", "MTOR")), ("file", ("down.txt", "AVPR2\nPKD1"))]
    reply = server.client.post("/genes", data={"disease": "ADPKD"}, files=files)
    text = words(server.client.get(reply.headers["location"]), 200)
    assert "for Polycystic kidney" in text and "3 genes used" in text
    reply = server.client.post("/genes", files=files, follow_redirects=True)
    assert "for 2 gene lists" in words(reply, 200)


def test_a_fault_in_the_server_is_not_shown(server, monkeypatch):
    monkeypatch.setattr(ServedRanker, "rank", lambda *_: {}["secret"])
    text = words(server.client.get("/rank?disease=ADPKD"), 500)
    assert "Try again" in text and "secret" not in text


def test_a_download_has_the_rows_asked_for_or_none(server):
    rows = server.get("/api/rank", disease="ADPKD", top=3, evidence=0).json()["ranking"][::-2]
    asked = {"format": "csv", "head": rows[0]["disease"], "rows": [row["drug"] for row in rows]}
    reply = server.client.post("/app/download?disease=ADPKD", json=asked)
    table = pd.read_csv(io.BytesIO(reply.content))
    assert table["rank"].tolist() == [3, 1]
    assert table["score"].tolist() == pytest.approx([row["score"] for row in rows])
    reply = server.client.post("/app/download?disease=ADPKD", json={**asked, "rows": ["X:1"]})
    assert reply.status_code == 400 and "Reload" in reply.json()["error"]["message"]


def test_an_ambiguous_name_offers_its_choices(example_model, tmp_path):
    (tmp_path / "names.csv").write_text(
        "subject,predicate,object\nC0085413,synonym,twofold\nC0030567,synonym,twofold\n"
    )
    options = "--example", "--graph", tmp_path / "names.csv", "--model", example_model
    with running(*options) as server:
        with server.service.ranker(patience=120):
            pass
        said = words(server.client.get("/search?q=twofold"), 422)
    assert "Parkinson disease" in said and "Polycystic kidney" in said
