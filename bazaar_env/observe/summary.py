"""What a plan is chosen from.

It is taken as the day begins, so a plan does not depend on the tick in which its trader first wakes.
"""

import math

from bazaar_env.codes import COMMITTED, HELD, OPEN
from bazaar_env.rules.facts import is_going, side_of, stars_of
from bazaar_env.rules.setup import USUAL_STARS
from bazaar_env.state import SUMMARY_SIZE, Trader, World
from market_core.compiled import Array, kernel
from market_core.market import SUMMARY_LIMIT

USUAL_WALLET = 150_000
USUAL_STOCK = 10
USUAL_COUNT = 4

SUMMARY_NAMES = (
    *("progress", "wallet", "stars", "reviews", "trust", "haggling", "floor"),
    *("units", "mean_quality", "mean_cost", "listings", "unbacked_listings"),
    *("buyers_waiting", "sales_committed", "purchases_going", "wants"),
)


@kernel
def summarise(world: World, me: int, summary: Array[float]) -> None:
    for place in range(SUMMARY_SIZE):
        summary[place] = world.traders[me].summary[place]


@kernel
def take_summary(world: World, trader: Trader) -> None:
    units, quality, cost, unit = 0, 0, 0.0, world.units[trader.units]
    while unit.id:
        if unit.state == HELD:
            units, quality, cost = units + 1, quality + unit.quality, cost + unit.cost / unit.goods.reference
        unit = world.units[unit.next]
    unbacked, listing = 0, world.listings[trader.listings]
    while listing.id:
        unbacked += world.units[listing.unit].state != HELD
        listing = world.listings[listing.next]
    waiting, committed, buying, thread = 0, 0, 0, world.threads[trader.threads]
    while thread.id:
        if thread.seller == trader.number:
            waiting, committed = waiting + (thread.status == OPEN), committed + (thread.status == COMMITTED)
        else:
            buying += is_going(thread)
        thread = world.threads[side_of(thread, trader.number).next]
    summary = (
        2 * world.clock[0].tick / world.clock[0].terms.ticks - 1,
        trader.wallet / USUAL_WALLET - 1,
        (stars_of(trader.record) or USUAL_STARS) - USUAL_STARS,
        math.log10(1 + trader.record.reviews) - 1,
        2 * trader.trust - 1,
        2 * trader.haggling - 1,
        trader.floor,
        units / USUAL_STOCK,
        quality / (100 * max(1, units)),
        cost / max(1, units),
        trader.listed / USUAL_COUNT,
        unbacked / USUAL_COUNT,
        waiting / USUAL_COUNT,
        committed / USUAL_COUNT,
        buying / USUAL_COUNT,
        trader.wanted / USUAL_COUNT,
    )
    for place in range(SUMMARY_SIZE):
        trader.summary[place] = min(summary[place], SUMMARY_LIMIT)
