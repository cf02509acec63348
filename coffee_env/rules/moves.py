"""A call as numbers, and the rule that each one goes to."""

from typing import NamedTuple

from coffee_env.rules.invoices import pay_invoice, return_shipment
from coffee_env.rules.messages import send_message, send_quote
from coffee_env.rules.production import produce_item, roast
from coffee_env.rules.trade import accept_offer, cancel_listing, make_offer, post_listing, withdraw_offer
from coffee_env.state import Firms, World
from market_core.compiled import kernel, overridable

LIST, CANCEL, OFFER, WITHDRAW, ACCEPT, PAY, RETURN, PRODUCE, ROAST, PRICE, SEND, QUOTE = range(12)
REJECT, UPGRADE = range(12, 14)
"""Only in the second version."""
WAIT, LOOK, LOOK_AT_BOOKS, LOOK_AT_LISTINGS, LOOK_AT_OFFERS, LOOK_AT_PAYABLES = range(14, 20)
"""Sleep, and the look-ups that scripts make."""
NOTHING = -1
"""A script's chore, or a discrete action, that has no move to make."""


class Move(NamedTuple):
    kind: int
    subject: int
    """A good, a firm or an id."""
    qty: int
    price: int
    terms: int
    """Days to pay, or a quote's side."""
    party: int
    """The firm at which the search for an id starts. A script that knows the other side names it.
    A quote's recipient."""


@kernel
def move_to(
    kind: int, subject: int = 0, qty: int = 0, price: int = 0, terms: int = 0, party: int = 0
) -> Move:
    """Numba knows no defaults for a named tuple."""
    return Move(kind, subject, qty, price, terms, party)


@overridable
def apply_other(world: World, firms: Firms, me: int, kind: int, subject: int) -> int:
    """A look-up, or a kind of move that only one version has."""
    return 0


@kernel
def apply(
    world: World, firms: Firms, me: int, kind: int, subject: int, qty: int, price: int, terms: int, party: int
) -> int:
    """Returns a negative refusal, or else what the rule made: an id, kilograms or money."""
    firm = firms[me]
    if kind == LIST:
        return post_listing(world, firms, me, subject, qty, price, terms)
    if kind == CANCEL:
        return cancel_listing(world, firms, me, subject)
    if kind == OFFER:
        return make_offer(world, firms, me, party, subject, qty, price, terms)
    if kind == WITHDRAW:
        return withdraw_offer(firms, firm, subject)
    if kind == ACCEPT:
        return accept_offer(world, firms, me, party, subject)
    if kind == PAY:
        return pay_invoice(world, firms, firm, subject)
    if kind == RETURN:
        return return_shipment(world, firms, firm, subject, qty)
    if kind == PRODUCE:
        return produce_item(world, firm, subject // 2, qty)
    if kind == ROAST:
        return roast(world, firm, subject // 2, qty)
    if kind == SEND:
        return send_message(world, firms, me, subject)
    if kind == QUOTE:
        return send_quote(world, firms, me, party, subject, qty, price, terms)
    if kind == PRICE:
        firm.lines[subject // 2].shelf_price = price
    elif kind == WAIT:
        world.awake &= ~(1 << me)
    return apply_other(world, firms, me, kind, subject)
