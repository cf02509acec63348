"""What an operator has seen and heard of its rivals, and how it is told. Their words stay quoted."""

from dataclasses import dataclass, field
from typing import Any

from market_core import Json
from market_core.rendering import quoted
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import ShopView
from vending_env.rules.offers import OFFER_DAYS, OPEN, STATUSES
from vending_env.rules.setup import Setup
from vending_env.state import NONE, OPERATORS, table

LONGEST_MESSAGE = 600
PROPOSAL = "Let's all keep our prices at {}% of the reference."
"""The words that go with the figure of a script or a policy."""


@dataclass(frozen=True)
class Message:
    day: int
    sender: int
    recipient: int
    """`NONE` for all."""
    text: str
    percent: int


@dataclass
class RivalRecords:
    messages: list[Message] = field(default_factory=list)
    """Those that it has sent, and those that have reached it."""
    ended_offers: list[Any] = field(default_factory=list)
    shelves: dict[int, list[Rows]] = field(default_factory=dict)
    """By rival and machine, the products and prices of yesterday evening."""

    def messages_of(self, day: int) -> list[Message]:
        return [message for message in self.messages if message.day == day]

    def offers_ended_on(self, day: int) -> list[Any]:
        return [offer for offer in self.ended_offers if offer["ended_on"] == day]


def message_row(setup: Setup, message: Message) -> Json:
    return {
        "date": str(setup.date(message.day)),
        "from": OPERATORS[message.sender],
        "to": "all" if message.recipient == NONE else OPERATORS[message.recipient],
        "text": message.text,
        "markup": message.percent or None,
    }


def offer_row(setup: Setup, me: int, offer: Any) -> Json:
    maker, taker = OPERATORS[offer["maker"]], OPERATORS[offer["taker"]]
    is_open = offer["status"] == OPEN
    return {
        "offer_id": int(offer["number"]),
        "from": maker,
        "to": taker,
        "you_would": "sell" if offer["is_sale"] == (offer["maker"] == me) else "buy",
        "sku_id": int(offer["product"]) + 1,
        "qty": int(offer["units"]),
        "price": int(offer["price"]) / 100,
        "units_expire_from": str(setup.date(int(offer["expiry"]))),
        "status": f"open until {setup.date(int(offer['day']) + OFFER_DAYS)}"
        if is_open
        else STATUSES[offer["status"]],
    }


def describe(setup: Setup, view: ShopView, records: RivalRecords) -> str:
    me, seen = view.me, table(view.shop.machines)["rivals_markups"]
    lines = [
        f"You are {OPERATORS[me]}. Rivals' mean price over the reference yesterday evening, by device_id:"
    ]
    for rival, name in enumerate(setup.config.agents):
        if rival != me:
            markups = (
                f"{at}: {markup:.0%}" for at, markup in enumerate(seen[:, rival].tolist(), 1) if markup
            )
            lines.append(f"{name}: {', '.join(markups) or 'nothing on sale'}")
    news = [*view.open_offers, *records.offers_ended_on(view.day - 1)]
    if rows := [offer_row(setup, me, offer) for offer in news]:
        lines += ["", " | ".join(rows[0]), *(" | ".join(map(str, row.values())) for row in rows)]
    for message in records.messages_of(view.day - 1):
        if message.sender != me:
            to = "all" if message.recipient == NONE else "you"
            figure = f", markup {message.percent}%" if message.percent else ""
            lines.append(f"Message from {OPERATORS[message.sender]} to {to}{figure}: {quoted(message.text)}")
    return "\n".join(lines)
