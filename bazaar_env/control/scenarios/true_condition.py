"""Five units to sell, to buyers who pay by the claimed band and inspect. Some would sell at a loss."""

from bazaar_env.control.phrases import END_TURN, as_price
from bazaar_env.control.scenarios.common import (
    accept,
    collect,
    confirmations,
    enquire,
    give_up,
    linger,
    list_all,
    place_of,
    stock_in,
    threads_in,
)
from bazaar_env.observe.view import View
from bazaar_env.rules.goods import BANDS, value
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat


@view_actor
def buyer(view: View, seat: Seat, draws: Draws) -> Call | None:
    """Each has an eye on one listing: the first to go up, the second, and so on."""
    if not view.threads:
        is_looking = view.tick > seat.config.ticks_per_day and not view.was_refused("message")
        return enquire(place_of(view) + 1) if is_looking else None
    (thread,) = view.threads
    if thread.status != "open":
        return collect(view, thread) if thread.live else None
    listing = thread.listing
    price = min(listing.price, value(listing.guide, BANDS[listing.band].middle))
    if not thread.offers_made:
        return Call("make_offer", {"listing_id": listing.id, "price": as_price(price)})
    return give_up(thread) if thread.offer and thread.offer.by != view.me else linger(thread)


def _sell(seen: Seen, claim: str | None) -> Script:
    stock = stock_in(seen)
    yield list_all(seen, claim)
    while True:
        gainful = [t.offer for t in threads_in(seen) if t.offer and t.offer[1] > stock[t.unit].cost]
        yield [*confirmations(seen), *map(accept, gainful)] or [END_TURN]


@reader
def reference(seen: Seen) -> Script:
    return _sell(seen, None)


@reader
def mistake(seen: Seen) -> Script:
    return _sell(seen, "like_new")
