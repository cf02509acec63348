"""The tool calls of scripts and policies."""

from collections.abc import Sequence
from typing import Any

from market_core import Call
from swap_env import state
from swap_env.observe.prose import asking_for

PASS = Call("pass_turn")


def post_wishes(books: Sequence[int]) -> Call:
    return Call("post_message", {"text": asking_for(books)})


def answer(verb: str, kind: str, number: int) -> Call:
    return Call(f"{verb}_{kind}", {f"{kind}_id": number})


def propose(members: Sequence[str]) -> Call:
    if len(members) == 2:
        return Call("propose_swap", {"counterparty": members[1]})
    return Call("propose_cycle", {"members": list(members)})


def call_of(move: Any, names: Sequence[str]) -> Call:
    tool, items = move["tool"], move["items"][: move["count"]].tolist()
    if tool == state.PASS:
        return PASS
    if tool == state.ASK:
        return post_wishes(items)
    if tool == state.PROPOSE:
        return propose([names[member] for member in items])
    verb = "accept" if tool == state.ACCEPT else "reject"
    return answer(verb, "cycle" if move["is_cycle"] else "swap", int(move["proposal"]))
