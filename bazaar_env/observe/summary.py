"""What a plan is chosen from.

It is taken as the day begins, so a plan does not depend on the tick in which its trader first wakes.
"""

import math

from bazaar_env.observe.view import View, view_of
from bazaar_env.rules.later import NOTHING, Later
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


def summary_of(world: World, me: Trader) -> Later[tuple[float, ...]]:
    view = view_of(world, me)
    view.later_summary = NOTHING  # or each day's would keep the one before alive
    return Later(_summary, view, world.config.ticks)


def _summary(view: View, ticks: int) -> tuple[float, ...]:
    units, threads = view.stock.values(), view.threads
    selling = [thread.status for thread in threads if thread.seller == view.me]
    count = max(1, len(units))
    summary = (
        2 * view.tick / ticks - 1,
        view.wallet / USUAL_WALLET - 1,
        (view.profile.stars or USUAL_STARS) - USUAL_STARS,
        math.log10(1 + view.profile.reviews) - 1,
        2 * view.persona.trust - 1,
        2 * view.persona.haggling - 1,
        view.persona.floor,
        len(units) / USUAL_STOCK,
        sum(unit.quality for unit in units) / (100 * count),
        sum(unit.cost / unit.reference for unit in units) / count,
        len(view.listings) / USUAL_COUNT,
        sum(listing.unit not in view.stock for listing in view.listings) / USUAL_COUNT,
        selling.count("open") / USUAL_COUNT,
        selling.count("committed") / USUAL_COUNT,
        sum(thread.buyer == view.me and thread.live for thread in threads) / USUAL_COUNT,
        len(view.wants) / USUAL_COUNT,
    )
    return tuple(entry if entry < SUMMARY_LIMIT else SUMMARY_LIMIT for entry in summary)
