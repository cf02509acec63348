"""What a plan is chosen from."""

import math

from market_core.compiled import Array, kernel
from market_core.market import SUMMARY_LIMIT
from swap_env.rules.pool.ranks import score_of
from swap_env.rules.proposals import next_open
from swap_env.rules.wakes import idle_share
from swap_env.state import Floor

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
SUMMARY_SIZE = len(SUMMARY_NAMES)


@kernel
def summarise(floor: Floor, me: int, summary: Array[float]) -> None:
    clock, person, size = floor.clock[0], floor.people[me], len(floor.people)
    best_offer = best_swap = -math.inf
    is_waiting, leg = False, person.oldest_open_leg
    while leg:
        if floor.legs[leg].accepted:
            is_waiting = True
        else:
            best_offer = max(best_offer, gain(floor, me, floor.legs[leg].gets))
        leg = next_open(floor, leg)
    for book in range(size if floor.books[person.book].demand else 0):
        if holder_wants_mine(floor, me, book):
            best_swap = max(best_swap, gain(floor, me, book))
    summary[0] = min(clock.lap / TYPICAL_LAPS, SUMMARY_LIMIT)
    summary[1] = clock.lap / person.laps
    summary[2] = idle_share(clock)
    summary[3] = math.log(size / TYPICAL_POOL) / 2
    summary[4] = score_of(floor.estimate[me], person.book)
    summary[5] = floor.books[person.book].demand / (size - 1)
    summary[6] = clock.wishes / (size * (size - 1))
    summary[7] = best_offer if best_offer > -math.inf else 0
    summary[8] = best_swap if best_swap > -math.inf else 0
    summary[9] = is_waiting


@kernel
def gain(floor: Floor, me: int, book: int) -> float:
    """In estimated score, from holding this book in place of mine."""
    ranks = floor.estimate[me]
    return (ranks[floor.people[me].book] - ranks[book]) / (len(ranks) - 1)


@kernel
def holder_wants_mine(floor: Floor, me: int, book: int) -> bool:
    return floor.lists[floor.books[book].holder][floor.people[me].book].wished > 0
