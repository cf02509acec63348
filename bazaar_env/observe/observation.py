"""A trader's view as an array: the summary, then tables. Money is in dollars, and an empty row is zeros."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bazaar_env.codes import COMPLETED, HELD, OPEN, UNKNOWN, Act, Kind
from bazaar_env.config import BazaarConfig
from bazaar_env.observe.summary import SUMMARY_NAMES, summarise
from bazaar_env.rules.facts import is_binding, other_side, side_of
from bazaar_env.state import CLOSED_SHOWN, SUMMARY_SIZE, Listing, Thread, Trader, World
from market_core import Floats, Rows
from market_core.compiled import Array, kernel

UNITS_SHOWN, THREADS_SHOWN, OFFERS_SHOWN = 24, 16, 8
UNITS, LISTINGS, CLOSED, FEED, THREADS, OFFERS, OWN_OFFERS, WANTS = range(8)
START, WIDTH, SIZE, FILLED = range(4)
"""What the layout says of each table."""
_HEAD = (*SUMMARY_NAMES, "tick", "calls_left", "cash", "refusals")
_LISTING = ("id", "seller", "category", "band", "price", "guide", "stars", "unit")
_THREAD = (
    *("id", "selling", "other", "listing", "unit", "status", "band", "price", "exchange", "due"),
    *("inspected", "seen", "received", "confirmed", "other_confirmed", "rated", "unread"),
)
_OFFER = ("id", "thread", "price")


class Observer:
    def __init__(self, config: BazaarConfig, categories: Sequence[str]) -> None:
        tables = {
            "units": (UNITS_SHOWN, ("id", "category", "reference", "quality", "cost")),
            "listings": (config.most_listings, _LISTING),
            "closed": (CLOSED_SHOWN, _LISTING),
            "feed": (config.feed_size, _LISTING),
            "threads": (THREADS_SHOWN, _THREAD),
            "offers": (OFFERS_SHOWN, _OFFER),
            "own_offers": (OFFERS_SHOWN, _OFFER),
            "wants": (config.wants, ("category", "keenness", "ceiling")),
        }
        names, layout = list(_HEAD), []
        for name, (size, columns) in tables.items():
            layout.append((len(names), len(columns), size, 0))
            names += [f"{name}.{row}.{column}" for row in range(size) for column in columns]
        self.names = (*names, *(f"prices.{category}" for category in categories))
        self.tables = {name: size for name, (size, _) in tables.items() if name != "wants"}
        self._layout = np.array(layout)

    def look(self, world: World, me: int) -> tuple[Floats, Any]:
        """The array, less its count of refusals, and the layout with the rows that are filled."""
        figures: Any = np.zeros(len(self.names), np.float32)
        layout: Any = self._layout.copy()
        _observe(world, me, figures, layout)
        return figures, layout

    def rows(self, world: World, me: int) -> Rows:
        figures, layout = self.look(world, me)
        return {
            name: figures[start : start + filled * width : width].astype(int).tolist()
            for name, (start, width, _, filled) in zip(self.tables, layout.tolist(), strict=False)
        }


@kernel
def _row(layout: Array[Array[int]], name: int) -> int:
    """Where a table's next row starts, or 0 if it is full."""
    place = layout[name]
    if place[FILLED] == place[SIZE]:
        return 0
    place[FILLED] += 1
    return place[START] + (place[FILLED] - 1) * place[WIDTH]


@kernel
def _observe(world: World, me: int, cells: Array[float], layout: Array[Array[int]]) -> None:
    clock, trader = world.clock[0], world.traders[me]
    summarise(world, me, cells)
    cells[SUMMARY_SIZE], cells[SUMMARY_SIZE + 2] = clock.tick, trader.wallet / 100
    cells[SUMMARY_SIZE + 1] = (clock.terms.calls_per_tick - clock.calls_made) * trader.is_awake
    unit = world.units[trader.units]
    while unit.id:
        at = _row(layout, UNITS) if unit.state == HELD else 0
        if at:
            cells[at], cells[at + 1], cells[at + 2] = unit.id, unit.goods.category, unit.goods.reference / 100
            cells[at + 3], cells[at + 4] = unit.quality, unit.cost / 100
        unit = world.units[unit.next]
    listing = world.listings[trader.listings]
    while listing.id:
        _listing(listing, me, cells, _row(layout, LISTINGS))
        listing = world.listings[listing.next]
    for place in range(CLOSED_SHOWN + trader.fed):
        is_fed = place >= CLOSED_SHOWN
        listing = world.listings[trader.feed[place - CLOSED_SHOWN] if is_fed else trader.closed[place]]
        if listing.id and listing.up == is_fed:
            _listing(listing, me, cells, _row(layout, FEED if is_fed else CLOSED))
    for urgency in range(3):  # deals, open threads, ended ones: a full table loses the least
        thread = world.threads[trader.threads]
        while thread.id:
            if urgency == (0 if is_binding(thread) else 1 if thread.status == OPEN else 2):
                _thread(world, trader, thread, cells, _row(layout, THREADS))
                at = _row(layout, OWN_OFFERS if thread.offered_by == me else OFFERS) if thread.offer else 0
                if at:
                    cells[at], cells[at + 1], cells[at + 2] = thread.offer, thread.id, thread.price / 100
            thread = world.threads[side_of(thread, me).next]
    for place in range(trader.wanted):
        at, want = _row(layout, WANTS), trader.wants[place]
        cells[at], cells[at + 1], cells[at + 2] = want.category, want.keenness, want.ceiling / 100
    prices = len(cells) - len(world.shelves)
    for category in range(len(world.shelves)):
        shelf = world.shelves[category]
        cells[prices + category] = round(shelf.total_price / max(1, shelf.count)) / 100


@kernel
def _listing(listing: Listing, me: int, cells: Array[float], at: int) -> None:
    if at:
        cells[at], cells[at + 1] = listing.id, listing.seller
        cells[at + 2], cells[at + 3] = listing.category, listing.band
        cells[at + 4], cells[at + 5], cells[at + 6] = listing.price / 100, listing.guide / 100, listing.stars
        cells[at + 7] = listing.unit * (listing.seller == me)


@kernel
def _thread(world: World, trader: Trader, thread: Thread, cells: Array[float], at: int) -> None:
    if not at:
        return
    listing, sells = world.listings[thread.listing], thread.seller == trader.number
    own, theirs = side_of(thread, trader.number), other_side(thread, trader.number)
    other = thread.buyer if sells else thread.seller
    cells[at], cells[at + 1], cells[at + 2], cells[at + 3] = thread.id, sells, other, listing.id
    cells[at + 4], cells[at + 5], cells[at + 6] = listing.unit * sells, thread.status, listing.band
    cells[at + 7] = (thread.price if thread.committed >= 0 else listing.price) / 100
    cells[at + 8] = thread.exchange * (thread.is_scheduled or thread.status == COMPLETED)
    cells[at + 9], cells[at + 10] = thread.due, thread.inspected
    cells[at + 11], cells[at + 12] = UNKNOWN if sells else thread.seen, UNKNOWN if sells else thread.received
    cells[at + 13], cells[at + 14], cells[at + 15] = own.confirmed, theirs.confirmed, own.rated
    number = world.clock[0].events - 1 if theirs.messages and theirs.wrote_at >= trader.woke_before else 0
    while (
        number
        and world.events[number].tick >= trader.woke_before
        and world.events[number].round >= own.read_in_round
    ):
        event, number = world.events[number], number - 1
        is_text = event.kind == Kind.call and Act.message <= event.tool < Act.make_offer
        cells[at + 16] += is_text and event.subject == thread.id and event.caller == other
