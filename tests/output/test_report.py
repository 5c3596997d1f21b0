"""The report in a real browser, the figure, and the notebook's fragment."""

import re
import shutil
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import kgsparql
from kgsparql import output
from kgsparql.errors import UsageError
from kgsparql.methods.scorer import Evidence
from kgsparql.sources.opening import EXAMPLE
from tests.output import hostile
from tests.support import REPODB, require, shared

FLAGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module", params=[pytest.param("chromium", marks=pytest.mark.slow)])
def browser(request):
    program = shutil.which(request.param) or shutil.which("chromium-browser")
    require(program, "needs the program chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="module")
def tab(browser):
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

    def open_page(result, *, width=1280, scripts=True):
        output.write(result, file)
        used.add(scripts)
        page, _ = tab(scripts)
        page.set_viewport_size({"width": width, "height": 740})
        page.emulate_media(media="screen")
        page.goto(file.as_uri())
        return page

    yield open_page
    for page, events in map(tab, used):
        page.title()  # Events arrive only during a call.
        seen, events[:] = set(events), []
        assert seen == {file.as_uri()}


@pytest.fixture(scope="module")
def flagged(ranking):
    """The ranking with one row of each kind that can be filtered."""
    table = ranking.table.assign(known_status="", warning="", thin_evidence=False)
    table.loc[0, "known_status"] = "Terminated"
    table.loc[1, "known_status"] = "Approved"
    table.loc[2, "warning"] = "the graph lists this disease as a side effect"
    table.loc[3, "thin_evidence"] = True
    return replace(ranking, table=table)


@pytest.fixture(scope="module")
def evaluation(graph, reference):
    design = kgsparql.Design(classifiers=["cart"], folds=2, recall_at=[10], shuffled=False, jobs=1)
    return kgsparql.evaluate(graph, reference, design)


def names(page):
    return page.locator("[data-row]:visible button").all_text_contents()


def scored(ranking):
    return ranking.table.dropna(subset="score")


def one_row(ranking, name):
    return replace(ranking, table=ranking.table[ranking.table["drug_name"] == name])


def test_sort_search_and_filter(show, flagged):
    page, rows = show(flagged), scored(flagged)
    ranked = rows["drug_name"].tolist()
    assert names(page) == ranked
    page.click("[data-sort=shared]")
    by_shared = rows.sort_values("intermediates", ascending=False, kind="stable")
    assert names(page) == by_shared["drug_name"].tolist()
    page.click("[data-sort=name]")
    plain = [name for name in names(page) if name.isalpha()]
    assert plain == sorted(plain) != [name for name in ranked if name.isalpha()]
    page.click("[data-sort=rank]")

    for row, flag in enumerate(["known", "warning", "thin"], 1):
        page.select_option(f"[name={flag}]", "only")
        assert names(page) == [ranked[row]]
        page.select_option(f"[name={flag}]", "hide")
        assert names(page) == ranked[:row] + ranked[row + 1 :]
        page.select_option(f"[name={flag}]", "")
    page.fill("[name=search]", " db06212")
    assert names(page) == ["Tolvaptan"]
    page.fill("[name=search]", "")

    page.fill("[name=through]", "sstr2")
    gene = "http://identifiers.org/ncbigene/6752"
    through = {d for (d, _), pieces in flagged.evidence.items() for p in pieces if gene in p.via}
    assert names(page) == rows.loc[rows["drug"].isin(through), "drug_name"].tolist() != []
    page.emulate_media(media="print")
    assert "passes through: sstr2" in page.inner_text("main")


def test_open_and_compare_drugs(show, ranking):
    page = show(ranking)
    page.get_by_role("button", name="Tolvaptan").click()
    pieces = ranking.evidence["DRUGBANK:DB06212", "UMLS:C0085413"]
    assert page.locator(".card .pieces tbody tr").count() == len(pieces)
    assert "[example-targets]" in page.inner_text(".card .pieces")
    drawn = page.locator(".card .node span").all_text_contents()
    assert {"Tolvaptan", hostile.DISEASE} < set(drawn)
    assert page.locator(".card path").count() >= len(drawn) - 1

    for _ in range(2):
        page.select_option(".card select", index=1)
    assert page.locator(".card .node.end").count() == 3 + 1
    assert not page.is_visible(".card select")
    page.get_by_role("button", name="Remove").first.click()
    assert page.locator(".card .pieces").count() == 2
    page.get_by_role("button", name="Tolvaptan").click()
    assert page.locator(".card").count() == 0
    assert page.locator(".overview .node.end").count() == 3 + 1


def test_evidence_against_a_drug_is_listed_but_not_drawn(show, ranking):
    genes = [f"http://identifiers.org/ncbigene/{number}" for number in (6752, 2475)]
    pieces = Evidence(0.2, (genes[0],)), Evidence(-0.1, (genes[1],))
    evidence = {("DRUGBANK:DB06212", "UMLS:C0085413"): pieces}
    page = show(replace(one_row(ranking, "Tolvaptan"), evidence=evidence))
    assert page.locator(".card .node:not(.end)").all_text_contents() == ["SSTR2"]
    assert re.search(r"(?s)MTOR\s+-0.100", page.inner_text(".pieces"))
    assert "counts against" in page.inner_text(".pieces")


def test_hostile_labels_stay_text_and_fit_a_phone(show, ranking):
    page = show(ranking, width=360)
    page.get_by_role("button", name=hostile.DRUG).click()
    assert page.title() == page.inner_text("h1") == f"Drug candidates for {hostile.DISEASE}"
    assert "<b>$x^{$</b>" in page.inner_text(".card .network")
    assert "<b>$x^{$</b>" in page.inner_text(".card .pieces")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    links = page.eval_on_selector_all("a:not(#save)", "all => all.map(a => a.getAttribute('href'))")
    assert "https://go.drugbank.com/drugs/DB00872" in links
    assert all(link.startswith(("#", "http://", "https://")) for link in links)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_save_as_csv(show, ranking):
    page = show(ranking)
    with page.expect_download() as download:
        page.click("#save")
    saved = pd.read_csv(download.value.path())
    assert saved["drug"].tolist() == ranking.table["drug"].tolist()
    assert f"'{hostile.FORMULA}" in saved["drug_name"].tolist()


def test_the_page_reads_without_scripts(show, ranking):
    page = show(ranking, scripts=False)
    assert names(page) == scored(ranking)["drug_name"].tolist()
    assert re.search(r"Triptolide.*\s+not in the graph", page.inner_text(".unscored"))
    text = page.inner_text("main")
    assert "not medical advice" in text and "carries no test" in text


def test_several_diseases_with_an_evaluation(show, graph, model, evaluation):
    tested = replace(model, evaluation=evaluation.table)
    ranking = kgsparql.rank(graph, ["ADPKD", "C0030567"], tested, kgsparql.Options(evidence=1))
    page = show(replace(ranking, run=replace(ranking.run, graph=EXAMPLE)))
    assert page.inner_text("h1") == "Drug candidates for 2 diseases"
    assert "model-written" in page.inner_text(".notice")
    figures = evaluation.table.set_index(["model", "metric"])["mean"]
    for name in ("cart", "approval-count"):
        assert f"{figures[name, 'recall@10']:.0%}" in page.inner_text("#trust")
    page.select_option("[name=disease]", index=1)
    second = scored(ranking).query("disease == 'UMLS:C0030567'")["drug_name"].tolist()
    assert names(page) == second[:20]
    page.get_by_role("button", name="Show all").click()
    assert names(page) == second


def test_the_papers_method_and_a_ranking_with_no_score(show, graph, reference):
    model = kgsparql.train(graph, reference, kgsparql.Settings(classifier="cart"))
    ranking = kgsparql.rank(graph, "ADPKD", model)
    page = show(one_row(ranking, "Tolvaptan"))
    assert page.inner_text("h1").startswith("Tolvaptan for ")
    assert not page.is_visible("[data-row] b"), "a lone drug has no rank"
    assert "Predicted class" in page.inner_text(".card")
    assert "Through =1+1" in page.inner_text(".card")
    page = show(replace(ranking, table=ranking.table[-1:]))
    assert "No candidate could be scored" in page.inner_text("#ranking")


def test_a_ranking_with_no_rows_can_be_written(show, ranking, tmp_path):
    empty = replace(ranking, table=ranking.table[:0], evidence={})
    assert "0 drugs" in show(empty).inner_text(".lede")
    for extension in (".csv", ".json", ".ttl", ".kgx"):
        output.write(empty, tmp_path / f"empty{extension}")
    assert list(pd.read_csv(tmp_path / "empty.csv")) == list(ranking.table)


def test_the_report_of_an_evaluation(show, evaluation, tmp_path):
    page = show(evaluation, width=360)
    assert page.inner_text(".verdict") == evaluation.verdicts["disease"]
    assert "approval-count" in page.inner_text(".figures")
    assert page.locator(".plots svg").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    output.write(evaluation, tmp_path / "table.csv")
    assert pd.read_csv(tmp_path / "table.csv")["metric"].equals(evaluation.table["metric"])


def test_the_page_has_its_test_and_escapes_its_labels(ranking, evaluation, tmp_path):
    tested = replace(ranking, model=replace(ranking.model, evaluation=evaluation.table))
    output.write(tested, tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    assert "Does it find the right drugs?" in text and "&lt;/script&gt;&lt;img" in text
    assert "<img" not in text and text.count("</script>") == 2


def test_the_figure_holds_its_labels_as_text(ranking, tmp_path):
    output.write(one_row(ranking, hostile.DRUG), tmp_path / "figure.svg")
    root = ElementTree.parse(tmp_path / "figure.svg").getroot()
    text = " ".join(element.text for element in root.findall(".//{*}text") if element.text)
    assert hostile.DRUG in text and "$x^{$" in text and "Genes & Molecular Sequences" in text
    assert not root.findall(".//{*}script") and not root.findall(".//{*}img")
    with pytest.raises(UsageError, match="not in the graph"):
        output.write(one_row(ranking, "Triptolide"), tmp_path / "none.svg")
    assert not (tmp_path / "none.svg").exists()


def test_notebooks_get_escaped_tables(ranking, evaluation):
    fragment = ranking._repr_html_()
    assert "Tolvaptan" in fragment and "&lt;/script&gt;&lt;img" in fragment
    assert "<script" not in fragment and "<img" not in fragment
    assert "approval-count" in evaluation._repr_html_()


@pytest.mark.slow
def test_the_report_of_a_whole_pool_is_small(show, open_store, tmp_path, monkeypatch):
    # Two members give as many rows, ranges and pieces of evidence as five. No other test may
    # find that model in the cache.
    monkeypatch.setattr("kgsparql.methods.precedent.ensemble.MEMBERS", 2)
    monkeypatch.setattr("kgsparql.ranking.model_cache.cache_home", lambda: tmp_path)
    with kgsparql.open_store(open_store) as graph:
        page = show(kgsparql.rank(graph, "C0030567", kgsparql.train(graph, shared(REPODB))))
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    assert page.locator("[data-row]").count() > 1400
    page.fill("[name=search]", "amantadine")
    page.locator("[data-row]:visible button").first.click()
    assert page.locator(".card .node").count() > 2
