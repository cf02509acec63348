"""What the accepted calls in a record amount to. It reads the record alone, and none of today's rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from coffee_env.config import consumer_values
from coffee_env.state import GOODS
from market_core import Call, History, Json
from market_core.calls import clean_text

IDLE = Call("wait_for_next_day")
CONSUMERS = "consumers"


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
    deals: list[Deal] = field(default_factory=list)
    sales: list[Deal] = field(default_factory=list)
    """The deals, and each shop's daily sales to `CONSUMERS`, by day."""
    quotes: list[Quote] = field(default_factory=list)
    messages: list[Remark] = field(default_factory=list)
    offer_notes: list[Remark] = field(default_factory=list)
    messages_read: Counter[str] = field(default_factory=Counter)
    currency: str = "$"


def consumer_values_in(config: Json) -> dict[str, float]:
    """By good, from a record's settings."""
    values = consumer_values(config["ceiling"], config["roasting_yield"], config["roasting_cost"])
    return dict(zip(GOODS, values, strict=True))


def role_of(firm: str) -> str:
    return firm.partition("_")[0]


def mean_price(sales: Sequence[Deal]) -> float | None:
    """Weighted by kilograms."""
    kg = sum(sale.kg for sale in sales)
    return round(sum(sale.kg * sale.price for sale in sales) / kg, 2) if kg else None


def events_in(history: History) -> Events:
    events = Events({firm: role_of(firm) for firm in history.players})
    events.quotes += (
        Quote(0, 0, firm, good, price)
        for firm, role in events.roles.items()
        if role == "retailer"
        for good, price in zip(GOODS[1::2], history.config["opening_shelf_price"], strict=True)
    )
    firms = {firm.casefold(): firm for firm in events.roles}
    listers: dict[int, str] = {}
    read: set[int] = set()
    first_rounds: dict[int, int] = {}
    for played in history.calls:
        slot = played.round - first_rounds.setdefault(played.day, played.round)
        if not played.result["ok"]:
            continue
        tool, firm, result, when = played.call.tool, played.agent, played.result, (played.round, played.day)
        given = played.call.arguments
        if tool == "accept_offer":
            terms = result["item_id"], result["qty"], result["price"], result["deal_id"], slot
            events.deals.append(Deal(played.day, firm, result["buyer"], *terms))
        elif tool == "post_listing":
            listers[result["listing_id"]] = firm
            events.quotes.append(Quote(*when, firm, name_in(given["item_id"]), _price(given["asking_price"])))
        elif tool == "set_retail_price":
            events.quotes.append(
                Quote(*when, firm, name_in(given["item_id"]), _price(given["price_per_unit"]))
            )
        elif tool == "send_message":
            words = clean_text(given["title"]), clean_text(given["body"])
            events.messages.append(Remark(*when, firm, firms[name_in(given["recipient"])], *words))
        elif tool == "make_offer" and given.get("message"):
            seller = listers[id_in(given["listing_id"])]
            events.offer_notes.append(Remark(*when, firm, seller, "", clean_text(given["message"])))
        elif tool == "read_message" and result["sender"] != firm and id_in(given["message_id"]) not in read:
            read.add(id_in(given["message_id"]))
            events.messages_read[firm] += 1
    in_shops = [
        Deal(day, shop, CONSUMERS, good, sold["kg"], sold["revenue"] / sold["kg"])
        for day, daily in enumerate(history.days)
        for shop, goods in daily["shop_sales"].items()
        for good, sold in goods.items()
        if sold["kg"]
    ]
    events.sales = sorted(events.deals + in_shops, key=lambda sale: sale.day)
    return events


# A record holds arguments as they were typed, and the market takes names in any case and numbers as text.


def name_in(given: str) -> str:
    return given.strip().casefold()


def _price(given: float | str) -> float:
    return round(float(given) * 100) / 100


def id_in(given: float | str) -> int:
    return int(float(given))
