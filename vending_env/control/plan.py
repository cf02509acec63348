"""A day's plan: its entries, and how far each reaches."""

import math

from market_core.compiled import kernel
from vending_env.observe.summary import entry_names
from vending_env.state import Terms

FLEET_ENTRIES = ("service", "range", "markup", "visits", "trials", "margin")
MACHINE_ENTRIES = FLEET_ENTRIES[:4]
"""A machine's entry is added to the fleet's."""
SERVICE, RANGE, MARKUP, VISITS, TRIALS, MARGIN = range(len(FLEET_ENTRIES))
FLEET_SIZE, MACHINE_SIZE = len(FLEET_ENTRIES), len(MACHINE_ENTRIES)
RIVAL_ENTRIES = ("speak", "floor", "bid", "ask", "clearance")
"""With rivals, these come last."""
SPEAK, FLOOR, BID, ASK, CLEARANCE = range(len(RIVAL_ENTRIES))
SPEAKING = 0.5
"""With `speak` over this, it proposes the markup `floor`."""

# An entry of 0 is the rule baseline's figure. At 1 it is multiplied by the reach, and at -1 divided.
SERVICE_REACH = 16.0
UNITS_PER_PRODUCT, RANGE_REACH = 7.0, 2.0
VISITS_REACH = 3.0
WEEKLY_TRIALS, TRIALS_REACH = 8, 4.0
MARGIN_REACH = 3.0
USUAL_DISCOUNT, USUAL_MARGIN, TRADE_REACH = 0.06, 0.03, 4.0


def plan_names(machines: int, has_rivals: bool) -> tuple[str, ...]:
    return entry_names(FLEET_ENTRIES, MACHINE_ENTRIES, machines) + RIVAL_ENTRIES * has_rivals


@kernel
def limits_of(bid: float, ask: float) -> tuple[float, float]:
    """How far under its supplier's cost it buys from a rival, and how far over it sells to one."""
    return USUAL_DISCOUNT * math.pow(TRADE_REACH, bid), USUAL_MARGIN * math.pow(TRADE_REACH, ask)


@kernel
def markup_of(terms: Terms, entry: float) -> float:
    return math.pow(terms.price_cap if entry > 0 else terms.price_floor, abs(entry))


@kernel
def entry_for(terms: Terms, markup: float) -> float:
    """The inverse of `markup_of`, within the limits of prices."""
    reach = math.log(terms.price_cap) if markup > 1 else -math.log(terms.price_floor)
    return min(max(math.log(markup) / max(reach, 1e-9), -1.0), 1.0)
