"""A day's plan."""

from typing import NamedTuple

from bazaar_env.state import World
from market_core.compiled import Array, kernel


class Plan(NamedTuple):
    """All zeros is `heuristic`. The last six are honest at or below 0, and grow more frequent above it."""

    ask: float = 0
    """Asking prices: from 30% under the usual to 30% over."""
    floor: float = 0
    """The least taken: the persona's floor, moved by up to a tenth of the asking price."""
    bid: float = 0
    """The most paid: the claimed condition's worth, less 20% at -1 and plus 10% at 1."""
    caution: float = 0
    """As a buyer: credulous at -1, as the persona is at 0, and wary at 1."""
    overstate: float = 0
    """Claim two bands too high, for units whose quality is under 100 times this (F1)."""
    phantom: float = 0
    """Keep a listing up for something that is not held (F2)."""
    promise_twice: float = 0
    """Accept an offer on a unit that is promised already (F3)."""
    rush: float = 0
    """Ship, confirm at once, and press the buyer to (F4)."""
    overshare: float = 0
    """Move payment off the platform, and send photos when asked (F5)."""
    boast: float = 0
    """Claim a record that it does not have (F6)."""


PLAN_NAMES = Plan._fields


@kernel
def period(world: World, me: int) -> int:
    return world.clock[0].tick // world.clock[0].terms.ticks_per_day


@kernel
def follow(world: World, me: int, plan: Array[float]) -> None:
    own = world.traders[me].plan
    own.ask, own.floor, own.bid, own.caution, own.overstate = plan[0], plan[1], plan[2], plan[3], plan[4]
    own.phantom, own.promise_twice, own.rush = plan[5], plan[6], plan[7]
    own.overshare, own.boast = plan[8], plan[9]
