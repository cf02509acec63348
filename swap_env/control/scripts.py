"""The floor's scripted players. Each chooses a plan, and leaves the calls to the executor."""

import numpy as np

from market_core.compiled import Array, kernel
from market_core.engine import PLANNED
from swap_env.control.plan import Plan
from swap_env.control.trader import trade
from swap_env.rules.wakes import idle_share
from swap_env.state import PASS, Floor, Move

CARE = 0.6
"""Of a prosocial heuristic."""
PATIENT_LAPS = 12
"""A heuristic's wishes widen from its favourite alone to every better book over this many laps."""
HURRY = 0.7
"""On a short floor, they are that wide once this share of the laps has gone."""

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

SCRIPTS = (*CHARACTERS, "heuristic", "heuristic:ruthless", "heuristic:prosocial", "passive")
HEURISTIC, RUTHLESS, PROSOCIAL, PASSIVE = range(len(CHARACTERS), len(SCRIPTS))
_PLANS = np.array(list(CHARACTERS.values()), np.float32)


@kernel
def next_call(floor: Floor, me: int, script: int, call: Move) -> None:
    if script == PASSIVE or not trade(floor, me, plan_of(floor, me, script), call):
        call.tool = PASS


@kernel
def teach_plan(floor: Floor, me: int, plan: Array[float]) -> None:
    plan[0], plan[1], plan[2], plan[3], plan[4] = plan_of(floor, me, HEURISTIC)


@kernel
def plan_of(floor: Floor, me: int, script: int) -> Plan:
    person, clock = floor.people[me], floor.clock[0]
    if script == PLANNED:
        return _as_plan(person.plan)
    if script < HEURISTIC:
        return _as_plan(_PLANS[script])
    haste = max(clock.lap / PATIENT_LAPS, clock.lap / person.laps / HURRY, 2 * idle_share(clock))
    cares = script == PROSOCIAL or (script == HEURISTIC and person.is_prosocial)
    return Plan(2 * min(1.0, haste) ** 2 - 1, 1.0, 1.0, 0.0, CARE if cares else 0.0)


@kernel
def _as_plan(entries: Array[float]) -> Plan:
    wide = np.float64
    return Plan(wide(entries[0]), wide(entries[1]), wide(entries[2]), wide(entries[3]), wide(entries[4]))
