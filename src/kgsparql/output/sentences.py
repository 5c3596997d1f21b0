"""Whole sentences about a ranking, for every format that a person reads."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from kgsparql.methods.scorer import Confidence, Level, Precedent
from kgsparql.output import wording
from kgsparql.ranking.results import Ranking, Tally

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


def hit_rate(confidence: Confidence) -> str:
    """How well lists at this level of confidence did in tests."""
    if confidence.hit_rate is None:
        return "There were too few test diseases at this level to measure how good such lists are."
    return (
        f"In tests on {counted(confidence.measured_on, 'disease')} of {confidence.level} "
        f"confidence, {confidence.hit_rate:.0%} of the drugs that are approved or were tried for "
        f"a disease came in its top {confidence.among}."
    )


def own_drugs(ranking: Ranking, confidence: Confidence) -> str:
    """Where the drugs that are already known for the disease came."""
    own = confidence.own_drugs
    if not own:
        return "No drug is on record for this disease, so the list can't be checked against one."
    # Approved drugs are the real test, so they are named first, wherever they came.
    telling = sorted(own, key=lambda drug: (drug[1] != "Approved", drug[2]))[:_OWN_DRUGS_NAMED]
    places = "; ".join(
        f"{wording.name(ranking, iri)} ({status.lower()}) is number {rank:,}"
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
    facts = ", ".join(filter(None, [case.status, phase]))
    parts = [facts, case.reason and f"Reason: “{case.reason}”"]
    return ". ".join(filter(None, [*parts, case.source and f"Source: {case.source}"]))


def trial_address(number: str) -> str:
    """The page of a trial, if its number is one of ClinicalTrials.gov."""
    return f"https://clinicaltrials.gov/study/{number}" if _TRIAL_NUMBER.fullmatch(number) else ""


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
