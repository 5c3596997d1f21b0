"""Whether a trial's stated reason for stopping is the drug's lack of efficacy, or its safety."""

import re

MAX_REASON = 2_000

_HARM = (
    r"(?:safety|\w*toxic|adverse|side.effect|tolerab|intoleran|s?aes?\b|dlts?\b"
    r"|deaths?\b|died|fatal)"
)
_GOOD = (
    r"(?:efficac|effect|benefi|respon[sd]e?(?!ib)|improv|superior|advantage|remission|trend|tendency"
    r"|(?:clinical|tumou?r|drug|of)\ activity|cure|impact|difference|survival|end.?point"
    r"|objectives|primary\ (?:outcome|objective)|(?:acceptable|tolerated)\ dose)"
)
# What a trial runs short of, through no fault of its drug.
_MEANS = r"(?:accru|enrol|recruit|inclusion|fund|suppl|staff|feasib)"
_PEOPLE = r"(?:sites?|cent(?:er|re)s?|sponsor|investigators?|pi|physicians?|irb|fda|compan\w+)"
_EVENT = (
    r"(?:risks?|mortality|events?|infections?|bleed\w*|ha?emorrhag\w*|complications?|reactions?"
    r"|rejections?|thrombo\w+|relapses?|failures?|enzymes?|transaminases?|qtc?)\b"
)

# Passages that use the keywords and report no fault of the drug.
_BESIDE_THE_POINT = re.compile(
    rf"""\b(?:
        safety\ (?:and\ )?(?:monitoring|board|committee|review\ (?:board|committee))
      | {_MEANS}\w*\ futility | futility\ (?:of|in)\ {_MEANS}
      | (?:unrelated|not\ (?:\w+\ ){{0,2}}(?:related|linked|due|because|based|for|result|driven))
        (?:(?!\bbut\b)[^.;)]){{0,200}}
      | (?:no|not|non|nor|neither|without)[\ -](?:[\w-]+[\ /]){{0,3}}{_HARM}
        (?:\w*\ n?or\ \w+)?
      | no\ (?:\w+\ ){{0,2}}(?:efficacy|activity)\ (?:concern|issue|reason|analys|data)
      | without\ (?:\w+\ ){{0,2}}efficacy\ (?:concern|issue|reason|analys|data)
      | (?:safety|efficacy)\ (?:\w+\ ){{0,3}}not\ (?:an?\ |the\ )?(?:concern|issue|reason|factor)
      | respon\w+\ (?:rate\ )?(?:from|by|of)\ (?:\w+\ ){{0,2}}{_PEOPLE}\b
      | respon\w+\ to\ (?:\w+\ ){{0,2}}(?:advert|invit|quer|survey|letter|{_MEANS})
      | {_PEOPLE}\ (?:\w+\ ){{0,3}}(?:respond|died) | {_PEOPLE}['’]s\ death
      | death\ of\ (?:\w+[\ -]){{0,3}}{_PEOPLE}\b
      | {_MEANS}\w*\ (?:objective|end.?point)s?
      | {_MEANS}\w*\ (?:\w+\ )?not\ (?:(?!and\b|but\b)\w+\ ){{0,5}}
      | futility\ (?:with|as)\ only
      | (?:placebo|control)\ (?:arm|group)\ had\ more\ [^.;]{{0,60}}
    )""",
    re.VERBOSE,
)
_FAULT = re.compile(
    rf"""\b(?:
        {_HARM} | unsafe | harm | morbidity | risk.benefit | benefit.risk | worse
      | (?:increased?|excess\w*|higher|high|elevat\w+|imbalance|unacceptable)
        \ (?:(?!{_MEANS}|screen)\w+\ ){{0,4}}{_EVENT}
      | (?:not|poorly)\ (?:well\ )?tole
      | futil | ineffective | inefficac | inferior | unpromising
      | negative\ (?:\w+\ )?(?:result|outcome|finding)
      | (?:disease|tumou?r)\ progression | progressive\ disease | treatment\ failure
      | (?:lack\w*|no|not|none|absence|insufficient|inadequate|poor|low|limited|little|reduced
          |minimal|modest|sub.?optimal|disappointing|inconsistent|missed|fail\w*
          |unable|inability|unlikely)
        \ (?:(?!{_MEANS}|(?:and|evaluate|assess|analy[sz]e)\b)\w+\ ){{0,5}}{_GOOD}
      | (?:did|does|do)\ not\ (?:work|reduce|prevent|prolong)
      | (?:data|results?|analysis)\ (?:[\w-]+\ ){{0,4}}not\ (?:support|show|demonstrate)
      | {_GOOD}\w*\ (?:\w+\ ){{0,2}}not\ (?:be\ )?(?:met|reached|achieved|shown|seen|observed)
      | efficacy\ (?:concern|issue|reason)
      | low\ (?:probability|likelihood|chance)\ (?:of|to)\ (?:(?!{_MEANS})\w+\ )?(?:succe|signif)
    )""",
    re.VERBOSE,
)


def stopped_for_efficacy_or_safety(reason: str) -> bool:
    """Apply the keyword rule to one stated reason."""
    text = " ".join(reason.lower().split())[:MAX_REASON]
    return _FAULT.search(_BESIDE_THE_POINT.sub(";", text)) is not None
