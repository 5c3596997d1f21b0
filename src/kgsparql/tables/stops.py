"""Whether a trial's stated reason for stopping is the drug's lack of efficacy, or its safety."""

import re

MAX_REASON = 2_000

_HARM = r"(?:safety|\w*toxic|adverse|side.effect|tolerab|intoleran|s?aes?\b)"
_GOOD = r"(?:efficac|effect|benefi|respon[sd]e?(?!ib)|improv|superior|end.?point|primary outcome)"

# Passages that use the keywords and report no fault of the drug.
_BESIDE_THE_POINT = re.compile(
    rf"""\b(?:
        safety\ (?:and\ )?(?:monitoring|board|committee)
      | (?:enrol+ment|accrual|recruitment)\ futility
      | (?:unrelated|not\ (?:\w+\ ){{0,2}}(?:related|linked|due|because|based|for|result|driven))
        (?:(?!\bbut\b)[^.;)]){{0,200}}
      | (?:no|not|non|nor|neither|without)[\ -](?:[\w-]+[\ /]){{0,3}}{_HARM}
        (?:\w*\ n?or\ \w+)?
      | (?:no|without)\ (?:\w+\ ){{0,2}}efficacy\ (?:concern|issue|reason|analys|data)
      | (?:safety|efficacy)\ (?:\w+\ ){{0,3}}not\ (?:an?\ |the\ )?(?:concern|issue|reason|factor)
    )""",
    re.VERBOSE,
)
_FAULT = re.compile(
    rf"""\b(?:
        {_HARM} | unsafe | harm | morbidity | risk.benefit | benefit.risk
      | (?:increased|excess)\ (?:of\ )?(?:risk|mortality)
      | (?:not|poorly)\ (?:well\ )?tolerated
      | futil | ineffective | inefficac | negative\ (?:\w+\ )?result
      | (?:lack\w*|no|not|insufficient|inadequate|poor|low|limited|little|reduced
          |missed|fail\w*|unable|unlikely)
        \ (?:(?!accru|enrol|recruit|fund|and\b)\w+\ ){{0,4}}{_GOOD}
      | {_GOOD}\w*\ (?:\w+\ ){{0,2}}not\ (?:be\ )?(?:met|reached|achieved|shown)
      | efficacy\ (?:concern|issue|reason) | low\ probability\ (?:of|to)\ success
    )""",
    re.VERBOSE,
)


def stopped_for_efficacy_or_safety(reason: str) -> bool:
    """Apply the keyword rule to one stated reason."""
    text = " ".join(reason.lower().split())[:MAX_REASON]
    return _FAULT.search(_BESIDE_THE_POINT.sub(";", text)) is not None
