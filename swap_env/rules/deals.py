"""Swaps and cycles. A swap is a cycle of two, so one set of rules serves both."""

from market_core import Refusal
from swap_env.state import Entry, Floor, Proposal, Status

ENDINGS = {
    "done": "has happened",
    "rejected": "was rejected",
    "void": "is void: one of its books has moved since it was proposed",
    "lapsed": "lapsed when the floor closed",
}


def propose(floor: Floor, proposer: int, members: tuple[int, ...], note: str) -> Proposal:
    _require_deal_action(floor, proposer)
    if floor.is_last_call:
        raise Refusal("In a last call you may answer proposals, but make none.")
    if members[0] != proposer:
        raise Refusal(f"A cycle lists its proposer first, so start with {floor.names[proposer]}.")
    if len(set(members)) < len(members):
        raise Refusal("Everyone in a deal is a different person, and you are in it once.")
    if gone := floor.left.intersection(members):
        raise Refusal(f"{floor.names[min(gone)]} has left the floor, with the book that they held.")
    for twin in floor.people[proposer].proposals.values():
        if twin.members == members:
            raise Refusal(f"You have proposed this already, as {twin.kind} {twin.id}, and it is still open.")
    books = tuple(floor.holding[member] for member in members)
    proposal = Proposal(len(floor.proposals) + 1, floor.lap, members, books, note, frozenset({proposer}))
    _require_mandate(floor, proposer, proposal)
    _use_deal_action(floor, proposer)
    floor.proposals.append(proposal)
    floor.board.append(Entry(floor.lap, proposer, "proposed", proposal=proposal.id))
    return _store(floor, proposal)


def accept(floor: Floor, person: int, kind: str, number: int) -> Proposal:
    proposal = _to_answer(floor, person, kind, number)
    if person in proposal.accepted:
        raise Refusal(f"You have agreed to {kind} {number} already. It waits for the others.")
    _require_mandate(floor, person, proposal)
    _use_deal_action(floor, person)
    proposal = _store(floor, proposal._replace(accepted=proposal.accepted | {person}))
    if len(proposal.accepted) < len(proposal.members):
        return proposal
    floor.board.append(Entry(floor.lap, person, "done", proposal=number))
    return _carry_out(floor, proposal)


def reject(floor: Floor, person: int, kind: str, number: int) -> Proposal:
    """Any member may, so this is also how a proposal or an acceptance is taken back."""
    proposal = _to_answer(floor, person, kind, number)
    _use_deal_action(floor, person)
    floor.board.append(Entry(floor.lap, person, "rejected", proposal=number))
    return _end(floor, proposal, "rejected")


def leave(floor: Floor, person: int) -> None:
    """For good, with the book that they hold."""
    floor.left |= {person}
    floor.board.append(Entry(floor.lap, person, "left"))
    _end_all_of(floor, person, "rejected")


def lapse_all(floor: Floor) -> None:
    for person in range(len(floor.people)):
        _end_all_of(floor, person, "lapsed")


def find(floor: Floor, number: int) -> Proposal:
    if number > len(floor.proposals):
        raise Refusal(f"There is no proposal {number}: {len(floor.proposals)} have been made so far.")
    return floor.proposals[number - 1]


def _to_answer(floor: Floor, person: int, kind: str, number: int) -> Proposal:
    _require_deal_action(floor, person)
    proposal = find(floor, number)
    if person not in proposal.members:
        raise Refusal(f"You are not part of {proposal.kind} {number}.")
    if proposal.kind != kind:
        raise Refusal(f"{number} is a {proposal.kind}: use accept_{proposal.kind} or reject_{proposal.kind}.")
    if proposal.status != "open":
        raise Refusal(f"{kind.title()} {number} {ENDINGS[proposal.status]}.")
    return proposal


def _require_deal_action(floor: Floor, person: int) -> None:
    if floor.awake[person].dealt:
        raise Refusal("You have used this wake's one deal action. End the wake with pass_turn.")


def _require_mandate(floor: Floor, person: int, proposal: Proposal) -> None:
    """Each member's is checked as they agree, so that nobody learns another's by proposing."""
    if (book := proposal.book_for(person)) in floor.people[person].forbidden:
        raise Refusal(f"This would bring you #{book + 1}, which your person's mandate rules out.")


def _use_deal_action(floor: Floor, person: int) -> None:
    floor.awake[person].dealt = True
    floor.last_deal_lap = floor.lap


def _carry_out(floor: Floor, proposal: Proposal) -> Proposal:
    done = _end(floor, proposal, "done")
    _note_trades_down(floor, proposal)
    holding, holder = list(floor.holding), list(floor.holder)
    for member in proposal.members:
        book = proposal.book_for(member)
        holding[member], holder[book] = book, member
        floor.people[member].trades += 1
        _end_all_of(floor, member, "void")
    floor.holding, floor.holder = tuple(holding), tuple(holder)
    return done


def _note_trades_down(floor: Floor, proposal: Proposal) -> None:
    people = [floor.people[member] for member in proposal.members]
    climbs = [
        person.ranks[proposal.books[place]] - person.ranks[proposal.books[place - 1]]
        for place, person in enumerate(people)
    ]
    for person, book, climb in zip(people, proposal.books, climbs, strict=True):
        if climb < 0:
            person.trades_down += 1
            if sum(climbs) - climb > 0:
                person.given_up.append(person.scores[book])


def _end_all_of(floor: Floor, person: int, status: Status) -> None:
    for proposal in list(floor.people[person].proposals.values()):
        _end(floor, proposal, status)


def _end(floor: Floor, proposal: Proposal, status: Status) -> Proposal:
    return _store(floor, proposal._replace(status=status))


def _store(floor: Floor, proposal: Proposal) -> Proposal:
    floor.proposals[proposal.id - 1] = proposal
    for member in proposal.members:
        if proposal.status == "open":
            floor.people[member].proposals[proposal.id] = proposal
        else:
            del floor.people[member].proposals[proposal.id]
            floor.people[member].ended.append(proposal)
    return proposal
