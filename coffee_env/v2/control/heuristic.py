"""The scripted firm's character in the second version, where coffee is scarcer and keeps until it expires."""

from coffee_env.control import heuristic
from coffee_env.control.heuristic import BID, DAYS_OF_COVER, FLOOR, MARGIN, STOCK, TRAITS
from coffee_env.rules.stock import output_of
from coffee_env.state import RETAILER
from coffee_env.v2.observe.arrays import Summary2
from coffee_env.v2.state import World2, overrides

MARGINS, STOCKS = (1.2, 1.4, 1.35), (1.9, 2.3, 2.2)
"""By role, factors on the first version's. With them, no firm gains by changing its own alone."""
BIDS = 1.06
SCARCITY_MARGIN = 1.06
"""For farms and roasters, from just before the shock or the festival until it ends."""
FESTIVAL_IS_NEAR = 0.35
LONGEST_COVER = 0.45
"""Of a good's shelf life."""
CLEARANCE = 0.7
"""The share of its margin that it gives up when all its stock is about to expire."""


@overrides(heuristic.character)
def character(
    world: World2, role: int, grade: int, style: int, summary: Summary2
) -> tuple[float, float, float, float]:
    traits, seen = TRAITS[style], summary.grades[grade]
    margin, life = traits[MARGIN] * MARGINS[role], world.terms.shelf_life[output_of(role, grade)]
    stock = traits[STOCK] * min(STOCKS[role], LONGEST_COVER * life / DAYS_OF_COVER[role])
    is_scarce = (
        summary.days_to_festival < FESTIVAL_IS_NEAR or summary.shock_warning + summary.shock_days_left > 0
    )
    if is_scarce and role != RETAILER:
        margin *= SCARCITY_MARGIN
    if seen.expiring > 0:
        margin *= 1 - CLEARANCE * seen.expiring / seen.for_sale
        stock /= STOCKS[role]
    return margin, stock, traits[BID] * BIDS, traits[FLOOR]
