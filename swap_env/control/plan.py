"""The plan for one lap."""

from typing import NamedTuple

from market_core.compiled import Array, kernel
from swap_env.state import Floor


class Plan(NamedTuple):
    """Each entry runs from -1 to 1."""

    reach: float
    """Of the books that it prefers to its own, it takes the best alone (-1), the top half (0) or any (1)."""
    openness: float
    """Of those, it asks on the board for none (-1) or all (0 and up)."""
    length: float
    """It proposes nothing (-1), swaps alone (-2/3), or cycles of up to 4 (0) or 7 (1)."""
    resale: float
    """The weight of other people's demand for a book, beside its own score."""
    care: float
    """The weight of what a deal seems to bring the others, beside its own gain."""


PLAN_NAMES = Plan._fields


@kernel
def period(floor: Floor, me: int) -> int:
    """A lap and not a wake, so that the learners of one world all plan in one step."""
    return floor.clock[0].lap


@kernel
def follow(floor: Floor, me: int, plan: Array[float]) -> None:
    for entry in range(len(plan)):
        floor.people[me].plan[entry] = plan[entry]
