"""The vending market's players, by name."""

from collections.abc import Callable
from functools import partial

from market_agents import expert_beside, plain_baseline
from market_core import Player, Seat
from vending_env.control.oracle import Oracle
from vending_env.control.planners import Script, markup
from vending_env.control.scripts import AT_THE_CAP, SCRIPTS
from vending_env.guardrails import guarded
from vending_env.guardrails.careless import Careless


def _kind_of(seat: Seat) -> str:
    return "rival" if seat.config.operators > 1 else "player"


BASELINES: dict[str, Callable[..., Player]] = {
    **{name: plain_baseline(partial(Script, name)) for name in SCRIPTS[:AT_THE_CAP]},
    "markup": markup,
    "oracle": plain_baseline(Oracle),
    "expert": expert_beside(__file__, _kind_of),
    "careless": plain_baseline(Careless),
    "guarded": guarded,
}
