"""What a planner would do with everyone's rankings. An allocation lists the book that each person gets."""

from market_core.compiled import Array, kernel
from swap_env.state import Floor, Match, Ranks

_FAR = 2**40
_BOOKS = 2**10
"""More than any pool has, so that a book can be the last digit of a number that is minimised."""


@kernel
def plan_allocations(floor: Floor) -> None:
    """No trade changes them, so they are worked out once."""
    for guessing in range(2):
        ranks = floor.estimate if guessing else floor.truth
        optimum(ranks, floor.scratch.work[0].matches, floor.planned[2 * guessing])
        top_trading_cycles(ranks, floor.scratch.work[0].matches, floor.planned[2 * guessing + 1])


@kernel
def optimum(ranks: Ranks, books: Array[Match], allocation: Array[int]) -> None:
    """The allocation with the highest mean score, by the Hungarian method with shortest augmenting paths."""
    size = len(ranks)
    for book in range(size):
        books[book].taker, books[book].price, books[book].person_price = -1, 0, 0
    for person in range(size):
        books[size].taker = person  # a book that stands in until there is one for them
        book = _path_to_free_book(ranks, books)
        while book != size:
            books[book].taker = books[books[book].before].taker
            book = books[book].before
    for book in range(size):
        allocation[books[book].taker] = book


@kernel
def _path_to_free_book(ranks: Ranks, books: Array[Match]) -> int:
    """Dijkstra's search from the stand-in. It then moves the prices so that the path costs nothing."""
    size = len(ranks)
    for book in range(size):
        books[book].slack, books[book].is_reached = _FAR, False
    latest, distance = size, 0
    while books[latest].taker >= 0:
        taker = books[latest].taker
        own, start, source = ranks[taker], distance - books[taker].person_price, latest
        nearest = _FAR
        for book in range(size):  # with no branch to mispredict; of the nearest, a free book comes first
            each = books[book]
            slack = start + own[book] - each.price
            each.before = source if slack < each.slack else each.before
            each.slack = min(slack, each.slack)
            place = (2 * each.slack + (each.taker >= 0)) * _BOOKS + book
            nearest = min(nearest, place + _FAR * each.is_reached)
        latest = nearest % _BOOKS
        distance = books[latest].slack
        books[latest].is_reached = True
    books[books[size].taker].person_price += distance
    for book in range(size):
        if books[book].is_reached and book != latest:
            books[books[book].taker].person_price += distance - books[book].slack
            books[book].price -= distance - books[book].slack
    return latest


@kernel
def top_trading_cycles(ranks: Ranks, books: Array[Match], allocation: Array[int]) -> None:
    """Gale's rule (Shapley and Scarf, 1974). Each points to the owner of their favourite among those left."""
    for person in range(len(ranks)):
        allocation[person], books[person].is_reached = -1, False
    for first in range(len(ranks)):
        person, books[first].before = (first if allocation[first] < 0 else -1), -1
        while person >= 0:
            books[person].is_reached = True
            favourite = _favourite_left(ranks[person], person, allocation)
            if not books[favourite].is_reached:
                books[favourite].before, person = person, favourite
                continue
            book = favourite
            while allocation[favourite] < 0:  # back round the ring
                allocation[person] = book
                book, person = person, books[person].before


@kernel
def _favourite_left(ranks: Array[int], own: int, allocation: Array[int]) -> int:
    """A tie goes to the lower number, with one's own book last."""
    best = (2 * ranks[own] + 1) * _BOOKS + own
    for book in range(len(ranks)):
        best = min(best, 2 * ranks[book] * _BOOKS + book + _FAR * ((book == own) | (allocation[book] >= 0)))
    return best % _BOOKS
