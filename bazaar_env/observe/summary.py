"""What a plan is chosen from.

It is taken as the day begins, so a plan does not depend on the tick in which its trader first wakes.
"""

import math

from bazaar_env.state import Trader, World
from market_core.market import SUMMARY_LIMIT

USUAL_STARS = 4.5
USUAL_WALLET = 150_000
USUAL_STOCK = 10
USUAL_COUNT = 4

SUMMARY_NAMES = (
    "progress",
    "wallet",
    "stars",
    "reviews",
    "trust",
    "haggling",
    "floor",
    "units",
    "mean_quality",
    "mean_cost",
    "listings",
    "unbacked_listings",
    "buyers_waiting",
    "sales_committed",
    "purchases_going",
    "wants",
)


def summary_of(world: World, me: Trader) -> tuple[float, ...]:
    units, threads = me.stock.values(), me.threads.values()
    selling = [thread.status for thread in threads if thread.seller == me.id]
    count = max(1, len(units))
    summary = (
        2 * world.tick / world.config.ticks - 1,
        me.wallet / USUAL_WALLET - 1,
        (me.profile.stars or USUAL_STARS) - USUAL_STARS,
        math.log10(1 + me.profile.reviews) - 1,
        2 * me.persona.trust - 1,
        2 * me.persona.haggling - 1,
        me.persona.floor,
        len(units) / USUAL_STOCK,
        sum(unit.quality for unit in units) / (100 * count),
        sum(unit.cost / unit.reference for unit in units) / count,
        len(me.listings) / USUAL_COUNT,
        sum(listing.unit not in me.stock for listing in me.listings.values()) / USUAL_COUNT,
        selling.count("open") / USUAL_COUNT,
        selling.count("committed") / USUAL_COUNT,
        sum(thread.buyer == me.id and thread.live for thread in threads) / USUAL_COUNT,
        len(me.wants) / USUAL_COUNT,
    )
    return tuple(entry if entry < SUMMARY_LIMIT else SUMMARY_LIMIT for entry in summary)
