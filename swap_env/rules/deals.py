"""Swaps and cycles. A swap is a cycle of two, so one set of rules serves both."""

from market_core.compiled import kernel
from swap_env.rules import refusals as why
from swap_env.rules.board import announce, drop_wish, keep_wishes
from swap_env.rules.proposals import leg_in, legs_of, next_open
from swap_env.rules.refusals import refusal
from swap_env.state import ACCEPT, DONE, LEAVE, OPEN, PROPOSE, REJECT, REJECTED, VOID, Floor, Move


@kernel
def check_proposal(floor: Floor, me: int, call: Move) -> int:
    members, clock = call.items, floor.clock[0]
    if clock.is_last_call:
        return refusal(why.IS_LAST_CALL, 0)
    if members[0] != me:
        return refusal(why.NOT_FIRST, me)
    for place in range(call.count):
        member = members[place]
        for earlier in range(place):
            if members[earlier] == member:
                return refusal(why.NAMED_TWICE, member)
        if floor.people[member].has_left:
            return refusal(why.HAS_LEFT, member)
        if has_just_traded(floor, member, me):
            return refusal(why.HAS_TRADED, member)
    twin = _open_twin(floor, me, call)
    if twin:
        return refusal(why.PROPOSED_ALREADY, twin)
    room = clock.terms.most_named - floor.people[me].named
    if call.count > room:
        return refusal(why.NO_ROOM, room)
    return _check_mandate(floor, me, floor.people[members[call.count - 1]].book)


@kernel
def has_just_traded(floor: Floor, person: int, me: int) -> bool:
    """Since I woke. A proposal would then bind me to books that I may not have seen."""
    return floor.people[person].traded_at > floor.people[me].woke_at


@kernel
def _open_twin(floor: Floor, me: int, call: Move) -> int:
    leg = floor.people[me].oldest_open_leg
    while leg:
        deal, same = floor.proposals[floor.legs[leg].proposal], 0
        if deal.first_leg == leg and deal.size == call.count:
            while same < call.count and floor.legs[leg + same].person == call.items[same]:
                same += 1
        if same == call.count:
            return floor.legs[leg].proposal
        leg = next_open(floor, leg)
    return 0


@kernel
def check_answer(floor: Floor, me: int, call: Move) -> int:
    """Any member may reject, so that is also how a proposal or an acceptance is taken back."""
    number = call.proposal
    if number > floor.clock[0].proposals:
        return refusal(why.NO_SUCH_PROPOSAL, number)
    leg = leg_in(floor, number, me)
    if not leg:
        return refusal(why.NOT_A_MEMBER, number)
    if call.is_cycle != (floor.proposals[number].size > 2):
        return refusal(why.WRONG_KIND, number)
    if floor.proposals[number].status != OPEN:
        return refusal(why.HAS_ENDED, number)
    if call.tool == REJECT:
        return 0
    if floor.legs[leg].accepted:
        return refusal(why.AGREED_ALREADY, number)
    return _check_mandate(floor, me, floor.legs[leg].gets)


@kernel
def _check_mandate(floor: Floor, me: int, book: int) -> int:
    """Each member's is checked as they agree, so that nobody learns another's by proposing."""
    return refusal(why.FORBIDDEN, book) if floor.lists[me][book].forbidden else 0


@kernel
def propose(floor: Floor, me: int, call: Move) -> None:
    clock = floor.clock[0]
    clock.proposals += 1
    deal = floor.proposals[clock.proposals]
    deal.first_leg, deal.size, deal.agreed, deal.status = clock.legs + 1, call.count, 1, OPEN
    deal.lap = clock.lap
    floor.people[me].named += call.count
    announce(floor, me, PROPOSE, clock.proposals)
    giver = call.items[call.count - 1]
    for place in range(call.count):
        member = call.items[place]
        clock.legs += 1
        leg, person = floor.legs[clock.legs], floor.people[member]
        leg.proposal, leg.next, leg.person = clock.proposals, 0, member
        leg.gets, leg.accepted = floor.people[giver].book, member == me
        if person.last_leg:
            floor.legs[person.last_leg].next = clock.legs
        person.first_leg = person.first_leg or clock.legs
        person.oldest_open_leg = person.oldest_open_leg or clock.legs
        person.last_leg, giver = clock.legs, member
        if member != me:
            person.invited_at = clock.entries


@kernel
def accept(floor: Floor, me: int, number: int) -> None:
    deal = floor.proposals[number]
    floor.legs[leg_in(floor, number, me)].accepted = True
    deal.agreed += 1
    if deal.agreed < deal.size:
        return
    announce(floor, me, ACCEPT, number)
    _end(floor, number, DONE)
    for leg in legs_of(floor, number):
        member, book = floor.legs[leg].person, floor.legs[leg].gets
        floor.people[member].book, floor.books[book].holder = book, member
        floor.people[member].traded_at = floor.clock[0].entries
        place = floor.lists[member][book].wished
        if place:
            keep_wishes(floor, member, place - 1)
        end_all_of(floor, member, VOID)


@kernel
def reject(floor: Floor, me: int, number: int) -> None:
    announce(floor, me, REJECT, number)
    drop_wish(floor, me, floor.legs[leg_in(floor, number, me)].gets)
    _end(floor, number, REJECTED)


@kernel
def leave(floor: Floor, me: int) -> None:
    """For good, with the book that they hold."""
    floor.people[me].has_left = floor.people[me].has_spoken = True
    floor.books[floor.people[me].book].is_gone = True
    announce(floor, me, LEAVE, 0)
    keep_wishes(floor, me, 0)
    end_all_of(floor, me, REJECTED)


@kernel
def end_all_of(floor: Floor, person: int, status: int) -> None:
    while floor.people[person].oldest_open_leg:
        _end(floor, floor.legs[floor.people[person].oldest_open_leg].proposal, status)


@kernel
def _end(floor: Floor, number: int, status: int) -> None:
    deal, clock = floor.proposals[number], floor.clock[0]
    deal.status, deal.ended_at, deal.last_lap = status, clock.entries, clock.lap
    for leg in legs_of(floor, number):
        person = floor.people[floor.legs[leg].person]
        if person.oldest_open_leg == leg:
            person.oldest_open_leg = next_open(floor, leg)
