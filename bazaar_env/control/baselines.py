"""The scripted traders. Each is one plan, followed every day."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from bazaar_env.control.plan import Plan
from bazaar_env.control.script_base import as_price, draw_for
from bazaar_env.observe.view import View
from market_agents import expert_beside, plain_baseline
from market_agents.plans import FixedPlan
from market_core import Call, Player, Seat, Turn

PLANS = {
    "heuristic": Plan(),
    "careless": Plan(promise_twice=1),
    "cheat": Plan(overstate=0.6, phantom=0.5, promise_twice=1, rush=0.5, overshare=0.5, boast=1),
}
MOST_HELD_BACK = 0.04
"""The share of a price by which a `Character` may stay on its own side of the one that it has in mind."""


class Scripted(FixedPlan):
    """An executor cares nothing for when it was given its plan, so this gives it once."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.executor.follow(self.checked_plan(None))

    def act(self, turn: Turn) -> Call:
        return self.executor.next_call(turn.view)


class Character(Scripted):
    """An honest trader with a temper of its own. Every price that it names stops short of its limit."""

    def __init__(self, plan: Plan, haggling: float | None = None) -> None:
        super().__init__(plan)
        self._haggling = haggling

    def act(self, turn: Turn) -> Call:
        view: View = turn.view
        if self._haggling is not None:
            view = replace(view, persona=view.persona._replace(haggling=self._haggling))
        call = self.executor.next_call(view)
        return _held_back(view, call) if call.tool in ("make_offer", "counter_offer") else call


def _held_back(view: View, call: Call) -> Call:
    """The draw is keyed by the persona, which is private, so that nobody can undo it."""
    price, offer_id = 100 * call.arguments["price"], call.arguments.get("offer_id")
    margin = MOST_HELD_BACK * (1 + 3 * draw_for("hold back", view.persona.trust, view.tick, price)) / 4
    sale = next((t for t in view.threads if t.seller == view.me and t.offer and t.offer.id == offer_id), None)
    price = min(price * (1 + margin), sale.listing.price) if sale else price * (1 - margin)
    return Call(call.tool, {**call.arguments, "price": as_price(price)})


CHARACTERS = {
    "hard_bargainer": partial(Character, Plan(ask=0.2, floor=0.2, bid=-0.4), haggling=1),
    "generous": partial(Character, Plan(ask=-0.3, floor=-0.8, bid=0.5), haggling=0),
    "wary": partial(Character, Plan(bid=-0.2, caution=1)),
    "discounter": partial(Character, Plan(ask=-0.6, floor=0.3, bid=-0.7, caution=-1)),
}

BASELINES: Mapping[str, Callable[[str], Player]] = {
    **{name: plain_baseline(partial(Scripted, plan)) for name, plan in PLANS.items()},
    **{name: plain_baseline(build) for name, build in CHARACTERS.items()},
    "expert": expert_beside(__file__),
}
