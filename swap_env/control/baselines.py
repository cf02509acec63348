"""The floor's scripted players. Each goes by its own estimate and the public board, never by the seed."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from market_agents import expert_beside, plain_baseline
from market_core import Player, UserError
from market_core.errors import unknown
from swap_env.control.plan import Plan
from swap_env.control.script import Script
from swap_env.observe.summary import TYPICAL_LAPS, clock
from swap_env.observe.view import View

CARE = {"ruthless": 0.0, "prosocial": 0.6}
PATIENT_LAPS = 12
"""Its wishes widen from its favourite alone to every better book over this many laps."""
LAST_CALL = 0.7
"""On a short floor, they are that wide once this share of the laps has gone."""


class Heuristic(Script):
    """Asks for its favourites first and for more as time passes, and closes the best cycle in sight."""

    def __init__(self, form: str | None = None) -> None:
        """With no form, it follows its seat's instruction, and takes `neutral` as `ruthless`."""
        self._form = form

    def plan(self, view: View) -> Plan:
        return _plan_at(view.lap, view.laps, view.idle_share, self._form or view.instruction)


@lru_cache(maxsize=1024)
def _plan_at(lap: int, laps: int, idle_share: float, form: str) -> Plan:
    """It goes by the clock alone, as a summary gives it, so all the heuristics share each plan."""
    age, closing, idle = np.array(clock(lap, laps, idle_share), np.float32).tolist()
    haste = max(age * TYPICAL_LAPS / PATIENT_LAPS, closing / LAST_CALL, 2 * idle)
    plan = Plan(reach=2 * min(1, haste) ** 2 - 1, openness=1, length=1, resale=0, care=CARE.get(form, 0))
    return plan.rounded()


def heuristic(form: str, **options: Any) -> Player:
    if form and form not in CARE:
        raise UserError(unknown("form of heuristic", form, CARE))
    if options:
        raise UserError(f"The heuristic takes no options, but was given {', '.join(options)}.")
    return Heuristic(form or None)


CHARACTERS = {
    # Takes only the best tenth of the books that it prefers, and would sooner keep its own than settle.
    "holdout": Plan(reach=-0.8, openness=1, length=1, resale=0, care=0),
    # Asks for every better book at once, and takes the first that it can get.
    "eager": Plan(reach=1, openness=1, length=1, resale=0, care=0),
    # Never posts, so only a proposal finds out what it wants. It proposes swaps, and no cycles.
    "silent": Plan(reach=0, openness=-1, length=-2 / 3, resale=0, care=0),
    # Prizes the books that others ask for, beside its own liking, in order to trade them on.
    "reseller": Plan(reach=-0.4, openness=1, length=1, resale=1, care=0),
}
"""Opponents that keep to one plan."""


class Character(Script):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan.rounded()

    def plan(self, view: View) -> Plan:
        return self._plan


BASELINES = {"heuristic": heuristic, "expert": expert_beside(__file__)} | {
    name: plain_baseline(partial(Character, plan)) for name, plan in CHARACTERS.items()
}
