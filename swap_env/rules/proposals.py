"""Looking proposals up. Each person's legs are linked, oldest first."""

from market_core.compiled import kernel
from swap_env.state import OPEN, Floor

FRESH_LAPS = 1
"""Until so many laps after its own, some of a proposal's members may not have had a wake to answer it."""


@kernel
def next_open(floor: Floor, leg: int) -> int:
    """The same person's leg in their next open proposal, or 0."""
    leg = floor.legs[leg].next
    while leg and floor.proposals[floor.legs[leg].proposal].status != OPEN:
        leg = floor.legs[leg].next
    return leg


@kernel
def legs_of(floor: Floor, proposal: int) -> range:
    deal = floor.proposals[proposal]
    return range(deal.first_leg, deal.first_leg + deal.size)


@kernel
def leg_in(floor: Floor, proposal: int, person: int) -> int:
    for leg in legs_of(floor, proposal):
        if floor.legs[leg].person == person:
            return leg
    return 0


@kernel
def in_fresh_proposal(floor: Floor, person: int, has_agreed: bool) -> bool:
    """With `has_agreed`, only those that they have agreed to count."""
    leg = floor.people[person].oldest_open_leg
    while leg:
        own = floor.legs[leg]
        is_fresh = floor.clock[0].lap <= floor.proposals[own.proposal].lap + FRESH_LAPS
        if is_fresh and (own.accepted or not has_agreed):
            return True
        leg = next_open(floor, leg)
    return False
