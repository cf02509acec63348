"""The handlers of the tools that change the world. Each makes a move, and keeps what has no place in one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from coffee_env.exchange import Exchange
from coffee_env.observe.conversions import fields_of, rounded_dollars
from coffee_env.observe.news import PendingOffer
from coffee_env.rules import moves
from coffee_env.rules.mail import Message, is_reply, quote_in
from coffee_env.rules.messages import REPLY
from coffee_env.state import GOODS
from market_core import Json

Finish = Callable[[Exchange, str, Json, int], Json]
"""Takes the market, the caller, its arguments and what the rule made, and gives the call's result."""


@dataclass(frozen=True)
class AsMove:
    """A handler that makes one kind of `Move`. It names the argument that fills each of the move's fields."""

    kind: int
    subject: str = ""
    qty: str = ""
    price: str = ""
    terms: str = ""
    result: str | Finish = ""
    """The name of what the rule makes, or a function that finishes the call."""

    def __call__(self, market: Exchange, agent: str, **arguments: Any) -> Json:
        given = arguments.get
        subject = given(self.subject, 0)
        if isinstance(subject, str):
            subject = GOODS.index(subject)
        move = self.kind, subject, given(self.qty, 0), given(self.price, 0), given(self.terms, 0), 0
        made = market.make_move(agent, move, arguments)
        if callable(self.result):
            return self.result(market, agent, arguments, made)
        return {self.result: made} if self.result else {}


def offer_made(market: Exchange, buyer: str, arguments: Json, offer_id: int) -> Json:
    if arguments["message"]:
        market.mail.offer_notes[offer_id] = arguments["message"]
    place, firms = market.places[buyer], market.firms
    row = firms["offer_count"].item(place) - 1
    _, listing, price, qty, day, seller, good, terms, _ = firms["offers"].item(place, row)
    market.news.offered(
        PendingOffer(
            offer_id,
            listing,
            buyer,
            market.agents[seller],
            good,
            qty,
            price,
            terms,
            arguments["message"],
            day,
        )
    )
    return {"offer_id": offer_id}


def offer_withdrawn(market: Exchange, buyer: str, arguments: Json, offer_id: int) -> Json:
    market.news.withdrawn(offer_id)
    return {}


def deal_made(market: Exchange, seller: str, arguments: Json, deal_id: int) -> Json:
    market.news.accepted(arguments["offer_id"], deal_id)
    deals, counts = market.firms["deals"], market.firms["deal_count"].tolist()
    ids = deals["id"]
    buyer = next(at for at, count in enumerate(counts) if count and ids.item(at, count - 1) == deal_id)
    return market.deal_row(market.agents[buyer], fields_of(deals[buyer, counts[buyer] - 1]))


def invoice_paid(market: Exchange, buyer: str, arguments: Json, amount: int) -> Json:
    paid = rounded_dollars(amount)
    market.news.paid(buyer, arguments["invoice_id"], paid)
    return {"amount": paid}


def goods_returned(market: Exchange, buyer: str, arguments: Json, amount: int) -> Json:
    if arguments["reason"]:
        market.mail.return_reasons[arguments["invoice_id"]] = arguments["reason"]
    market.news.returned(buyer, arguments["invoice_id"], arguments["quantity_kg"], rounded_dollars(amount))
    return {"amount": rounded_dollars(amount)}


def send_message(
    market: Exchange,
    agent: str,
    recipient: str,
    title: str,
    body: str,
    ref_listing_id: int | None = None,
    **links: int | None,
) -> Json:
    move = (moves.SEND, market.places[recipient], 0, 0, 0, 0)
    if quote := quote_in(body):
        good, qty, price, side = quote
        move = (moves.QUOTE, good, qty, price, side + REPLY * is_reply(title), market.places[recipient])
    message_id = market.make_move(agent, move, {})
    message = Message(message_id, market.day, agent, recipient, title, body, ref_listing_id, **links)
    market.mail.post(message)
    market.news.delivered(message)
    return {"message_id": message_id}
