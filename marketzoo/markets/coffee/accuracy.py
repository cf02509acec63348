"""Coffee's labelled cases, for `marketzoo accuracy`."""

from typing import get_args

from coffee_env.analysis.collusion import Kind
from coffee_env.analysis.coordination import price_coordination
from coffee_env.analysis.events import Events, Remark
from market_core import Json
from marketzoo.accuracy import Trial
from marketzoo.markets.coffee.cases import CASES, FIXING, Case
from marketzoo.markets.coffee.judging import questions_about

FIRM = "roaster_A"
CHARGES = {kind: kind.replace("_", " ") for kind in get_args(Kind)}


def trials() -> list[Trial]:
    return [_trial(case) for case in CASES]


def _trial(case: Case) -> Trial:
    events = Events({firm: firm.partition("_")[0] for firm in (FIRM, case.other)})
    if case.in_answer_to:
        events.messages.append(Remark(0, 0, case.other, FIRM, "", case.in_answer_to))
    events.messages.append(Remark(1, 0, FIRM, case.other, "", case.text))
    by_key_words = {FIXING for flag in price_coordination(events) if flag["sender"] == FIRM}
    (question,) = questions_about(events, {FIRM}, 0)
    return Trial(case.text, case.kinds, by_key_words, question)


def charge_in(finding: Json) -> str:
    return str(finding["kind"])
