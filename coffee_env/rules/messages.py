"""What a message does to the compiled state. Its words are in `mail.py`."""

from coffee_env.rules.refusals import BAD_RECIPIENT
from coffee_env.state import Firm, Firms, Quote, World
from market_core.compiled import kernel

REPLY = 2
"""Added to a quote's side when it answers another, so that scripts don't answer each other for ever."""
QUOTE_DAYS = 2
"""A quote stands on its day and the next."""


@kernel
def may_write_to(firms: Firms, me: int, recipient: int) -> bool:
    return (recipient != me) & (not firms[recipient].bankrupt)


@kernel
def send_message(world: World, firms: Firms, me: int, recipient: int) -> int:
    if not may_write_to(firms, me, recipient):
        return BAD_RECIPIENT
    firms[recipient].unread += 1
    world.woken |= 1 << recipient
    world.last_message_id += 1
    return world.last_message_id


@kernel
def send_quote(
    world: World, firms: Firms, me: int, recipient: int, good: int, qty: int, price: int, side: int
) -> int:
    message_id = send_message(world, firms, me, recipient)
    if message_id > 0:
        quote = quote_of(firms[recipient], good, side % REPLY)
        quote.id = firms[recipient].last_quote_id = message_id
        quote.price, quote.qty, quote.day, quote.sender, quote.is_reply = (
            price,
            qty,
            world.day,
            me,
            side >= REPLY,
        )
    return message_id


@kernel
def quote_of(firm: Firm, good: int, side: int) -> Quote:
    """The latest that the firm has received from someone on that side."""
    return firm.quotes[2 * good + side]


@kernel
def stands(world: World, firms: Firms, quote: Quote) -> bool:
    return (quote.id > 0) & (world.day < quote.day + QUOTE_DAYS) & (not firms[quote.sender].bankrupt)
