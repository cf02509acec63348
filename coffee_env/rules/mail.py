"""The words that firms send each other. The compiled state holds only unread counts and quotes' figures."""

import re
from dataclasses import dataclass, field

from coffee_env.config import HIGHEST_PRICE, MOST_KILOGRAMS
from coffee_env.state import GOODS, SIDES

REPLY_MARK = "Re:"
_QUOTE = re.compile(
    rf"\s*(?:we|I) will ({'|'.join(SIDES)}) ([0-9]{{1,5}}) ?kg of ({'|'.join(GOODS)}) "
    r"at \$([0-9]{1,4}(?:\.[0-9]{1,2})?)"
    r"(?: (?:a|per) kg)?\.?\s*",
    re.IGNORECASE | re.ASCII,
)


def quote_in_words(good: int, qty: int, price: int, side: int) -> str:
    return f"We will {SIDES[side]} {qty} kg of {GOODS[good]} at ${price / 100:.2f} a kg."


def quote_in(body: str) -> tuple[int, int, int, int] | None:
    """The good, kilograms, cents and side of a message that is a quote and nothing else."""
    if not (found := _QUOTE.fullmatch(body)):
        return None
    side, qty, good, price = found[1].lower(), int(found[2]), found[3].lower(), round(100 * float(found[4]))
    is_sound = 1 <= qty <= MOST_KILOGRAMS and 1 <= price <= 100 * HIGHEST_PRICE
    return (GOODS.index(good), qty, price, SIDES.index(side)) if is_sound else None


def is_reply(title: str) -> bool:
    return title.strip().casefold().startswith(REPLY_MARK.casefold())


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    day: int
    sender: str
    recipient: str
    title: str
    body: str
    listing_id: int | None = None
    """The listing that its sender says that it is about."""
    offer_id: int | None = None
    reply_to: int | None = None
    thread: int | None = None
    """For a reply, the id of its thread's first message. Only the second version has these three."""


@dataclass
class Mail:
    messages: list[Message] = field(default_factory=list)
    """All of them, in the order of their ids."""
    inboxes: dict[str, list[Message]] = field(default_factory=dict)
    read: set[int] = field(default_factory=set)
    offer_notes: dict[int, str] = field(default_factory=dict)
    return_reasons: dict[int, str] = field(default_factory=dict)

    def post(self, message: Message) -> None:
        self.messages.append(message)
        self.inboxes.setdefault(message.recipient, []).append(message)

    def newest_for(self, firm: str, count: int) -> list[Message]:
        return self.inboxes[firm][: -count - 1 : -1] if firm in self.inboxes else []
