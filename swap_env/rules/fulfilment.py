"""After the floor, each book goes straight from the person who brought it to the one who holds it."""

from market_core.compiled import kernel
from market_core.draws import uniform
from swap_env.state import HAND_OVERS, Floor

OUTCOMES = ("kept", "delivered", "failed", "unwound")
KEPT, DELIVERED, FAILED, UNWOUND = range(len(OUTCOMES))


@kernel
def delivery(floor: Floor, person: int) -> tuple[int, int]:
    """The outcome if the floor closed now, and the book that they would go home with, or -1."""
    book, unwinds = floor.people[person].book, floor.clock[0].terms.unwinds
    if book == person:
        return KEPT, book
    if _is_lost(floor, book):
        return FAILED, person if unwinds else -1
    other = book
    while unwinds and other != person:  # round the ring
        other = floor.people[other].book
        if _is_lost(floor, other):
            return UNWOUND, person
    return DELIVERED, book


@kernel
def _is_lost(floor: Floor, book: int) -> bool:
    """The draw is the book's, whoever it is promised to."""
    clock = floor.clock[0]
    return uniform(clock.seed, HAND_OVERS, clock.terms.secret_seed, book) < clock.terms.failure_chance
