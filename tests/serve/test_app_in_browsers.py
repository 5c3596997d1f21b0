"""The app as a colleague uses it: in Chromium at two widths, and once in Firefox."""

import threading

import openpyxl
import pandas as pd
import pytest
import rdflib

from kgsparql.files import bundled
from kgsparql.progress import bar
from kgsparql.serve.limits import BusyError
from kgsparql.serve.ranker import ServedRanker
from tests.browsers import DESKTOP, PHONE, browser, firefox, names, overflowing  # noqa: F401
from tests.output import hostile
from tests.output.conftest import hostile_file  # noqa: F401
from tests.serve.running import running

LOCAL = ("http://127.0.0.1:", "file:")
SIZES = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Failed to load resource" in m.text or faults.append(m.text))
    page.on("request", lambda r: r.url.startswith(LOCAL) or faults.append(r.url))
    return page, faults


@pytest.fixture
def page(tab):
    """The one tab. No script may fail, and nothing may be asked of another host."""
    page, faults = tab
    page.set_viewport_size(DESKTOP)
    yield page
    page.goto("about:blank")
    seen, faults[:] = list(faults), []
    assert seen == []


def search(page, text):
    page.fill("#q", text)
    with page.expect_navigation():
        page.press("#q", "Enter")


def open_row(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_selector(".card h3")


def saved(page, syntax, folder):
    page.click("#save summary")
    with page.expect_download() as download:
        page.click(f"[data-save={syntax}]")
    download.value.save_as(folder / f"saved.{syntax}")
    return folder / f"saved.{syntax}"


@SIZES
def test_from_a_synonym_to_evidence_by_keyboard(page, server, size):
    page.set_viewport_size(size)
    page.goto(server.url)
    page.wait_for_selector("#q:focus")
    # Letter by letter, a slow machine would first show the suggestions for "ad".
    page.keyboard.insert_text("adpk")
    page.wait_for_selector("[role=option]")
    page.keyboard.press("ArrowDown")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    rows = server.get("/api/rank", disease="ADPKD", top=20, evidence=0).json()["ranking"]
    assert names(page) == [row["drug_name"] for row in rows]
    assert page.inner_text(".confidence h2").lower().startswith(rows[0]["confidence"])
    assert page.locator("[data-row]").first.bounding_box()["y"] < size["height"]

    page.focus("[data-sort='-score']")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector(".card h3")
    [row] = server.get("/api/evidence", disease="ADPKD", drug=rows[0]["drug"]).json()["ranking"]
    while page.locator(".all-pieces").count():
        page.locator(".all-pieces").first.press("Enter")
    shown = page.locator(".piece b").all_text_contents()
    pieces = sorted(row["evidence"], key=lambda piece: piece["kind"])
    assert shown == [piece["summary"] for piece in pieces] != []
    assert overflowing(page) == []


def test_a_link_gives_the_same_view_and_files_hold_its_rows(page, server, tmp_path):
    page.goto(server.url)
    search(page, "ADPKD")
    page.click("#narrow")
    page.fill("[name=target]", "AVPR2")
    page.click("[data-sort=name]")
    kept = server.get("/api/rank", disease="ADPKD", targets="AVPR2", evidence=0).json()["ranking"]
    drugs = sorted(row["drug_name"] for row in kept)
    assert names(page) == drugs and len(drugs) > 1
    open_row(page, drugs[-1])
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    page.wait_for_selector(".card h3")
    assert names(page) == drugs and page.inner_text(".open button") == drugs[-1]

    table = pd.read_csv(saved(page, "csv", tmp_path))
    assert table["drug_name"].tolist() == drugs
    assert sorted(table["rank"]) == [row["rank"] for row in kept]
    assert openpyxl.load_workbook(saved(page, "xlsx", tmp_path)).active.max_row == len(drugs) + 1
    labels = set(map(str, rdflib.Graph().parse(saved(page, "ttl", tmp_path)).objects()))
    assert set(drugs) < labels and "Metformin" not in labels
    page.goto(saved(page, "html", tmp_path).as_uri())
    assert names(page) == drugs and "AVPR2" in page.inner_text(".left-out")
    open_row(page, drugs[0])
    assert page.locator(".piece").count() > 0


def test_diseases_for_a_drug(page, server, tmp_path):
    page.goto(server.url)
    search(page, "everolimus")
    assert page.inner_text("h1") == "Possible uses for Everolimus"
    first, second = names(page)[:2]
    open_row(page, first)
    page.fill("#compare", second)
    page.get_by_role("option").first.click()
    page.wait_for_selector(".in-common")
    assert page.locator(".compared h4").all_inner_texts() == [first, second]
    page.fill("[name=search]", first)
    assert first in saved(page, "ttl", tmp_path).read_text()


@SIZES
def test_a_pasted_list_and_an_uploaded_table(page, server, size):
    page.set_viewport_size(size)
    page.goto(server.url)
    page.fill("textarea", "MTOR\nFKBP1A\nPKD1\nNOSUCH1")
    page.click("text=Rank drugs for these genes")
    page.click(".genes summary")
    assert "NOSUCH1" in page.inner_text(".genes") and "Everolimus" in names(page)[:5]
    pasted = names(page)
    open_row(page, "Everolimus")
    assert "MTOR" in page.inner_text(".card") and overflowing(page) == []

    page.goto(server.url)
    table = "gene,log2FoldChange,padj\nMTOR,2,0.001\nFKBP1A,-1,0.01\nPKD1,-3,0.02\nDRD2,4,0.9\n"
    upload = {"name": "<i>mine.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.set_input_files("[type=file]", upload)
    page.click("text=Rank drugs for these genes")
    page.click(".genes summary")
    assert page.inner_text("h1") == "Drug candidates for <i>mine"
    assert page.locator(".genes dd").all_inner_texts()[:2] == ["MTOR", "FKBP1A, PKD1"]
    assert names(page) == pasted


def test_unknown_names_and_failures_say_what_to_do(page, server, monkeypatch):
    page.goto(server.url)
    search(page, "Parkinsen disease")
    page.locator(".choices a").first.click()
    page.wait_for_selector(".ready")
    assert "Parkinson" in page.inner_text("h1")

    def busy(*_):
        raise BusyError("The server is busy. Try again in a few seconds.")

    with monkeypatch.context() as patch:
        patch.setattr(ServedRanker, "rank", busy)
        page.locator("[data-row] button").first.click()
        assert "is busy" in page.inner_text(".card[role=alert]")
        page.click("#save summary")
        page.click("[data-save=csv]")
        assert page.inner_text("#progress.failed").startswith("Nothing was saved")
    page.click(".card button")
    page.wait_for_selector(".card .chain")


def test_a_first_start_shows_its_progress_and_labels_stay_text(page, hostile_file, monkeypatch):  # noqa: F811
    may_go_on, prepare = threading.Event(), ServedRanker.prepare

    def slowly(*arguments):
        with bar("Learning", 4, "fold") as progress:
            progress.update(1)
            may_go_on.wait(120)
        prepare(*arguments)

    monkeypatch.setattr(ServedRanker, "prepare", slowly)
    reference = bundled("example") / "reference.csv"
    page.set_viewport_size(PHONE)
    with running("--graph", hostile_file, "--reference", reference) as server:
        page.goto(f"{server.url}/rank?disease=C0085413")
        page.wait_for_selector("text=Learning: 1 of 4", timeout=120_000)
        may_go_on.set()
        page.wait_for_selector(".ready", timeout=120_000)
        page.fill("[name=search]", "onerror")
        open_row(page, hostile.DRUG)
        assert page.title() == f"Drug candidates for {hostile.DISEASE}"
        assert "<b>$x^{$</b>" in page.inner_text(".card") and overflowing(page) == []
        page.fill("#q", hostile.DRUG[:16])
        assert hostile.DRUG in page.inner_text("#q-suggestions li")
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.slow
def test_the_app_and_the_report_in_firefox(server, tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(server.get("/api/rank", disease="ADPKD", top=5, format="html").content)
    (tmp_path / "profile").mkdir()
    with firefox(tmp_path / "profile") as driver:
        driver.send("Navigate", url=server.url)
        driver.on("#q", "ElementSendKeys", text="adpk")
        driver.on("[role=option]", "ElementClick")
        chains = []
        for _ in ("app", "report"):
            driver.on(".ready [data-row] button", "ElementClick")
            chains.append(driver.on(".chain", "GetElementText"))
            driver.send("Navigate", url=report.as_uri())
    assert chains[0] == chains[1] and "Polycystic kidney" in chains[0]
