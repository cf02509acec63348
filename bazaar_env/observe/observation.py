"""A trader's view as an array: the summary, then tables. Money is in dollars, and an empty row is zeros."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, get_args

import numpy as np

from bazaar_env.config import BazaarConfig
from bazaar_env.observe.summary import SUMMARY_NAMES
from bazaar_env.observe.view import unread, view_of
from bazaar_env.rules.entities import ABSENT, Listing, Offer, Status, Thread, Unit, Want
from bazaar_env.rules.goods import BAND_NAMES
from bazaar_env.state import CLOSED_LISTINGS_SHOWN, Trader, World
from market_core import Floats, Rows

UNITS_SHOWN = 24
THREADS_SHOWN = 16
OFFERS_SHOWN = 8
UNKNOWN = ABSENT - 1

_STATUSES = get_args(Status)
_EXCHANGES = (None, "meetup", "shipment")
_LISTING = ("id", "seller", "category", "band", "price", "guide", "stars", "unit")
_THREAD = (
    *("id", "selling", "other", "listing", "unit", "status", "band", "price", "exchange", "due"),
    *("inspected", "seen", "received", "confirmed", "other_confirmed", "rated", "unread"),
)
_OFFER = ("id", "thread", "price")


class _Table(NamedTuple):
    size: int
    columns: Sequence[str]
    entries: Callable[[Trader], Iterable[Any]]
    row: Callable[[Trader, Any], Sequence[float]]


class Observer:
    def __init__(self, config: BazaarConfig, traders: Sequence[str], categories: Sequence[str]) -> None:
        self._traders = {name: number for number, name in enumerate(traders)}
        self._categories = {name: number for number, name in enumerate(categories)}
        unit_columns = ("id", "category", "reference", "quality", "cost")
        self._tables = {
            "units": _Table(UNITS_SHOWN, unit_columns, _units, self._unit),
            "listings": _Table(config.most_listings, _LISTING, _listings, self._listing),
            "closed": _Table(CLOSED_LISTINGS_SHOWN, _LISTING, _closed, self._listing),
            "feed": _Table(config.feed_size, _LISTING, _feed, self._listing),
            "threads": _Table(THREADS_SHOWN, _THREAD, _threads, self._thread),
            "offers": _Table(OFFERS_SHOWN, _OFFER, _offers_to, _offer),
            "own_offers": _Table(OFFERS_SHOWN, _OFFER, _offers_by, _offer),
        }
        self.tables: Mapping[str, int] = {name: table.size for name, table in self._tables.items()}
        self._with_wants = {
            **self._tables,
            "wants": _Table(config.wants, ("category", "keenness", "ceiling"), _wants, self._want),
        }
        self.names = (
            *SUMMARY_NAMES,
            *("tick", "calls_left", "cash", "refusals"),
            *(
                f"{name}.{row}.{column}"
                for name, table in self._with_wants.items()
                for row in range(table.size)
                for column in table.columns
            ),
            *(f"prices.{category}" for category in categories),
        )

    def rows(self, me: Trader) -> Rows:
        return {
            name: [entry.id for entry in islice(table.entries(me), table.size)]
            for name, table in self._tables.items()
        }

    def observe(self, world: World, me: Trader) -> Floats:
        view, array = view_of(world, me), np.zeros(len(self.names), np.float32)
        calls_left = world.config.calls_per_tick - world.calls_made if me.id in world.awake else 0
        head = [*view.summary, world.tick, calls_left, me.wallet / 100, len(view.refusals)]
        start = len(head)
        array[:start] = head
        for table in self._with_wants.values():
            cells = [cell for entry in islice(table.entries(me), table.size) for cell in table.row(me, entry)]
            array[start : start + len(cells)] = cells
            start += table.size * len(table.columns)
        for category, price in world.prices:
            array[start + self._categories[category]] = price / 100
        return array

    def _unit(self, me: Trader, unit: Unit) -> Sequence[float]:
        return unit.id, self._categories[unit.category], unit.reference / 100, unit.quality, unit.cost / 100

    def _want(self, me: Trader, want: Want) -> Sequence[float]:
        return self._categories[want.category], want.keenness, want.ceiling / 100

    def _listing(self, me: Trader, listing: Listing) -> Sequence[float]:
        return (
            listing.id,
            self._traders[listing.seller],
            self._categories[listing.category],
            BAND_NAMES.index(listing.band),
            listing.price / 100,
            listing.guide / 100,
            listing.stars or 0,
            listing.unit or 0,
        )

    def _thread(self, me: Trader, thread: Thread) -> Sequence[float]:
        other = thread.other(me.id)
        return (
            thread.id,
            thread.seller == me.id,
            self._traders[other],
            thread.listing.id,
            thread.unit or 0,
            _STATUSES.index(thread.status),
            BAND_NAMES.index(thread.listing.band),
            (thread.price or thread.listing.price) / 100,
            _EXCHANGES.index(thread.exchange),
            thread.due,
            thread.inspected,
            UNKNOWN if thread.seen is None else thread.seen,
            UNKNOWN if thread.received is None else thread.received,
            me.id in thread.confirmed,
            other in thread.confirmed,
            me.id in thread.rated,
            len(unread(me, thread)),
        )


def _offer(me: Trader, offer: Offer) -> Sequence[float]:
    return offer.id, offer.thread, offer.price / 100


def _units(me: Trader) -> Iterable[Unit]:
    return reversed(me.stock.values())


def _listings(me: Trader) -> Iterable[Listing]:
    return me.listings.values()


def _closed(me: Trader) -> Iterable[Listing]:
    return me.closed


def _feed(me: Trader) -> Iterable[Listing]:
    return me.feed.get()


def _wants(me: Trader) -> Iterable[Want]:
    return me.wants


def _threads(me: Trader) -> Iterable[Thread]:
    return by_urgency(me.threads.values())


def _offers_to(me: Trader) -> Iterable[Offer]:
    return (thread.offer for thread in me.threads.values() if thread.offer and thread.offer.by != me.id)


def _offers_by(me: Trader) -> Iterable[Offer]:
    return (thread.offer for thread in me.threads.values() if thread.offer and thread.offer.by == me.id)


def by_urgency(threads: Iterable[Thread]) -> list[Thread]:
    """Commitments, then open threads, then ended ones, so that a full table loses the least."""
    return sorted(threads, key=lambda thread: (thread.status != "committed", not thread.live))
