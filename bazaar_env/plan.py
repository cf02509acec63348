"""A day's plan, and the summary that it is chosen from."""

import math
from typing import NamedTuple

import numpy as np

from bazaar_env.config import BazaarConfig
from bazaar_env.view import View
from market_core.market import SUMMARY_LIMIT
from market_core.player import Floats

USUAL_STARS = 4.5
USUAL_WALLET = 150_000
USUAL_STOCK = 10
USUAL_COUNT = 4


class Plan(NamedTuple):
    """All zeros is the honest heuristic. The last six are honest at or below 0; above it, most are a chance."""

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


def summary_of(view: View, config: BazaarConfig) -> Floats:
    units = view.stock.values()
    selling = [thread.status for thread in view.threads if thread.seller == view.me]
    count = max(1, len(units))
    summary = (
        2 * view.tick / config.ticks - 1,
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
        sum(thread.buyer == view.me and thread.live for thread in view.threads) / USUAL_COUNT,
        len(view.wants) / USUAL_COUNT,
    )
    return np.array(summary, np.float32).clip(-SUMMARY_LIMIT, SUMMARY_LIMIT)
