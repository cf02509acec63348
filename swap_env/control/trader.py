"""The executor: from a plan to a wake's post and deal action. It needs no memory but the board."""

import math

from market_core.compiled import kernel
from swap_env.control.moves import answer, ask_for_best, propose_chain, propose_swap
from swap_env.control.plan import Plan
from swap_env.control.search import NOT_OFFERED, apparent_gain, find_chains, list_better, past_offers, worth
from swap_env.rules.calls import check
from swap_env.rules.proposals import in_fresh_proposal, legs_of, next_open
from swap_env.state import ACCEPT, REJECT, Floor, Move

LONGEST_CYCLE = 7
MOST_CARE = 0.5
LEAST_GAIN = 1e-9


@kernel
def trade(floor: Floor, me: int, plan: Plan, call: Move) -> bool:
    """Whether it has a call to make. The post goes first, while it is still true of the book that is held."""
    person = floor.people[me]
    if person.dealt:
        return False
    better = list_better(floor, me, plan.resale)
    wishes = wishes_within(plan.reach, better)
    told = math.ceil(wishes * min(1, plan.openness + 1))
    if not person.posted and ask_for_best(floor, me, told, call):
        return True
    could_gain = wishes > 0 or plan.care != 0
    if not (person.oldest_open_leg or could_gain):
        return False
    least_wished = floor.scratch.work[0].better[wishes - 1] if wishes else person.book
    bar = worth(floor, me, least_wished, plan.resale) + (0 if wishes else LEAST_GAIN)
    oldest, best = _offers(floor, me, plan, bar)
    if best:
        return answer(floor, ACCEPT, best, call)
    if could_gain and _proposal(floor, me, plan, wishes, bar, call) and not check(floor, me, call):
        return True
    return answer(floor, REJECT, oldest, call)


@kernel
def wishes_within(reach: float, better: int) -> int:
    return min(better, max(1, math.ceil(better * (reach + 1) / 2)))


@kernel
def _offers(floor: Floor, me: int, plan: Plan, bar: float) -> tuple[int, int]:
    """My legs in the oldest offer, and in the best one that is worth the bar."""
    oldest, best, most, leg = 0, 0, -math.inf, floor.people[me].oldest_open_leg
    while leg:
        if not floor.legs[leg].accepted:
            oldest, others_gain = oldest or leg, 0.0
            for other in legs_of(floor, floor.legs[leg].proposal):
                if other != leg:
                    others_gain += apparent_gain(floor, floor.legs[other].person, floor.legs[other].gets)
            value = _value(floor, me, plan, floor.legs[leg].gets, others_gain)
            if value > most:
                best, most = leg, value
        leg = next_open(floor, leg)
    return oldest, best if most >= bar else 0


@kernel
def _proposal(floor: Floor, me: int, plan: Plan, wishes: int, bar: float, call: Move) -> bool:
    """The best chain that is worth the bar, or else a direct offer."""
    longest = round(1 + (LONGEST_CYCLE - 1) * (plan.length + 1) / 2)
    if longest < 2 or in_fresh_proposal(floor, me, True):
        return False
    links, best, most = floor.scratch.work[0].links, 0, -math.inf
    for at in range(1, find_chains(floor, me, longest, True)):
        value = _value(floor, me, plan, floor.people[links[at].person].book, links[at].others_gain)
        if value > most:
            best, most = at, value
    return propose_chain(floor, best, call) if most >= bar else _direct_offer(floor, me, wishes, call)


@kernel
def _direct_offer(floor: Floor, me: int, wishes: int, call: Move) -> bool:
    """To one who holds a wish and has never said what they want, so that only an offer can find out."""
    for place in range(wishes if floor.clock[0].lap else 0):  # by lap 1 all have had a wake to speak in
        holder = floor.books[floor.scratch.work[0].better[place]].holder
        is_unknown = not floor.people[holder].has_spoken
        if is_unknown and past_offers(floor, me, holder, floor.people[me].book) == NOT_OFFERED:
            return propose_swap(me, holder, call)
    return False


@kernel
def _value(floor: Floor, me: int, plan: Plan, book: int, others_gain: float) -> float:
    return worth(floor, me, book, plan.resale) + MOST_CARE * plan.care * others_gain
