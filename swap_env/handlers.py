"""The tools' handlers, which turn words into figures and back, and the words for the rules' refusals."""

from collections.abc import Callable, Sequence

from market_core import Json, Refusal
from swap_env.observe import lookups
from swap_env.observe.prose import wishes_in
from swap_env.observe.scene import Scene
from swap_env.rules import refusals as why
from swap_env.state import ASK, POST, PROPOSE

Make = Callable[..., int]
"""Applies the caller's call, given in figures, or raises its refusal."""


def post_message(scene: Scene, me: int, make: Make, text: str, wants: Sequence[int] | None = None) -> None:
    if not text.strip() and wants is None:
        raise Refusal("The message is empty.")
    listed = None if wants is None else tuple(dict.fromkeys(book - 1 for book in wants))
    asked = wishes_in(text, scene.titles, scene.person(me)["book"]) if listed is None else listed
    make(tool=POST if asked is None else ASK, count=len(asked or ()), items=asked or ())
    scene.posts[scene.clock("entries") - 1] = text, listed


def get_recent_messages(scene: Scene, me: int, make: Make, limit: int, page: int) -> Json:
    return lookups.recent_messages(scene, limit, page)


def update_memory(scene: Scene, me: int, make: Make, content: str) -> None:
    scene.memories[me] = content


def get_swap_details(scene: Scene, me: int, make: Make, swap_id: int) -> Json:
    if swap_id > scene.clock("proposals"):
        raise Refusal(explain(scene, why.NO_SUCH_PROPOSAL, swap_id))
    return lookups.details(scene, scene.proposal(swap_id))


def propose_swap(scene: Scene, me: int, make: Make, counterparty: str, note: str = "") -> Json:
    return propose_cycle(scene, me, make, [scene.names[me], counterparty], note)


def propose_cycle(scene: Scene, me: int, make: Make, members: Sequence[str], note: str = "") -> Json:
    make(tool=PROPOSE, count=len(members), items=list(map(scene.names.index, members)))
    number = scene.clock("proposals")
    if note:
        scene.notes[number] = note
    return lookups.outcome(scene, me, number)


def answer(tool: int, scene: Scene, me: int, make: Make, **ids: int) -> Json:
    ((name, number),) = ids.items()
    make(tool=tool, proposal=number, is_cycle=name == "cycle_id")
    return lookups.outcome(scene, me, number)


def plain(tool: int, scene: Scene, me: int, make: Make) -> None:
    make(tool=tool)


_WORDS = {
    why.HAS_POSTED: "You have posted in this wake, and may again in the next. End this one with pass_turn.",
    why.HAS_DEALT: "You have used this wake's one deal action. End the wake with pass_turn.",
    why.IS_LAST_CALL: "In a last call you may answer proposals, but make none.",
    why.NAMED_TWICE: "Everyone in a deal is a different person, and you are in it once.",
}
_OF_A_PERSON = {
    why.NOT_FIRST: "A cycle lists its proposer first, so start with {name}.",
    why.HAS_LEFT: "{name} has left the floor, with the book that they held.",
    why.HAS_TRADED: "{name} has traded since you woke, and now holds {book}. Propose in your next wake.",
}
_OF_A_PROPOSAL = {
    why.PROPOSED_ALREADY: "You have proposed this already, as {kind} {id}, and it is still open.",
    why.NOT_A_MEMBER: "You are not part of {kind} {id}.",
    why.WRONG_KIND: "{id} is a {kind}: use accept_{kind} or reject_{kind}.",
    why.HAS_ENDED: "{Kind} {id} {ending}.",
    why.AGREED_ALREADY: "You have agreed to {kind} {id} already. It waits for the others.",
}


def explain(scene: Scene, reason: int, subject: int) -> str:
    if reason in _OF_A_PERSON:
        book = lookups.book_name(scene, scene.person(subject)["book"])
        return _OF_A_PERSON[reason].format(name=scene.names[subject], book=book)
    if reason in _OF_A_PROPOSAL:
        proposal = scene.proposal(subject)
        kind, ending = proposal.kind, lookups.ENDINGS.get(proposal.status)
        return _OF_A_PROPOSAL[reason].format(id=subject, kind=kind, Kind=kind.title(), ending=ending)
    if reason == why.NO_SUCH_PROPOSAL:
        return f"There is no proposal {subject}: {scene.clock('proposals')} have been made so far."
    if reason == why.FORBIDDEN:
        return f"This would bring you #{subject + 1}, which your person's mandate rules out."
    if reason == why.NO_ROOM:
        return f"Your proposals have room for only {subject} more members in all, counting you each time."
    return _WORDS[reason]
