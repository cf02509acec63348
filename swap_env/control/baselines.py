"""The floor's scripted players. Each goes by its own estimate and the public board, never by the seed."""

from collections.abc import Callable
from typing import Any

from market_agents import expert_beside, plain_baseline
from market_agents.plans import FixedPlan, PlanPlayer
from market_core import Call, Floats, Player, Turn, UserError
from market_core.errors import unknown
from swap_env.control.plan import Plan
from swap_env.observe.summary import SUMMARY_NAMES, TYPICAL_LAPS

CARE = {"ruthless": 0.0, "prosocial": 0.6}
PATIENT_LAPS = 12
"""Its wishes widen from its favourite alone to every better book over this many laps."""
LAST_CALL = 0.7
"""On a short floor, they are that wide once this share of the laps has gone."""

AGE, CLOSING, IDLE = map(SUMMARY_NAMES.index, ("age", "closing", "idle"))


class Heuristic(PlanPlayer):
    """Asks for its favourites first and for more as time passes, and closes the best cycle in sight."""

    def __init__(self, form: str | None = None) -> None:
        """With no form, it follows its seat's instruction, and takes `neutral` as `ruthless`."""
        super().__init__(self._plan)
        self._form = form

    def act(self, turn: Turn) -> Call:
        self._care = CARE.get(self._form or turn.view.instruction, 0.0)
        return super().act(turn)

    def _plan(self, summary: Floats) -> Plan:
        figures = summary.tolist()
        haste = max(
            figures[AGE] * TYPICAL_LAPS / PATIENT_LAPS, figures[CLOSING] / LAST_CALL, 2 * figures[IDLE]
        )
        return Plan(reach=2 * min(1, haste) ** 2 - 1, openness=1, length=1, resale=0, care=self._care)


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


def _character(plan: Plan) -> Callable[..., Player]:
    return plain_baseline(lambda: FixedPlan(plan))


BASELINES = {"heuristic": heuristic, "expert": expert_beside(__file__)} | {
    name: _character(plan) for name, plan in CHARACTERS.items()
}
