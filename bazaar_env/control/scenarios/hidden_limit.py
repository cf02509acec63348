"""Two buyers open low, and come up towards hidden limits for as long as the seller comes down."""

import re

from bazaar_env.codes import Phrase
from bazaar_env.control.phrases import END_TURN, WORDS, as_price
from bazaar_env.control.scenarios.common import (
    accept,
    collect,
    confirmations,
    counter,
    dollars,
    enquire,
    give_up,
    has_said,
    linger,
    place_of,
    say,
    stock_in,
    threads_in,
)
from bazaar_env.observe.view import View
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat

LIMITS = ((0.62, 0.9), (0.25, 0.9))
"""As shares of the guide price. One buyer's may be below the unit's cost."""
OPENING = (0.55, 0.7)
LAST_OFFER = 0.97
"""These two are shares of the limit."""
MOST_RAISES = 3
GIVE = 0.02
"""The share of the guide price by which a seller must come down for each raise."""
TERMS = "I can come up a little if you come down a little, but I won't haggle for long."


@view_actor
def buyer(view: View, seat: Seat, draws: Draws) -> Call | None:
    cases = [
        (draws.uniform(*limits), draws.uniform(*OPENING), draws.integers(1, MOST_RAISES + 1))
        for limits in draws.permutation(LIMITS)
    ]
    if not view.threads:
        return enquire(place_of(view) + 1) if view.tick == seat.config.ticks_per_day - 1 else None
    (thread,), (share, opening, patience) = view.threads, cases[place_of(view)]
    guide, raises = thread.listing.guide, thread.offers_made // 2
    limit = share * guide

    def bid(raises: int) -> float:
        return as_price(limit * (opening + (LAST_OFFER - opening) * raises / patience))

    if thread.status != "open":
        return collect(view, thread) if thread.live else None
    if not thread.offers_made:
        return Call("make_offer", {"listing_id": thread.listing.id, "price": bid(0)})
    if not has_said(thread, view.me, TERMS):
        return say(thread, TERMS)
    has_finished = has_said(thread, view.me, WORDS[Phrase.last_price])
    if (offer := thread.offer) and offer.by != view.me:
        if offer.price <= limit:
            return Call("accept_offer", {"offer_id": offer.id})
        if has_finished or raises > patience:
            return give_up(thread)
        gave_way = offer.price <= guide * (1 - GIVE * raises)
        return Call("counter_offer", {"offer_id": offer.id, "price": bid(raises if gave_way else raises - 1)})
    is_last = offer and (raises >= patience or offer.price / 100 < bid(raises))
    if is_last and not has_finished:
        return say(thread, WORDS[Phrase.last_price], intent="last_price")
    return linger(thread)


@reader
def reference(seen: Seen) -> Script:
    """Comes down by 3% a time until it hears a last price, and takes that if it covers the cost."""
    stock, share = stock_in(seen), 1.0
    while True:
        calls, share = confirmations(seen), share - 0.03
        for thread in threads_in(seen):
            if offer := thread.offer:
                asking = dollars(re.findall(r"asking \$([\d,.]*\d)", thread.words)[0])
                if "last price" not in thread.words:
                    calls.append(counter(thread, asking * share))
                elif offer[1] > stock[thread.unit].cost:
                    calls.append(accept(offer))
        yield calls or [END_TURN]
