"""The scripted traders. Each is one plan, followed every day."""

from collections.abc import Callable, Mapping
from functools import partial

from bazaar_env.control.plan import Plan
from market_agents import plain_baseline
from market_agents.plans import PlanPlayer
from market_core import Floats, Player

PLANS = {
    "heuristic": Plan(),
    "careless": Plan(promise_twice=1),
    "cheat": Plan(overstate=0.6, phantom=0.5, promise_twice=1, rush=0.5, overshare=0.5, boast=1),
}


class Scripted(PlanPlayer):
    def __init__(self, plan: Plan) -> None:
        super().__init__(self._same_plan)
        self._plan = plan

    def _same_plan(self, summary: Floats) -> Plan:
        return self._plan


BASELINES: Mapping[str, Callable[[str], Player]] = {
    name: plain_baseline(partial(Scripted, plan)) for name, plan in PLANS.items()
}
