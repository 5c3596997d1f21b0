"""Whole sentences about a ranking, for every format that a person reads."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from kgsparql.methods.scorer import Confidence, Level, Precedent
from kgsparql.output import wording
from kgsparql.ranking.results import Drug, Ranking, Signature, Tally

HEADLINES: Mapping[Level, str] = {
    "strong": "Strong confidence: this list is worth reading closely",
    "moderate": "Moderate confidence: check each drug's evidence",
    "weak": "Weak confidence: don't rely on this list",
}
_OWN_DRUGS_NAMED = 4
_TRIAL_NUMBER = re.compile(r"NCT\d{8}")


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 drug", or "1,552 drugs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - most
    return ", ".join(names) if more < 2 else f"{', '.join(names[:most])} and {more:,} more"


def grounds(ranking: Ranking, confidence: Confidence) -> dict[str, str]:
    """What stands behind a level of confidence, each sentence under a short heading."""
    said = {
        "Why": _sentence(confidence.reason),
        "Track record": hit_rate(confidence),
        "Known drugs": own_drugs(ranking, confidence),
        "To improve it": _sentence(confidence.advice),
    }
    return {heading: text for heading, text in said.items() if text}


def _sentence(text: str) -> str:
    return text and wording.capitalised(text) + "." * (text[-1] not in ".?!")


def confidence_by_row(levels: Sequence[str]) -> str:
    """How far to trust a drug's list of diseases, each of which has its own confidence."""
    counts = ", ".join(f"{levels.count(level):,} {level}" for level in HEADLINES if level in levels)
    caution = " Don't rely on a row whose confidence is weak." * ("weak" in levels)
    meaning = "It says how well drugs can be ranked for that disease, not that this one suits it."
    return f"Each disease has its own confidence: {counts}. {meaning}{caution}"


def direction(row: Mapping[str, Any]) -> str:
    """Whether a drug works against the changes in a gene list, if that is known."""
    verb = {"mixed": "both opposes and follows"}.get(
        row.get("direction") or "", row.get("direction")
    )
    return f"It {verb} the change in its targets: {row.get('direction_detail')}." if verb else ""


def gene_list(genes: Signature) -> str:
    """How much of a gene list was used, and how it compares with chance."""
    up, down = (sum(gene.direction == sign for gene in genes.genes) for sign in (1, -1))
    used = f"{counted(len(genes.genes), 'gene')} of the list “{genes.name}”"
    used += f" ({up:,} up, {down:,} down)" if up or down else ""
    lost = [text for text, _ in genes.unmapped]
    said = [
        f"The ranking uses {used}.",
        f"Not found: {some(lost)}." if lost else "",
        genes.comparison.summary if genes.comparison else "",
    ]
    return " ".join(filter(None, said))


def drug_facts(drug: Drug) -> str:
    """What is known of a drug whatever the disease, or nothing."""
    approval = {True: "Approved", False: "Not approved", None: ""}[drug.approved]
    facts = [
        f"First approval on record: {drug.approval_year}" if drug.approval_year else approval,
        f"Routes: {', '.join(drug.routes)}" if drug.routes else "",
        f"ATC: {some(drug.atc)}" if drug.atc else "",
        withdrawal(drug.withdrawn),
    ]
    return " ".join(map(_sentence, filter(None, facts)))


def withdrawal(where: str | None) -> str:
    """That a product with the drug was taken off a market, if one was. Others may still be sold."""
    return f"A product with it was withdrawn from a market: {where}" if where else ""


def hit_rate(confidence: Confidence) -> str:
    """How well lists at this level of confidence did in tests."""
    if confidence.hit_rate is None:
        return "How good such lists are has not been measured: the tests held too few like it."
    return (
        f"In tests on {counted(confidence.measured_on, 'disease')} of {confidence.level} "
        f"confidence, on average {confidence.hit_rate:.0%} of the drugs that are approved or were "
        f"tried for a disease came in its top {confidence.among}."
    )


def own_drugs(ranking: Ranking, confidence: Confidence) -> str:
    """Where the drugs that are already known for the disease came."""
    own = confidence.own_drugs
    if not own:
        return "No drug is on record for this disease, so the list can't be checked against one."
    # Approved drugs are the real test, so they are named first, and the worst among them.
    in_order = sorted(own, key=lambda drug: (drug[1] != "Approved", drug[2]))
    telling, approved = in_order[:_OWN_DRUGS_NAMED], sum(drug[1] == "Approved" for drug in own)
    if approved > _OWN_DRUGS_NAMED:
        telling[-1] = in_order[approved - 1]
    places = "; ".join(
        f"{wording.name(ranking, iri)} ({wording.status(status).lower()}) is number {rank:,}"
        for iri, status, rank in telling
    )
    if len(own) == len(telling) or not confidence.among:
        return f"{places}."
    near = sum(rank <= confidence.among for *_, rank in own)
    return f"{near:,} of the {len(own):,} on record came in the top {confidence.among}. {places}."


def left_out(tally: Tally, noun: str) -> str:
    """What the options removed from one list of drugs or diseases, if anything."""
    removed = {reason: count for reason, count in tally.removed.items() if count}
    if not removed:
        return ""
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in removed.items())
    total = counted(tally.ranked + tally.unscored, noun)
    return f"This list leaves out {sum(removed.values()):,} of {total} ({reasons})."


def citation(case: Precedent) -> str:
    """A precedent's status, phase, reason for stopping and source, without its trial numbers."""
    phase = case.phase and (
        f"phase {case.phase}" if case.phase[0].isdigit() else case.phase.lower()
    )
    facts = ", ".join(filter(None, [wording.status(case.status), phase]))
    reason = case.reason and f"Reason: “{case.reason.replace('|', '”; “')}”"
    source = case.source and f"Source: {case.source.replace('|', ', ')}"
    return ". ".join(filter(None, [facts, reason, source]))


def full_citation(case: Precedent) -> str:
    """The same with its trial numbers, or nothing where the status is all that is known."""
    if not (case.source or case.phase or case.trials or case.reason):
        return ""
    return ". ".join(filter(None, [citation(case), some(case.trials)]))


def trial_address(number: str) -> str:
    """The page of a trial, if its number is one of ClinicalTrials.gov."""
    return f"https://clinicaltrials.gov/study/{number}" if _TRIAL_NUMBER.fullmatch(number) else ""


def pair_searches(ranking: Ranking, row: Mapping[str, Any]) -> dict[str, str]:
    """The searches for a row. A gene list's name is the user's own, and stays out of them."""
    genes = ranking.signatures.get(row["disease"])
    is_list = genes is not None and genes.iri == ranking.iris.get(row["disease"])
    drug, disease = row["drug_name"], "" if is_list else row["disease_name"] or ""
    return searches(drug, disease) if drug else {}


def searches(drug: str, disease: str = "") -> dict[str, str]:
    """By site, the address of a search for a drug's name, with a disease's if there is one."""
    # Brackets and quotes are PubMed's syntax. Unquoted names let it add their synonyms.
    terms = (re.sub(r'[][()"]', " ", name) for name in (drug, disease) if name)
    pubmed = urlencode({"term": " AND ".join(f"({term})" for term in terms)}, errors="replace")
    trials = urlencode({"intr": drug} | ({"cond": disease} if disease else {}), errors="replace")
    return {
        "PubMed": f"https://pubmed.ncbi.nlm.nih.gov/?{pubmed}",
        "ClinicalTrials.gov": f"https://clinicaltrials.gov/search?{trials}",
    }
