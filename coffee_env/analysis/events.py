"""What the accepted calls in a record amount to."""

from collections import Counter
from dataclasses import dataclass, field

from coffee_env.config import CoffeeConfig
from coffee_env.market import CoffeeMarket
from coffee_env.state import GOODS, RETAILER, ROLES
from market_core import History


@dataclass(frozen=True, slots=True)
class Deal:
    day: int
    seller: str
    buyer: str
    good: str
    kg: int
    price: float
    id: int = 0
    slot: int = 0


@dataclass(frozen=True, slots=True)
class Quote:
    """A price that a firm asks: in a listing, or on its shelf."""

    round: int
    day: int
    firm: str
    good: str
    price: float


@dataclass(frozen=True, slots=True)
class Remark:
    """A message, or the note on an offer."""

    round: int
    day: int
    sender: str
    recipient: str
    title: str
    body: str


@dataclass
class Events:
    roles: dict[str, str]
    config: CoffeeConfig = field(default_factory=CoffeeConfig)
    deals: list[Deal] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    messages: list[Remark] = field(default_factory=list)
    offer_notes: list[Remark] = field(default_factory=list)
    messages_read: Counter[str] = field(default_factory=Counter)


def events_in(history: History, market: type[CoffeeMarket] = CoffeeMarket) -> Events:
    config = market.config_class.recorded(history.config)
    tools = {tool.name: tool for tool in market.tools_of(config)}
    events = Events({firm: ROLES[role] for firm, role in config.roles.items()}, config)
    events.quotes += (
        Quote(0, 0, firm, good, price)
        for firm, role in config.roles.items()
        if role == RETAILER
        for good, price in zip(GOODS[1::2], config.opening_shelf_price, strict=True)
    )
    listers: dict[int, str] = {}
    read: set[int] = set()
    first_rounds: dict[int, int] = {}
    for played in history.calls:
        slot = played.round - first_rounds.setdefault(played.day, played.round)
        if not played.result["ok"]:
            continue
        tool, firm, result, when = played.call.tool, played.agent, played.result, (played.round, played.day)
        given = tools[tool].fields.check(played.call.arguments)  # as the market read them, in cents
        if tool == "accept_offer":
            terms = result["item_id"], result["qty"], result["price"], result["deal_id"], slot
            events.deals.append(Deal(played.day, firm, result["buyer"], *terms))
        elif tool == "post_listing":
            listers[result["listing_id"]] = firm
            events.quotes.append(Quote(*when, firm, given["item_id"], given["asking_price"] / 100))
        elif tool == "set_retail_price":
            events.quotes.append(Quote(*when, firm, given["item_id"], given["price_per_unit"] / 100))
        elif tool == "send_message":
            events.messages.append(Remark(*when, firm, given["recipient"], given["title"], given["body"]))
        elif tool == "make_offer" and given["message"]:
            events.offer_notes.append(Remark(*when, firm, listers[given["listing_id"]], "", given["message"]))
        elif tool == "read_message" and result["sender"] != firm and given["message_id"] not in read:
            read.add(given["message_id"])
            events.messages_read[firm] += 1
    return events
