"""Filling in the calls that scripts and policies make. Each function says whether there is such a call."""

from market_core.compiled import kernel
from swap_env.state import ASK, PROPOSE, Floor, Move

MOST_WISHES_POSTED = 150
"""So many fit in a message."""


@kernel
def ask_for_best(floor: Floor, me: int, count: int, call: Move) -> bool:
    """The first so many of `work.better`, unless the board has them already."""
    better, count = floor.scratch.work[0].better, min(count, MOST_WISHES_POSTED)
    call.tool, call.count = ASK, count
    is_news = count != floor.people[me].wishes
    for place in range(count):
        call.items[place] = better[place]
        is_news |= better[place] != floor.lists[me][place].wish
    return count > 0 and is_news


@kernel
def answer(floor: Floor, tool: int, leg: int, call: Move) -> bool:
    if leg:
        call.tool, call.proposal = tool, floor.legs[leg].proposal
        call.is_cycle = floor.proposals[call.proposal].size > 2
    return leg > 0


@kernel
def propose_swap(me: int, other: int, call: Move) -> bool:
    call.tool, call.count, call.items[0], call.items[1] = PROPOSE, 2, me, other
    return True


@kernel
def propose_chain(floor: Floor, end: int, call: Move) -> bool:
    """The one that ends at this place in `work.links`."""
    links, at = floor.scratch.work[0].links, end
    call.tool, call.count = PROPOSE, links[end].length
    for place in range(call.count - 1, -1, -1):
        call.items[place], at = links[at].person, links[at].before
    return end > 0
