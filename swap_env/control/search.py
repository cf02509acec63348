"""What an agent can find out from its own estimate and the public board: better books, and ways to them."""

import math

from market_core.compiled import kernel
from market_core.jit.intrinsics import trailing_zeros
from swap_env.rules.deals import has_just_traded
from swap_env.rules.pool.ranks import score_of
from swap_env.rules.proposals import FRESH_LAPS, in_fresh_proposal
from swap_env.state import OPEN, WORD, Floor

MOST_RESALE = 0.5
NOT_OFFERED, OFFERED, IGNORED = range(3)


@kernel
def worth(floor: Floor, me: int, book: int, resale: float) -> float:
    """My score for it, with the others' demand weighed in. One that I can't have is worth least."""
    if book != floor.people[me].book and not _can_have(floor, me, book):
        return -math.inf
    demand = floor.books[book].demand - (floor.lists[me][book].wished > 0)
    return score_of(floor.estimate[me], book) + MOST_RESALE * resale / (len(floor.books) - 1) * demand


@kernel
def _can_have(floor: Floor, me: int, book: int) -> bool:
    return not (floor.lists[me][book].forbidden or floor.books[book].is_gone)


@kernel
def list_better(floor: Floor, me: int, resale: float) -> int:
    """Put the books that are worth more than mine in `work.better`, best first, and count them."""
    better, worths = floor.scratch.work[0].better, floor.scratch.work[0].figures
    held, ranks, count = floor.people[me].book, floor.estimate[me], 0
    if not resale:  # then my favourites are in order already
        for place in range(ranks[held] - 1):
            book = floor.lists[me][place].favourite
            if ranks[book] < ranks[held] and _can_have(floor, me, book):
                better[count] = book
                count += 1
        return count
    least = worth(floor, me, held, resale)
    for place in range(len(ranks)):
        book = floor.lists[me][place].favourite
        value = worth(floor, me, book, resale)
        if value > least:
            at = count
            while at and worths[at - 1] < value:
                better[at], worths[at] = better[at - 1], worths[at - 1]
                at -= 1
            better[at], worths[at] = book, value
            count += 1
    return count


@kernel
def find_chains(floor: Floor, me: int, longest: int, is_wary: bool) -> int:
    """Put a shortest chain to everyone who is free and within reach in `work.links`, and count them.

    Link 0 is me, and I would take the book of a chain's last person. If wary, I offer nobody a book that
    they have let pass before.
    """
    links, reached = floor.scratch.work[0].links, floor.scratch.work[0].reached
    words = (len(floor.people) + WORD - 1) // WORD
    for word in range(words):
        reached[word] = 0
    reached[me // WORD] = 1 << me % WORD
    links[0].person, links[0].length, links[0].others_gain = me, 1, 0
    at, count = 0, 1
    while at < count and links[at].length < longest:  # breadth first
        book = floor.people[links[at].person].book
        for word in range(words):
            takers = floor.books[book].wanted_by[word] & ~reached[word]
            while takers:
                bit = trailing_zeros(takers)
                takers ^= 1 << bit
                taker = word * WORD + bit
                is_free = not (in_fresh_proposal(floor, taker, False) or has_just_traded(floor, taker, me))
                if is_free and is_wary and past_offers(floor, me, taker, book) == IGNORED:
                    continue
                reached[word] |= 1 << bit
                if is_free:
                    link = links[count]
                    link.person, link.before, link.length = taker, at, links[at].length + 1
                    link.others_gain = links[at].others_gain + apparent_gain(floor, taker, book)
                    count += 1
        at += 1
    return count


@kernel
def apparent_gain(floor: Floor, person: int, book: int) -> float:
    """The least that a person's score rises with this book, if their list of wishes is honest."""
    place = floor.lists[person][book].wished
    return (floor.people[person].wishes - place + 1) / (len(floor.people) - 1) if place else 0.0


@kernel
def past_offers(floor: Floor, me: int, taker: int, book: int) -> int:
    """Whether I have proposed that they get this book, and whether they then left it unanswered."""
    found, leg = NOT_OFFERED, floor.people[taker].first_leg
    while leg:
        theirs = floor.legs[leg]
        if theirs.gets == book:
            deal = floor.proposals[theirs.proposal]
            if floor.legs[deal.first_leg].person == me:
                open_until = floor.clock[0].lap if deal.status == OPEN else deal.last_lap
                if not theirs.accepted and open_until > deal.lap + FRESH_LAPS:
                    return IGNORED
                found = OFFERED
        leg = theirs.next
    return found
