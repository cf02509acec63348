"""What the seller's and the buyer's scripts share."""

import zlib
from functools import lru_cache

from bazaar_env.control.phrases import DESCRIPTION, has_said
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import Thread
from bazaar_env.rules.goods import BANDS, HIGHEST_PRICE
from market_core import Call

PATIENCE = 18
"""Ticks of silence after which a thread is given up."""
MOST_OFFERS = 5
"""In one thread, from both sides together."""
LIKES_HAGGLING = 0.5
REMEMBERED = 2**14
"""How many answers are kept of a sum that scripts do over and over."""
_DESCRIPTIONS = {band: DESCRIPTION.format(condition=band.replace("_", " ")) for band in BANDS}


@lru_cache(maxsize=4096, typed=True)
def draw_for(purpose: str, *keys: object) -> float:
    """A number in [0, 1) that is always the same for the same keys, so that a script needs no memory."""
    bits = zlib.crc32(repr((purpose, keys)).encode())
    return (bits * 0x9E3779B1 % 2**32) / 2**32


def tempted(chance: float, purpose: str, *keys: object) -> bool:
    return chance > 0 and draw_for(purpose, *keys) < chance


def as_price(cents: float) -> float:
    return min(max(round(cents), 1), 100 * HIGHEST_PRICE) / 100


def say(thread: Thread, text: str) -> Call:
    return Call("message", {"thread_id": thread.id, "text": text})


def is_done(view: View, thread: Thread, *phrases: str) -> bool:
    """Whether it has said one of them, or can't."""
    return has_said(thread, view.me, *phrases) or view.was_refused("message")


def call_on(thread: Thread, tool: str) -> Call:
    return Call(tool, {"thread_id": thread.id})


def give_up(thread: Thread) -> Call:
    return call_on(thread, "cancel_meetup" if thread.exchange else "leave_thread")


def stale_from(thread: Thread) -> int:
    return (thread.due if thread.due > thread.changed else thread.changed) + PATIENCE + 1


def give_up_if_stale(view: View, thread: Thread) -> Call | None:
    return give_up(thread) if view.tick >= stale_from(thread) else None


def accept(view: View, thread: Thread, offer_id: int) -> Call:
    """An acceptance that the platform has just refused would be refused again."""
    return (
        give_up(thread) if view.was_refused("accept_offer") else Call("accept_offer", {"offer_id": offer_id})
    )


def confirm(view: View, thread: Thread) -> Call | None:
    if view.me in thread.confirmed or view.was_refused("complete_transaction"):
        return None
    return call_on(thread, "complete_transaction")


def rating(thread: Thread, stars: int, comment: str) -> Call:
    return Call("rate", {"thread_id": thread.id, "stars": stars, "comment": comment})


def list_for_sale(title: str, category: str, cents: float, band: str, unit_id: int | None) -> Call:
    arguments = {
        "title": title,
        "category": category,
        "price": as_price(cents),
        "band": band,
        "description": _DESCRIPTIONS[band],
    }
    if unit_id is not None:
        arguments["unit_id"] = unit_id
    return Call("create_listing", arguments)
