"""Tables, rankings and evidence as aligned text for a terminal."""

import textwrap
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from kgsparql.methods.scorer import Evidence
from kgsparql.output import sentences, wording
from kgsparql.output.tables import records
from kgsparql.ranking.request import Filters
from kgsparql.ranking.results import Ranking

Row = dict[str, Any]

_WIDTH = 98
_UNSCORED_SHOWN = 5
_MARK = " (!)"
_NAME_WIDTH = 40


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        (unicodedata.east_asian_width(letter) in "WF") + (not unicodedata.combining(letter))
        for letter in text
    )


def format_table(frame: pd.DataFrame) -> str:
    """Every row of a table, with text to the left and numbers to the right."""
    columns = []
    for heading, column in frame.items():
        values = column.astype(object).where(column.notna(), None)
        cells = [wording.figure(heading), *map(wording.figure, values)]
        width = max(map(_width, cells))
        cells.insert(1, "-" * width)
        pad = str.rjust if pd.api.types.is_numeric_dtype(column.infer_objects()) else str.ljust
        columns.append([pad(cell, width + len(cell) - _width(cell)) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _short(name: str) -> str:
    return name if len(name) <= _NAME_WIDTH else name[: _NAME_WIDTH - 1] + "…"


def _wrapped(text: str, start: str = "") -> str:
    """A paragraph that hangs from ``start``. Addresses and hyphenated names stay whole."""
    return textwrap.fill(
        wording.printable(text),
        _WIDTH,
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _labelled(texts: Mapping[str, str]) -> list[str]:
    width = max(map(len, texts), default=0) + 3
    return [_wrapped(text, "  " + f"{key}:".ljust(width)) for key, text in texts.items() if text]


def _titled(name: str | None, identifier: str) -> str:
    is_telling = name and identifier and name != identifier and not identifier.startswith("urn:")
    return wording.printable(f"{name} ({identifier})" if is_telling else name or identifier)


def _trust(ranking: Ranking, disease: str) -> list[str]:
    """How far to trust a disease's list, and the genes that it started from."""
    confidence, genes = ranking.confidence.get(disease), ranking.signatures.get(disease)
    texts = sentences.grounds(ranking, confidence) if confidence else {}
    if genes:
        # The comparison with chance may have been given already, as the reason.
        texts["Genes"] = sentences.gene_list(genes).removesuffix(f" {texts.get('Why')}")
    headline = [f"{sentences.HEADLINES[confidence.level]}."] if confidence else []
    return [*headline, *_labelled(texts)]


def _warning(row: Row) -> str:
    return "; ".join(filter(None, [row.get("warning"), sentences.withdrawal(row.get("withdrawn"))]))


def _scored(ranking: Ranking, rows: pd.DataFrame, role: str) -> Iterator[str]:
    """The table, and under it the remarks that would make it too wide."""
    listed = records(rows)
    shown = pd.DataFrame({"rank": rows["rank"].astype("Int64")})
    shown[role] = [
        _short(row[f"{role}_name"] or "") + _MARK * bool(_warning(row)) for row in listed
    ]
    shown["identifier"] = rows[role]
    shown["score"] = rows["score"]
    if ranking.options.sort in rows:
        shown[ranking.options.sort] = rows[ranking.options.sort]
    if "rank_low" in rows:
        low, high = (rows[e].astype("Int64").astype("string") for e in ("rank_low", "rank_high"))
        shown["rank range"] = low + "-" + high
    if "basis" not in rows:
        shown["intermediates"] = rows["intermediates"].astype("Int64")
    texts: dict[str, list[Any]] = {
        "confidence": [row.get("confidence") if ranking.by_drug else "" for row in listed],
        "direction": [row.get("direction") for row in listed],
        "remarks": [_remarks(row) for row in listed],
        "acts by": [_short(row.get("acts_by") or "") for row in listed],
        "rests on": [None if row.get("acts_by") else row.get("basis") for row in listed],
    }
    yield format_table(shown.assign(**{key: cells for key, cells in texts.items() if any(cells)}))
    for heading, remark in ((f"Warnings{_MARK}", _warning), ("Alike, and not listed", _alike)):
        lines = [
            _wrapped(f"{row[f'{role}_name'] or row[role]}: {text}", "  ")
            for row in listed
            if (text := remark(row))
        ]
        if lines:
            yield "\n".join([f"{heading}:", *lines])


def _remarks(row: Row) -> str:
    return "; ".join(text for kind, text in wording.tags(row) if kind != "warning")


def _alike(row: Row) -> str:
    return textwrap.shorten(row.get("alike") or "", 2 * _NAME_WIDTH, placeholder=" …")


def _unscored(rows: pd.DataFrame, role: str) -> str:
    """The first few rows without a score, those with one reason on one line."""
    names: dict[str, list[str]] = {}
    for row in records(rows[:_UNSCORED_SHOWN]):
        names.setdefault(wording.remarks(row), []).append(_titled(row[f"{role}_name"], row[role]))
    lines = [_wrapped(f"{', '.join(alike)}: {reason}", "  ") for reason, alike in names.items()]
    if len(rows) > _UNSCORED_SHOWN:
        lines.append(f"  and {len(rows) - _UNSCORED_SHOWN:,} more, which -o FILE lists")
    return "\n".join([f"No score for {len(rows):,}:", *lines])


def _is_narrowed(ranking: Ranking, key: str, rows: pd.DataFrame) -> bool:
    """Whether anything but ``top`` removed rows from this list."""
    options, tally = ranking.options, ranking.tallies.get(key)
    reasons = len(tally.removed) if tally else 0
    may_be_top = options.top == len(rows) and options.filters == Filters() and not options.new_only
    return reasons > may_be_top


def _title(ranking: Ranking, key: str, rows: pd.DataFrame, limit: int) -> str:
    head, role = ("drug", "disease") if ranking.by_drug else ("disease", "drug")
    names = rows[f"{head}_name"].dropna().head(1).tolist()
    name = names[0] if names else wording.name(ranking, ranking.iris.get(key, key))
    total = scored = int(rows["score"].count())
    if tally := ranking.tallies.get(key):
        total = max(total, tally.ranked)
    shown, sort = min(scored, limit), ranking.options.sort
    best = f"{shown:,} of " if shown < total else ""
    if best and not _is_narrowed(ranking, key, rows):
        best = f"the best {best}"
    order = "" if sort == "score" else f", by {sort}"
    return f"{_titled(name, key)}: {best}{sentences.counted(total, f'ranked {role}')}{order}"


def _blocks(ranking: Ranking, key: str, rows: pd.DataFrame, limit: int) -> Iterator[str]:
    role = "disease" if ranking.by_drug else "drug"
    has_score = rows["score"].notna()
    scored, unscored = rows[has_score].head(limit), rows[~has_score]
    yield _title(ranking, key, rows, limit)
    if not ranking.by_drug:
        yield "\n".join(_trust(ranking, key))
    elif "confidence" in scored and len(scored):
        yield _wrapped(sentences.confidence_by_row(scored["confidence"].tolist()))
    if len(scored):
        yield from _scored(ranking, scored, role)
    if len(unscored):
        yield _unscored(unscored, role)
    if _is_narrowed(ranking, key, rows):
        yield _wrapped(sentences.left_out(ranking.tallies[key], role))


def format_ranking(ranking: Ranking, limit: int = 20) -> str:
    """For each disease its confidence and best ``limit`` drugs, or for each drug its diseases."""
    table = ranking.table
    groups = table.groupby("drug" if ranking.by_drug else "disease", sort=False, observed=True)
    lists = {str(key): rows for key, rows in groups}
    # A list that the filters emptied must still say so.
    lists |= {k: table[:0] for k, t in ranking.tallies.items() if t.removed and k not in lists}
    blocks = [text for key, rows in lists.items() for text in _blocks(ranking, key, rows, limit)]
    if ranking.confidence and table["score"].count():
        blocks.append(_wrapped(ranking.model.scorer.meanings["score"], "score: "))
    return "\n\n".join(filter(None, blocks)) or "No candidates are left to rank."


def _piece(ranking: Ranking, drug: str, piece: Evidence) -> Iterator[str]:
    indent = " " * 11
    yield _wrapped(
        wording.summary(ranking, drug, piece), f"{wording.figure(float(piece.fall)):>7}  "
    )
    if piece.precedent and (citation := sentences.full_citation(piece.precedent)):
        yield _wrapped(citation, indent)
    for line in wording.statements(ranking, wording.in_order(drug, piece)):
        yield indent + wording.printable(wording.spelt_out(ranking, line))


def _pair(ranking: Ranking, row: Row) -> Iterator[str]:
    score = "no score" if row["score"] is None else f"score {wording.figure(row['score'])}"
    ends = (_titled(row[f"{end}_name"], row[end]) for end in ("drug", "disease"))
    tally = ranking.tallies.get(row["drug" if ranking.by_drug else "disease"])
    has_rank = tally and tally.ranked > 1 and row["rank"] is not None
    place = f", rank {int(row['rank']):,} of {tally.ranked:,}" if tally and has_rank else ""
    title = f"{' for '.join(ends)}: {score}{place}"
    trust = _trust(ranking, row["disease"])
    drug = ranking.iris.get(row["drug"], "")
    facts = {
        "Rests on": row.get("basis") or "",
        "Note": wording.remarks(row),
        "Caution": wording.caveat(row),
        "The drug": sentences.drug_facts(ranking.drugs[drug]) if drug in ranking.drugs else "",
        "Direction": sentences.direction(row),
    }
    yield from (title, "\n".join(trust))
    yield "\n".join(_labelled({key: text for key, text in facts.items() if text}))
    if pieces := ranking.evidence.get((row["drug"], row["disease"]), ()):
        heading = "   fall  evidence (how far the score falls without it; below 0: against)"
        yield "\n".join([heading, *(line for p in pieces for line in _piece(ranking, drug, p))])
    yield "\n".join(
        _wrapped(f"{wording.figure(row[part])}. {meaning}", f"  {part} = ")
        for part, meaning in wording.parts(ranking).items()
        if row[part] is not None and part != "basis"
    )
    searches = sentences.pair_searches(ranking, row)
    yield "\n".join(f"  {site}: {address}" for site, address in searches.items())


def format_evidence(ranking: Ranking) -> str:
    """Each row's score, and the paths and precedents that made it, with their sources."""
    return "\n\n".join(
        text for row in records(ranking.table) for text in _pair(ranking, row) if text
    )


def format_runs(runs: pd.DataFrame) -> str:
    """The table of stored runs."""
    if runs.empty:
        return "No runs are stored. `kgsparql rank --write-back` stores one."
    others = runs["diseases"].map(lambda count: f" and {count - 1:,} more" if count > 1 else "")
    shown = runs.assign(
        time=runs["time"].str[:19].where(runs["complete"], "cut short"),
        disease=runs["first_disease"].map(_short) + others,
    )
    return format_table(shown[["run", "time", "method", "predictions", "disease"]])
