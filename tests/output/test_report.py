"""The report in a real browser."""

import re
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

import kgsparql
from kgsparql import output
from kgsparql.graph.source_list import Source
from kgsparql.ranking.request import Request
from kgsparql.sources.opening import EXAMPLE
from tests.browsers import DESKTOP, PHONE, browser, names, overflowing  # noqa: F401
from tests.output import hostile
from tests.output.made_up import FILLERS, PROCESS, RANKED, STRONG, WEAK, made_up
from tests.support import REPODB, shared


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    """The one tab with scripts, or without. Opening another costs more than most tests."""

    @cache
    def open_tab(scripts):
        page, events = browser.new_page(offline=True, java_script_enabled=scripts), []
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.on("request", lambda request: events.append(request.url))
        return page, events

    return open_tab


@pytest.fixture
def show(tab, tmp_path):
    """Opens a result's report, and checks that it asked for nothing and logged nothing."""
    file, used = tmp_path / "report.html", set()

    def open_page(result, size=DESKTOP, *, scripts=True):
        output.write(result, file)
        used.add(scripts)
        page, _ = tab(scripts)
        page.set_viewport_size(size)
        page.emulate_media(media="screen")
        page.goto(file.as_uri())
        return page

    yield open_page
    for page, events in map(tab, used):
        page.title()  # Events arrive only during a call.
        seen, events[:] = set(events), []
        assert seen == {file.as_uri()}


@pytest.fixture(scope="module")
def invented(ranking):
    return made_up(ranking)


@pytest.fixture(scope="module")
def evaluation(graph, reference):
    design = kgsparql.Design(classifiers=["cart"], folds=2, recall_at=[10], shuffled=False, jobs=1)
    return kgsparql.evaluate(graph, reference, design)


def saved_rows(page):
    with page.expect_download() as download:
        page.click("#save")
    return pd.read_csv(download.value.path())


def open_row(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_selector(".card h3")


def test_confidence_leads_and_a_reload_keeps_the_view(show, invented):
    page = show(invented)
    card = page.inner_text(".confidence:visible")
    assert card.startswith("Strong confidence") and "It has causal genes." in card
    assert "62%" in card and "310" in card and re.search(r"Vigabatrin\D*1\b", card)
    page.select_option("[name=list]", WEAK)
    page.fill("[name=search]", "limus")
    open_row(page, "Sirolimus")
    page.reload()
    card = page.inner_text(".confidence:visible")
    assert card.startswith("Weak confidence") and "14%" in card and "Add its genes." in card
    assert names(page) == ["Sirolimus", "Everolimus"]
    assert page.inner_text(".open button") == "Sirolimus" and page.is_visible(".card .chain")


def test_filters_say_what_they_removed(show, invented):
    page = show(invented)
    page.click("#narrow")
    kept = {
        ("target", "drd2"): ["Pramipexole"],
        ("through", "DRD2"): ["Pramipexole"],
        ("through", "phosphatidyl"): ["Sirolimus"],
        ("route", "topical"): ["Sirolimus"],
        ("atc", "N"): ["Pramipexole"],
        ("since", "1999"): ["Everolimus", "Rofecoxib"],
        ("until", "1999"): ["Pramipexole", "Rofecoxib"],
        ("known", "only"): ["Everolimus"],
        ("tried", "only"): ["Sirolimus"],
        ("warning", "only"): ["Pramipexole"],
        ("withdrawn", "only"): ["Rofecoxib"],
    }
    for (name, value), expected in kept.items():
        field = page.locator(f"[name={name}]")
        is_menu = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_menu else field.fill)(value)
        assert names(page) == expected, name
        assert f"removed {len(RANKED) + 1 - len(expected)})" in page.inner_text(".chip")
        page.click(".chip")

    assert page.inner_text(".tag.withdrawn:visible").endswith(": UK, US")
    page.check("[name=mechanism]")
    assert names(page)[:2] == ["Everolimus", "Pramipexole"]
    assert page.inner_text(".folded") == "Acts like Sirolimus"
    page.click("text=Leave out classes")
    page.check("[name=not_atc][value=L01]")
    page.select_option("[name=withdrawn]", "hide")
    assert names(page)[:3] == ["Sirolimus", "Pramipexole", "Filler 1"]
    page.fill("[name=search]", "rofecoxib")
    assert "hidden by the filter “Withdrawn drugs: Hide”" in page.inner_text(".missing:visible")
    page.emulate_media(media="print")
    assert "Not: Antineoplastics (L01)" in page.inner_text("main")


def test_sorting_and_showing_all_by_keyboard(show, invented):
    page = show(invented)
    assert names(page) == RANKED[:20]
    page.focus(".more:visible")
    page.keyboard.press("Enter")
    assert names(page) == RANKED and page.inner_text(":focus") == RANKED[20]
    page.keyboard.press("Enter")
    page.wait_for_selector(".card h3")
    assert page.inner_text(":focus") == RANKED[20]
    page.click("[data-sort=name]:visible")
    assert names(page) == ["Everolimus", *FILLERS, "Pramipexole", "Rofecoxib", "Sirolimus"]
    page.click("#narrow")
    page.select_option("[name=sort]", label="Outcome")
    assert names(page) == RANKED[::-1]


def test_a_search_accounts_for_every_drug(show, invented, monkeypatch):
    page = show(invented)
    assert re.search(r"1 of 41 drugs.*a known treatment", page.inner_text(".left-out:visible"))
    page.fill("[name=search]", " RAPAMYCÍN")
    assert names(page) == ["Sirolimus"]
    page.fill("[name=search]", "sabril")
    assert re.match(
        r"Vigabatrin .*known treatment.* rank is 1\.", page.inner_text(".missing:visible")
    )
    page.fill("[name=search]", "triptolide")
    assert "not in the graph" in page.inner_text(".unscored:visible")
    page.fill("[name=search]", "unheard-of")
    assert "Check the spelling" in page.inner_text(".missing:visible")

    monkeypatch.setattr("kgsparql.output.report.lists._MOST_REASONS", 1)
    page = show(invented)
    page.fill("[name=search]", "sabril")
    assert page.inner_text(".missing:visible") == "Vigabatrin is left out of this list."


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_saved_rows_are_those_that_the_filters_leave(show, invented, size):
    page = show(invented, size)
    assert saved_rows(page)["drug_name"].tolist() == [*RANKED, "Triptolide"]
    page.select_option("[name=list]", WEAK)
    page.click("#narrow")
    for gene, drugs in [("MTOR", ["Sirolimus", "Everolimus"]), ("DRD2", ["Pramipexole"])]:
        page.fill("[name=target]", gene)
        saved = saved_rows(page)
        assert saved["drug"].tolist() == drugs and set(saved["disease"]) == {WEAK}
    assert list(saved) == list(invented.table)


def test_evidence_shows_each_step_and_cites_its_precedents(show, invented):
    page = show(invented)
    open_row(page, "Everolimus")
    mechanism, precedent = page.locator(".piece").all()
    assert mechanism.locator(".chain").inner_text().split("\n") == [
        *("Everolimus", "inhibits", "ChEMBL", "MTOR", "interacts with", "BioGRID", "RHEB"),
        *("regulates", "(read backwards)", "Reactome", "TSC2", "causes", "Orphanet", STRONG),
    ]
    assert "Adds 0.210" in mechanism.inner_text()
    citation = precedent.locator(".citation")
    assert all(fact in citation.inner_text() for fact in ("RepoDB", "hase 2", "Slow accrual"))
    assert citation.locator("a").get_attribute("href").endswith(".gov/study/NCT01234567")
    assert precedent.locator(".step.stopped").count() == 1
    for site in ("PubMed", "ClinicalTrials.gov"):
        address = urlsplit(page.get_by_role("link", name=site).get_attribute("href"))
        assert all(name in str(parse_qs(address.query)) for name in ("Everolimus", STRONG))
    open_row(page, "Sirolimus")
    assert "Counts against" in page.inner_text(".piece:has-text('Through FKBP1A')")


def test_a_comparison_draws_each_concept_once_and_marks_what_is_shared(show, invented):
    page = show(invented)
    open_row(page, "Sirolimus")
    page.fill("#compare", "ever")
    page.keyboard.press("Enter")
    page.wait_for_selector(".network")
    boxes = [text.split("\n")[0] for text in page.locator(".network .node").all_inner_texts()]
    # FKBP1A counts against the drug, so it is listed below, but not drawn as support.
    drawn = ["Sirolimus", "Everolimus", "MTOR", "RHEB", "TSC2", "Kidney cancer", PROCESS, STRONG]
    assert sorted(boxes) == sorted(drawn)
    assert page.locator(".network path").count() == 10
    assert page.locator(".network .shared a").all_inner_texts() == ["MTOR", "RHEB", "TSC2"]
    for media, size in [
        ("screen", DESKTOP),
        ("screen", PHONE),
        ("print", {**DESKTOP, "width": 720}),
    ]:
        page.emulate_media(media=media)
        page.set_viewport_size(size)
        assert overflowing(page) == [] and page.locator(".chain .shared:visible").count() == 6
    page.emulate_media(media="screen")
    page.get_by_role("button", name="Remove Everolimus").click()
    page.wait_for_selector(".network", state="detached")
    page.get_by_role("button", name="Sirolimus").click()
    assert page.locator(".card").count() == 0


def test_a_phone_shows_the_first_drug_without_scrolling(show, ranking):
    page = show(made_up(ranking, [STRONG]), PHONE)
    assert page.locator("[data-row]").first.bounding_box()["y"] < PHONE["height"] - 100
    page.click(".confidence summary")
    assert "62%" in page.inner_text(".confidence")


def test_hostile_labels_stay_text_and_fit_a_phone(show, ranking):
    page = show(ranking, PHONE)
    open_row(page, hostile.DRUG)
    assert page.title() == page.inner_text("h1") == f"Drug candidates for {hostile.DISEASE}"
    assert "<b>$x^{$</b>" in page.inner_text(".card")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
    assert "https://go.drugbank.com/drugs/DB00872" in links
    assert all(link.startswith(("#", "http://", "https://")) for link in links)
    assert overflowing(page) == []
    saved = saved_rows(page)
    assert saved["drug"].tolist() == ranking.table["drug"].tolist()
    assert f"'{hostile.FORMULA}" in saved["drug_name"].tolist()


def test_the_page_reads_without_scripts(show, invented):
    page = show(invented, scripts=False)
    assert names(page) == RANKED + RANKED[::-1]
    assert re.search(r"(?s)Triptolide.*not in the graph", page.inner_text(".unscored"))
    text = page.inner_text("main")
    assert "not medical advice" in text and "Weak confidence" in text


def test_diseases_for_a_drug_and_a_gene_list(show, graph, model):
    ranker = kgsparql.Ranker(graph, model)
    ranking = ranker.rank(Request(drugs=["Everolimus"]), top=5)
    page = show(ranking)
    assert page.inner_text("h1") == "Possible uses for Everolimus"
    assert names(page) == ranking.table["disease_name"].tolist()
    open_row(page, names(page)[0])
    assert page.locator(".chain .end").first.inner_text() == "Everolimus"

    genes = kgsparql.read_gene_lists(["MTOR", "FKBP1A", "PKD1", "NOSUCH1"], name="My genes")
    page = show(ranker.rank(Request(genes=genes), top=5))
    assert page.inner_text("h1") == "Drug candidates for My genes"
    page.click(".genes summary")
    assert re.search(r"(?s)3 genes.*MTOR.*Not used\s+NOSUCH1", page.inner_text(".genes"))


def test_the_papers_method_and_a_ranking_with_no_score(show, graph, reference, rank_candidates):
    model = kgsparql.train(graph, reference, kgsparql.Settings(classifier="cart"))
    page = show(kgsparql.rank(graph, "ADPKD", model, kgsparql.Options(["Tolvaptan"])))
    assert page.inner_text("h1").startswith("Tolvaptan for ")
    assert page.inner_text(".confidence h2") == "Confidence was not measured"
    assert not page.is_visible("[data-row] b"), "a lone drug has no rank"
    page.click(".about summary")
    assert "Predicted class" in page.inner_text(".card") and "=1+1" in page.inner_text(".card")
    ranking = rank_candidates(graph)
    page = show(replace(ranking, table=ranking.table[-1:], tallies={}))
    assert "No drug could be scored" in page.inner_text("#ranking")


def test_a_ranking_with_no_rows_can_be_written(show, ranking, tmp_path):
    empty = replace(ranking, table=ranking.table[:0], evidence={})
    assert "No drug is left" in show(empty).inner_text("#ranking")
    for extension in (".csv", ".json", ".ttl", ".kgx"):
        output.write(empty, tmp_path / f"empty{extension}")
    assert list(pd.read_csv(tmp_path / "empty.csv")) == list(ranking.table)


def test_the_report_of_an_evaluation(show, evaluation, tmp_path):
    page = show(replace(evaluation, graph=EXAMPLE, command="kgsparql evaluate --example"), PHONE)
    header = page.inner_text("header")
    named = evaluation.method, "reference.csv", "model-written", "evaluate --example"
    assert all(text and text in header for text in (*named, f"{evaluation.time:%B %Y}"))
    headings = page.locator("section:has(.verdict) th:not(:first-child)").all_inner_texts()
    explained = page.locator("#key dt").all_inner_texts()
    assert {re.sub(r"@\d+", "@k", text.lower()) for text in headings} < set(
        map(str.lower, explained)
    )
    assert page.inner_text(".verdict") == evaluation.verdicts["disease"]
    assert "approval-count" in page.inner_text(".figures")
    assert page.locator(".plots svg").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    output.write(evaluation, tmp_path / "table.csv")
    assert pd.read_csv(tmp_path / "table.csv")["metric"].equals(evaluation.table["metric"])


def test_a_weak_list_is_never_praised(ranking, evaluation, tmp_path):
    tested = replace(ranking, model=replace(ranking.model, evaluation=evaluation.table))
    pages = {}
    for disease in (STRONG, WEAK):
        output.write(made_up(tested, [disease]), tmp_path / "report.html")
        pages[disease] = (tmp_path / "report.html").read_text()
    assert pages[STRONG].count(evaluation.verdicts["disease"]) == 1
    assert "Does it find the right drugs?" in pages[STRONG]
    assert evaluation.verdicts["disease"] not in pages[WEAK] and "Does it find" not in pages[WEAK]


def test_the_page_escapes_its_labels_and_dates_its_graph(ranking, tmp_path):
    sources = (Source("http://example.org/source", "Old source", released="2018-06"),)
    output.write(replace(ranking, run=replace(ranking.run, sources=sources)), tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text()
    assert "&lt;/script&gt;&lt;img" in text and "from 2018" in text
    assert "<img" not in text and text.count("</script>") == 2


def test_notebooks_get_escaped_tables(ranking, evaluation):
    fragment = ranking._repr_html_()
    assert "Tolvaptan" in fragment and "&lt;/script&gt;&lt;img" in fragment
    assert "<script" not in fragment and "<img" not in fragment
    assert "Weak confidence" in made_up(ranking)._repr_html_()
    assert "approval-count" in evaluation._repr_html_()


@pytest.mark.slow
def test_the_report_of_a_whole_pool_is_small(show, open_store, tmp_path, monkeypatch):
    # Two members give as many rows, ranges and pieces of evidence as five. No other test may
    # find that model in the cache.
    monkeypatch.setattr("kgsparql.methods.precedent.ensemble.MEMBERS", 2)
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path))
    with kgsparql.open_store(open_store) as graph:
        model = kgsparql.train(graph, shared(REPODB), kgsparql.Settings(method="precedent"))
        page = show(kgsparql.rank(graph, "C0030567", model))
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    assert re.fullmatch(r"Showing 20 of 1,[4-9]\d\d\.", page.inner_text(".shown"))
    page.fill("[name=search]", "amantadine")
    open_row(page, names(page)[0])
    assert page.locator(".card .node").count() > 2
