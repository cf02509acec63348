"""Empty tables, and room in them."""

from typing import Any

import numpy as np

from bazaar_env.config import BazaarConfig
from bazaar_env.rules.calls import EVENTS_OF_A_CALL, EVENTS_OF_A_THREAD
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.goods import DAYS_A_WEEK
from bazaar_env.state import Clock, Event, Listing, Shelf, Thread, Trader, Unit, World, table
from market_core.compiled import dtype_of

DEALS_A_TICK, EVENTS_A_TICK = 0.5, 4
"""A batch has room for this many listings, threads and events of each trader. Scripts use about a tenth."""


def blank_world(config: BazaarConfig, catalogue: Catalogue, ticks: int) -> World:
    """With room for so many ticks of a batch's play."""
    traders, goods = config.traders, catalogue.goods
    supplied = traders * (
        config.starting_units[1] + (config.days // DAYS_A_WEEK + 1) * config.weekly_units[1]
    )
    threads = 1 + round(traders * DEALS_A_TICK * ticks) + traders * config.most_threads
    listings = 1 + round(traders * DEALS_A_TICK * ticks) + traders * config.most_listings
    events = traders * (EVENTS_A_TICK * ticks + EVENTS_OF_A_CALL) + listings
    rows = {Shelf: len(catalogue.categories), Trader: traders, Unit: supplied + threads}
    rows |= {Listing: listings, Thread: threads, Event: events}
    clock = np.zeros(1, dtype_of(Clock))
    for name in clock["terms"].dtype.names or ():
        clock["terms"][name] = round(100 * config.wallet) if name == "wallet" else getattr(config, name)
    clock["secret_seed"] = config.secret_seed
    tables: list[Any] = [np.zeros(count, dtype_of(kind)) for kind, count in rows.items()]
    queue, display = np.zeros(traders, np.int64), np.zeros(traders * config.most_listings, np.int64)
    return World._make((clock, queue, *tables, goods, display))


def with_room(world: World) -> World:
    """For whatever the next round may bring, so that on the ordinary loop no table is ever full."""
    clock, traders = table(world.clock)[0], len(world.traders)
    calls, going = int(clock["awake"]), int(clock["going"])
    events = traders + calls * EVENTS_OF_A_CALL + 2 * EVENTS_OF_A_THREAD * (going + calls)
    needed = {"listings": calls, "threads": calls, "events": 2 * events}
    for name, more in needed.items():
        if (rows := int(clock[name]) + more) >= len(getattr(world, name)):
            world = _grown(world, name, 2 * rows)
            if name == "threads":  # each may bring its buyer a unit
                world = _grown(world, "units", len(world.units) + 2 * rows)
    return world


def _grown(world: World, name: str, rows: int) -> World:
    old = getattr(world, name)
    new: Any = np.zeros(rows, old.dtype)
    new[: len(old)] = old
    return world._replace(**{name: new})
