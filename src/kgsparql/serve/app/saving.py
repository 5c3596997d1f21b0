"""The rows that a page shows, as a ranking to download."""

from dataclasses import replace

from pydantic import BaseModel, Field

from kgsparql.errors import InputError
from kgsparql.output.report.lists import ends
from kgsparql.ranking.ranker import Ranker
from kgsparql.ranking.request import Request
from kgsparql.ranking.results import Ranking
from kgsparql.serve.downloads import Format
from kgsparql.serve.questions import Name

_WITHOUT_EVIDENCE = ("csv", "tsv")


class Selection(BaseModel):
    """The ``rows`` of one list in their order on screen, and those ``removed`` by each filter."""

    format: Format
    head: Name
    rows: list[Name]
    removed: dict[Name, list[Name]] = Field({}, max_length=50)


def _places(ranking: Ranking, head: str) -> dict[str, int]:
    """Where in the table each row of one list is."""
    heads, subjects = (ranking.table[column].tolist() for column in ends(ranking))
    return {subject: place for place, subject in enumerate(subjects) if heads[place] == head}


def _narrowed(ranking: Ranking, selection: Selection) -> Ranking:
    head = selection.head
    if head not in ranking.tallies or not _places(ranking, head).keys() >= set(selection.rows):
        raise InputError("The ranking has changed since this page was opened. Reload the page.")
    for words, rows in selection.removed.items():
        gone = set(rows)
        kept = [place for row, place in _places(ranking, head).items() if row not in gone]
        ranking = ranking.only(kept, f"filtered by “{words}”")
    places = _places(ranking, head)
    ranking = ranking.only([places[row] for row in dict.fromkeys(selection.rows)], "not on screen")
    # The page's other lists are no part of it.
    diseases = {head, *ranking.table["disease"]}
    return replace(
        ranking,
        left_out=ranking.left_out[ranking.left_out[ends(ranking)[0]] == head],
        tallies={head: ranking.tallies[head]},
        confidence={key: value for key, value in ranking.confidence.items() if key in diseases},
        signatures={key: value for key, value in ranking.signatures.items() if key in diseases},
    )


def selected(
    ranker: Ranker, listing: Request, whole: Ranking, selection: Selection, evidence: int
) -> Ranking:
    """Part of the listing's ranking, with so much evidence a row if its format holds any."""
    ranking = _narrowed(whole, selection)
    scored = ranking.table[ranking.table["score"].notna()]
    if selection.format in _WITHOUT_EVIDENCE or scored.empty:
        return ranking
    options = replace(listing.options, evidence=evidence)
    if ranking.by_drug:
        wanted = replace(listing, drugs=[selection.head], diseases=scored["disease"].tolist())
        options = replace(options, all_relatives=True)
    else:
        diseases = [selection.head] if listing.diseases else []
        wanted = replace(listing, diseases=diseases, explain=scored["drug"].tolist())
    explained = ranker.rank(replace(wanted, options=options))
    pairs = zip(scored["drug"], scored["disease"], strict=True)
    return replace(
        ranking,
        evidence={pair: explained.evidence[pair] for pair in pairs if pair in explained.evidence},
        concepts={**ranking.concepts, **explained.concepts},
        drugs=explained.drugs,
        predicate_names=explained.predicate_names,
        source_names=explained.source_names,
        options=replace(ranking.options, evidence=evidence),
        run=explained.run,
    )
