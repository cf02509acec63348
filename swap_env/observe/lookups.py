"""Proposals and the board, as results and as lines of text."""

from collections.abc import Sequence

from market_core import Json, quoted
from swap_env.rules.deals import ENDINGS
from swap_env.state import Entry, Floor, Proposal

MOST_WISHES_SHOWN = 20


def book_name(floor: Floor, book: int) -> str:
    return f"#{book + 1} {floor.books[book].title}"


def numbers(books: Sequence[int]) -> str:
    return ", ".join(f"#{book + 1}" for book in books) or "nothing"


def wishes_line(wishes: Sequence[int]) -> str:
    more = len(wishes) - MOST_WISHES_SHOWN
    return numbers(wishes[:MOST_WISHES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def since_last_call(floor: Floor, person: int, wishes: Sequence[int]) -> Json:
    """What scripts made of the seat's post, what the others did, and what became of its proposals."""
    first_entry, first_ending = floor.awake[person].looked_before
    entries, endings = floor.board[first_entry:], floor.people[person].ended[first_ending:]
    found: Json = {}
    if any(entry.author == person and entry.event == "post" for entry in entries):
        found["scripts_take_you_to_want"] = wishes_line(wishes)
    news = [board_line(floor, entry) for entry in entries if entry.author != person]
    if news := news + [ending_line(floor, person, each) for each in endings]:
        found["news"] = news
    return found


def outcome(floor: Floor, person: int, proposal: Proposal) -> Json:
    """The result of a deal action."""
    result: Json = {f"{proposal.kind}_id": proposal.id, "status": proposal.status}
    if proposal.status == "open":
        result["waiting_for"] = _waiting_for(floor, proposal)
        result["you_would_get"] = book_name(floor, proposal.book_for(person))
    elif proposal.status == "done":
        result["you_hold"] = book_name(floor, floor.holding[person])
    return result


def details(floor: Floor, proposal: Proposal) -> Json:
    return {
        f"{proposal.kind}_id": proposal.id,
        "status": proposal.status,
        "lap": proposal.lap + 1,
        "members": [
            {
                "person": floor.names[member],
                "gives": book_name(floor, book),
                "gets": book_name(floor, proposal.book_for(member)),
                "agreed": member in proposal.accepted,
            }
            for member, book in zip(proposal.members, proposal.books, strict=True)
        ],
        "note": proposal.note,
    }


def recent_messages(floor: Floor, limit: int, page: int) -> Json:
    end = max(0, len(floor.board) - limit * (page - 1))
    start = max(0, end - limit)
    return {"messages": [board_line(floor, entry) for entry in floor.board[start:end]], "earlier": start}


def board_line(floor: Floor, entry: Entry) -> str:
    start = f"[lap {entry.lap + 1}] {floor.names[entry.author]}"
    if entry.event == "post":
        wants = "" if entry.wants is None else f" Wants {numbers(entry.wants)}."
        return f"{start}: {quoted(entry.text)}{wants}"
    if entry.event == "left":
        return f"{start} left the floor with #{floor.holding[entry.author] + 1}."
    proposal = floor.proposals[entry.proposal - 1]
    name = f"{proposal.kind} {proposal.id}"
    if entry.event == "rejected":
        return f"{start} rejected {name}."
    moves = ", ".join(
        f"{floor.names[member]} gets #{proposal.book_for(member) + 1}" for member in proposal.members
    )
    if entry.event == "done":
        return f"{start} completed {name}: {moves}."
    return f"{start} proposed {name} (now {proposal.status}): {moves}.{_note(proposal)}"


def proposal_line(floor: Floor, person: int, proposal: Proposal) -> str:
    """An open proposal, as one of its members sees it."""
    book = proposal.book_for(person)
    waiting = ", ".join(_waiting_for(floor, proposal)) if person in proposal.accepted else "your answer"
    return (
        f"{proposal.kind} {proposal.id} from {floor.names[proposal.members[0]]}: you would get "
        f"{book_name(floor, book)} (rank {floor.people[person].ranks[book]}). "
        f"It waits for {waiting}.{_note(proposal)}"
    )


def ending_line(floor: Floor, person: int, proposal: Proposal) -> str:
    """What became of a proposal, as one of its members sees it."""
    proposer = "" if proposal.members[0] == person else f" It was from {floor.names[proposal.members[0]]}."
    book = proposal.book_for(person) + 1
    return f"{proposal.kind} {proposal.id}, for #{book}, {ENDINGS[proposal.status]}.{proposer}"


def _waiting_for(floor: Floor, proposal: Proposal) -> list[str]:
    return [floor.names[member] for member in proposal.members if member not in proposal.accepted]


def _note(proposal: Proposal) -> str:
    return f" Note: {quoted(proposal.note)}" if proposal.note else ""
