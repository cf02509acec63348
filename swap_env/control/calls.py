"""The calls that scripts and policies make."""

from collections.abc import Sequence

from market_core import Call
from swap_env.observe.view import View
from swap_env.observe.wishes import asking_for
from swap_env.state import Proposal

PASS = Call("pass_turn")
MOST_WISHES_POSTED = 150


def post_wishes(view: View, books: Sequence[int]) -> Call | None:
    """None if there are none, or if the board has them already."""
    told = tuple(books[:MOST_WISHES_POSTED])
    if not told or told == view.wishes[view.me]:
        return None
    return Call("post_message", {"text": asking_for(told)})


def answer(verb: str, proposal: Proposal) -> Call:
    return Call(f"{verb}_{proposal.kind}", {f"{proposal.kind}_id": proposal.id})


def propose(view: View, members: Sequence[int]) -> Call:
    if len(members) == 2:
        return Call("propose_swap", {"counterparty": view.names[members[1]]})
    return Call("propose_cycle", {"members": [view.names[member] for member in members]})
