"""One agent's discrete actions, as calls, and the scaled figures that they are chosen from."""

import math

from market_core.compiled import Array, kernel
from swap_env.control.moves import answer, ask_for_best, propose_chain, propose_swap
from swap_env.control.search import find_chains, list_better
from swap_env.observe.summary import SUMMARY_NAMES, SUMMARY_SIZE, gain, holder_wants_mine, summarise
from swap_env.rules.calls import check
from swap_env.rules.proposals import in_fresh_proposal, leg_in, next_open
from swap_env.state import ACCEPT, PASS, PROPOSE, REJECT, Floor, Move

WISH_SHARES = (0, 10, 25, 50, 100)
"""In percent of the books that it prefers to its own. At 0 it asks for its favourite alone."""
FAVOURITES = 3
CYCLE_LENGTHS = (2, 3, 4, 7)

_DEALS = (
    "accept the best offer",
    "reject the worst offer",
    "take back the oldest proposal that it has agreed to",
    *(f"propose a swap for favourite {k + 1}" for k in range(FAVOURITES)),
    *(f"propose the best ring of up to {length} that others have asked for" for length in CYCLE_LENGTHS),
)
ACTION_NAMES = (
    "end the wake",
    *(f"ask for the best {share}% of the better books" for share in WISH_SHARES),
    *_DEALS,
)
FEATURE_NAMES = (
    *SUMMARY_NAMES,
    *("may_post", "may_deal", "asked_share", "own_proposal_is_fresh"),
    *(f"favourite_{k + 1}.{name}" for k in range(FAVOURITES) for name in ("demand", "holder_wants_mine")),
    *(f"gain: {name}" for name in _DEALS),
)
ACCEPT_BEST, REJECT_WORST, TAKE_BACK, FIRST_SWAP = map(ACTION_NAMES.index, _DEALS[:4])
FIRST_RING = FIRST_SWAP + FAVOURITES
_FIRST_FAVOURITE, _FIRST_GAIN = FEATURE_NAMES.index("favourite_1.demand"), len(FEATURE_NAMES) - len(_DEALS)


@kernel
def observe(floor: Floor, me: int, features: Array[float], mask: Array[int]) -> None:
    person, work = floor.people[me], floor.scratch.work[0]
    may_post, may_deal = person.is_awake and not person.posted, person.is_awake and not person.dealt
    better, chains = survey(floor, me, may_deal)
    summarise(floor, me, features)
    features[SUMMARY_SIZE], features[SUMMARY_SIZE + 1] = may_post, may_deal
    features[SUMMARY_SIZE + 2] = min(2, person.wishes / max(1, better))
    features[SUMMARY_SIZE + 3] = in_fresh_proposal(floor, me, True)
    for place in range(FAVOURITES):
        at, book = _FIRST_FAVOURITE + 2 * place, work.better[place]
        features[at] = floor.books[book].demand / (len(floor.people) - 1) if place < better else 0
        features[at + 1] = place < better and holder_wants_mine(floor, me, book)
    mask[0] = True
    for action in range(1, len(mask)):
        is_deal = action >= ACCEPT_BEST
        exists = (may_deal if is_deal else may_post) and _call_for(
            floor, me, action, better, chains, work.call
        )
        mask[action] = exists and not check(floor, me, work.call)
        if is_deal:
            at = _FIRST_GAIN + action - ACCEPT_BEST
            features[at] = gain(floor, me, _book_from(floor, me, work.call)) if mask[action] else 0


@kernel
def decode(floor: Floor, me: int, action: int, call: Move) -> None:
    if action:
        better, chains = survey(floor, me, action >= FIRST_RING)
    if not (action and _call_for(floor, me, action, better, chains, call)):
        call.tool = PASS


@kernel
def survey(floor: Floor, me: int, needs_chains: bool) -> tuple[int, int]:
    chains = find_chains(floor, me, CYCLE_LENGTHS[-1], False) if needs_chains else 0
    return list_better(floor, me, 0.0), chains


@kernel
def wishes_for(post: int, better: int) -> int:
    return min(better, max(1, math.ceil(better * WISH_SHARES[post - 1] / 100)))


@kernel
def gain_from(floor: Floor, me: int, deal: int, better: int, chains: int) -> float:
    """For an action that the mask allows."""
    call = floor.scratch.work[0].call
    _call_for(floor, me, deal, better, chains, call)
    return gain(floor, me, _book_from(floor, me, call))


@kernel
def _call_for(floor: Floor, me: int, action: int, better: int, chains: int, call: Move) -> bool:
    """Whether the action stands for any call now. It may still be one that the rules refuse."""
    if action < ACCEPT_BEST:
        return ask_for_best(floor, me, wishes_for(action, better), call)
    if action < FIRST_SWAP:
        return answer(floor, ACCEPT if action == ACCEPT_BEST else REJECT, _leg_for(floor, me, action), call)
    if action < FIRST_RING:
        place, favourites = action - FIRST_SWAP, floor.scratch.work[0].better
        return place < better and propose_swap(me, floor.books[favourites[place]].holder, call)
    links, best, most = floor.scratch.work[0].links, 0, -math.inf
    for at in range(1, chains):
        book = floor.people[links[at].person].book
        is_allowed = (
            links[at].length <= CYCLE_LENGTHS[action - FIRST_RING] and not floor.lists[me][book].forbidden
        )
        if is_allowed and gain(floor, me, book) > most:
            best, most = at, gain(floor, me, book)
    return best > 0 and propose_chain(floor, best, call)


@kernel
def _leg_for(floor: Floor, me: int, action: int) -> int:
    found, found_gain, leg = 0, 0.0, floor.people[me].oldest_open_leg
    while leg:
        own = floor.legs[leg]
        offered = gain(floor, me, own.gets)
        if action == TAKE_BACK:
            fits = own.accepted and not found
        elif action == ACCEPT_BEST:
            fits = not (own.accepted or floor.lists[me][own.gets].forbidden) and (
                not found or offered > found_gain
            )
        else:
            fits = not own.accepted and (not found or offered <= found_gain)
        if fits:
            found, found_gain = leg, offered
        leg = next_open(floor, leg)
    return found


@kernel
def _book_from(floor: Floor, me: int, call: Move) -> int:
    """What the deal would bring me."""
    if call.tool == PROPOSE:
        return floor.people[call.items[call.count - 1]].book
    return floor.legs[leg_in(floor, call.proposal, me)].gets
