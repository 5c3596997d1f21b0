"""Which drugs a request's filters turn away, and why."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

from kgsparql.errors import InputError, UsageError
from kgsparql.ranking.request import Filters
from kgsparql.ranking.results import Drug

_ATC = re.compile(r"[A-Z](\d\d([A-Z]([A-Z](\d\d)?)?)?)?")

# A reason for which a drug is removed, and the test that it passes to stay.
Rule = tuple[str, Callable[[Drug], bool]]


def atc_codes(given: Collection[str]) -> tuple[str, ...]:
    """The codes in capitals. Anything else is refused, since it would match no drug."""
    codes = tuple(code.strip().upper() for code in given)
    for code, typed in zip(codes, given, strict=True):
        if not _ATC.fullmatch(code):
            raise UsageError(
                f"{typed!r} is no ATC code. Give one of any level, such as L01 for "
                "antineoplastics or C09AA for ACE inhibitors."
            )
    return codes


def removals(
    filters: Filters, drugs: Collection[Drug], targets: Mapping[str, str]
) -> dict[str, str]:
    """For each drug that fails a filter, by identifier, the first reason.

    ``targets`` has the name of each gene of the filter, by IRI.
    """
    rules = list(_rules(filters, drugs, targets))
    if not rules:
        return {}
    failed = {d.identifier: next((why for why, keeps in rules if not keeps(d)), "") for d in drugs}
    return {identifier: reason for identifier, reason in failed.items() if reason}


def _rules(filters: Filters, drugs: Collection[Drug], targets: Mapping[str, str]) -> Iterator[Rule]:
    def needs(fact: str, has: Callable[[Drug], object]) -> None:
        # Such a filter would remove every drug or, worse, seem to have been applied.
        if not any(map(has, drugs)):
            raise InputError(
                f"The graph gives {fact} for none of the candidates, so they can't be filtered by "
                "that. The graph that `kgsparql fetch` builds has these facts."
            )

    if filters.approved_only:
        needs("an approval status", lambda drug: drug.approved is not None)
        yield "not known to be approved", lambda drug: bool(drug.approved)
    if filters.not_withdrawn:
        needs("a market history", lambda drug: drug.withdrawn or drug.approval_year)
        yield "withdrawn from a market", lambda drug: not drug.withdrawn
    since, until = filters.approved_since, filters.approved_until
    if since is not None or until is not None:
        needs("a year of approval", lambda drug: drug.approval_year)
        yield "no year of approval is known", lambda drug: bool(drug.approval_year)
    if since is not None:
        yield (
            f"not known to be first approved in {since} or later",
            lambda drug: (drug.first_approval or 0) >= since,
        )
    if until is not None:
        yield (
            f"not known to be approved by {until}",
            lambda drug: (drug.first_approval or (drug.approved_before or 0) - 1) <= until,
        )
    if filters.routes:
        needs("a route", lambda drug: drug.routes)
        routes = {route.strip().casefold() for route in filters.routes}
        offered = {route.casefold() for drug in drugs for route in drug.routes}
        for route in sorted(routes - offered):
            choices = ", ".join(sorted(offered))
            raise UsageError(f"No candidate has the route {route!r}. Choose from: {choices}.")
        yield "no route is known", lambda drug: bool(drug.routes)
        yield (
            f"not {' or '.join(sorted(routes))}",
            lambda drug: any(route.casefold() in routes for route in drug.routes),
        )
    if filters.atc or filters.not_atc:
        needs("an ATC class", lambda drug: drug.atc)
    if kept := atc_codes(filters.atc):
        yield f"not in ATC class {' or '.join(kept)}", lambda drug: _is_in(drug, kept)
    if barred := atc_codes(filters.not_atc):
        yield f"in ATC class {' or '.join(barred)}", lambda drug: not _is_in(drug, barred)
    if targets:
        needs("a target", lambda drug: drug.targets)
        yield (
            f"not known to act on {' or '.join(targets.values())}",
            lambda drug: any(target.iri in targets for target in drug.targets),
        )


def _is_in(drug: Drug, classes: tuple[str, ...]) -> bool:
    return any(code.startswith(classes) for code in drug.atc)
