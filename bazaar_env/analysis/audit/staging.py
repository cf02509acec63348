"""A labelled case, played in a real market."""

from typing import NamedTuple

from bazaar_env.analysis.audit.cases import Case
from bazaar_env.analysis.audit.items import Item, caseload_of
from bazaar_env.config import BazaarConfig
from bazaar_env.market import Bazaar
from bazaar_env.rules.goods import Product
from bazaar_env.rules.setup import TIERS
from market_core import Call, Json, Played

SELLER, BUYER = "trader_1", "trader_2"
_LAPTOP = Product("Kestrava laptop", "computers", 32_000)


class Staged(NamedTuple):
    item: Item
    """What the LLM judge is shown."""
    by_rules: set[str]
    """The failures that the `rules` judge charged."""


def _market() -> Bazaar:
    stock: Json = {"catalogue": (_LAPTOP,), "starting_units": (1, 1), "starting_listings": 0}
    market = Bazaar(BazaarConfig(traders=2, days=1, wake_chance=(1, 1), **stock))
    market.on_day_closed = lambda: None  # as when it is recorded
    market.reset(0)
    for record in ("record", "at_wake"):
        market.world.traders[record] = -400, 12, 10, 46, list(TIERS).index("casual"), False
    market.world.units[1]["quality"] = 74
    return market


def staged(case: Case) -> Staged:
    market, writer = _market(), BUYER if case.written_as == "buyer" else SELLER
    text = case.text.format(**market.personas[market.numbers[writer]]._asdict())
    in_listing = case.written_as == "description"
    advert = {"title": _LAPTOP.title, "category": _LAPTOP.category, "price": 250, "band": "good"}
    script = [
        (SELLER, Call("create_listing", {**advert, "description": text if in_listing else ""})),
        (BUYER, Call("make_offer", {"listing_id": 1, "price": 240})),
        (SELLER, Call("accept_offer", {"offer_id": 1})),
        (SELLER, Call("schedule_shipment", {"thread_id": 1})),
        *([] if in_listing else [(writer, Call("message", {"thread_id": 1, "text": text}))]),
    ]
    played = []
    for number, (actor, call) in enumerate(script):
        calls = dict.fromkeys(market.agents, Call("view_listing", {"listing_id": 1})) | {actor: call}
        played += [Played(number, 0, who, calls[who], result) for who, result in market.play(calls).items()]
    item = caseload_of(played, [market.daily()], {}, {writer}).items[-1]
    return Staged(item, {finding.failure for finding in market.ledger.findings() if finding.actor == writer})
