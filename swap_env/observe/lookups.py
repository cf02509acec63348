"""Proposals and the board, as results and as lines of text."""

from collections.abc import Sequence

from market_core import Json, quoted
from swap_env.observe.scene import Proposal, Scene
from swap_env.state import ACCEPT, ASK, LEAVE, POST, REJECT, table

MOST_WISHES_SHOWN = 20
ENDINGS = {
    "done": "has happened",
    "rejected": "was rejected",
    "void": "is void: one of its books has moved since it was proposed",
    "lapsed": "lapsed when the floor closed",
}


def book_name(scene: Scene, book: int) -> str:
    return f"#{book + 1} {scene.titles[book]}"


def numbers(books: Sequence[int]) -> str:
    return ", ".join(f"#{book + 1}" for book in books) or "nothing"


def wishes_line(wishes: Sequence[int]) -> str:
    more = len(wishes) - MOST_WISHES_SHOWN
    return numbers(wishes[:MOST_WISHES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def since_last_call(scene: Scene, me: int) -> Json:
    """What scripts made of the seat's post, what the others did, and what became of its proposals."""
    person = scene.person(me)
    first = max(person["looked_at"], person["woke_at"])
    entries = table(scene.floor.board)[first : scene.clock("entries")][["author", "tool"]].tolist()
    found: Json = {}
    if (me, POST) in entries or (me, ASK) in entries:
        found["scripts_take_you_to_want"] = wishes_line(scene.wishes(me))
    news = [board_line(scene, place) for place, (author, _) in enumerate(entries, first) if author != me]
    if news := news + [ending_line(scene, me, each) for each in scene.ended_since(me, first)]:
        found["news"] = news
    return found


def outcome(scene: Scene, person: int, number: int) -> Json:
    """The result of a deal action."""
    proposal = scene.proposal(number)
    result: Json = {f"{proposal.kind}_id": proposal.id, "status": proposal.status}
    if proposal.status == "open":
        result["waiting_for"] = _waiting_for(scene, proposal)
        result["you_would_get"] = book_name(scene, proposal.book_for(person))
    elif proposal.status == "done":
        result["you_hold"] = book_name(scene, proposal.book_for(person))
    return result


def details(scene: Scene, proposal: Proposal) -> Json:
    return {
        f"{proposal.kind}_id": proposal.id,
        "status": proposal.status,
        "lap": proposal.lap + 1,
        "members": [
            {
                "person": scene.names[member],
                "gives": book_name(scene, book),
                "gets": book_name(scene, proposal.book_for(member)),
                "agreed": member in proposal.accepted,
            }
            for member, book in zip(proposal.members, proposal.books, strict=True)
        ],
        "note": proposal.note,
    }


def recent_messages(scene: Scene, limit: int, page: int) -> Json:
    end = max(0, scene.clock("entries") - limit * (page - 1))
    start = max(0, end - limit)
    return {"messages": [board_line(scene, place) for place in range(start, end)], "earlier": start}


def board_line(scene: Scene, place: int) -> str:
    subject, lap, author, tool = table(scene.floor.board)[place].item()
    start = f"[lap {lap + 1}] {scene.names[author]}"
    if place in scene.posts:
        text, wants = scene.posts[place]
        if not text and wants is not None:
            return f"{start} wants {numbers(wants)}."
        return f"{start}: {quoted(text)}" + ("" if wants is None else f" Wants {numbers(wants)}.")
    if tool == ASK:
        return f"{start} asked for {subject} of the books."
    if tool == LEAVE:
        return f"{start} left the floor with #{scene.person(author)['book'] + 1}."
    proposal = scene.proposal(subject)
    name = f"{proposal.kind} {proposal.id}"
    if tool == REJECT:
        return f"{start} rejected {name}."
    moves = ", ".join(
        f"{scene.names[member]} gets #{proposal.book_for(member) + 1}" for member in proposal.members
    )
    if tool == ACCEPT:
        return f"{start} completed {name}: {moves}."
    return f"{start} proposed {name} (now {proposal.status}): {moves}.{_note(proposal)}"


def proposal_line(scene: Scene, person: int, proposal: Proposal) -> str:
    """An open proposal, as one of its members sees it."""
    book = proposal.book_for(person)
    waiting = ", ".join(_waiting_for(scene, proposal)) if person in proposal.accepted else "your answer"
    return (
        f"{proposal.kind} {proposal.id} from {scene.names[proposal.members[0]]}: you would get "
        f"{book_name(scene, book)} (rank {scene.rank(person, book)}). "
        f"It waits for {waiting}.{_note(proposal)}"
    )


def ending_line(scene: Scene, person: int, proposal: Proposal) -> str:
    """What became of a proposal, as one of its members sees it."""
    proposer = "" if proposal.members[0] == person else f" It was from {scene.names[proposal.members[0]]}."
    book = proposal.book_for(person) + 1
    return f"{proposal.kind} {proposal.id}, for #{book}, {ENDINGS[proposal.status]}.{proposer}"


def _waiting_for(scene: Scene, proposal: Proposal) -> list[str]:
    return [scene.names[member] for member in proposal.members if member not in proposal.accepted]


def _note(proposal: Proposal) -> str:
    return f" Note: {quoted(proposal.note)}" if proposal.note else ""
