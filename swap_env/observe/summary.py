"""What a plan is chosen from."""

import math

import numpy as np

from market_core import Floats
from market_core.market import SUMMARY_LIMIT
from swap_env.observe.view import View

TYPICAL_LAPS = 20
"""About how long a floor of scripted players stays busy."""
TYPICAL_POOL = 25

SUMMARY_NAMES = (
    "age",  # laps so far, in typical floors
    "closing",  # the share of the laps that has gone
    "idle",  # how near the floor is to closing early
    "pool_size",
    "score",  # of the book held, on the estimate
    "demand",  # the share of the others who have asked for that book
    "mean_demand",  # the same, over all books
    "best_offer",  # the gain from the best proposal that waits for an answer
    "best_swap",  # the gain from the best book whose holder has asked for this one
    "waiting",  # whether it has agreed to a proposal that is still open
)


def clock(lap: int, laps: int, idle_share: float) -> tuple[float, float, float]:
    """The summary's `age`, `closing` and `idle`."""
    return min(lap / TYPICAL_LAPS, SUMMARY_LIMIT), lap / laps, idle_share


def summary(view: View) -> Floats:
    size, held, suitors = len(view.names), view.scores[view.book], view.wanted_by[view.book]
    offered = [view.scores[offer.book_for(view.me)] for offer in view.offers]
    swappable = [view.scores[view.holding[person]] for person in suitors]
    figures = (
        *clock(view.lap, view.laps, view.idle_share),
        math.log(size / TYPICAL_POOL) / 2,
        held,
        len(suitors) / (size - 1),
        sum(map(len, view.wishes)) / (size * (size - 1)),
        max(offered, default=held) - held,
        max(swappable, default=held) - held,
        len(offered) < len(view.proposals),
    )
    return np.array(figures, np.float32)
