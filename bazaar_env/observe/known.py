"""The tables with only what one seat may know. Its view is read from them, and its executor runs on them."""

from typing import Any

import numpy as np

from bazaar_env.codes import UNKNOWN
from bazaar_env.rules.facts import side_of, thread_on
from bazaar_env.state import World, table
from market_core.compiled import kernel
from market_core.jit.intrinsics import clear


def known_world(world: World, me: int) -> World:
    clock = table(world.clock)[0]
    rows = {"clock": 1, "shelves": len(world.shelves), "traders": me + 1}
    rows |= {name: clock[name] for name in ("units", "listings", "threads")}
    tables: list[Any] = [
        np.zeros(rows.get(name, 0), table(each).dtype)
        for name, each in zip(world._fields, world, strict=True)
    ]
    _copy_known(world, me, known := World(*tables))
    return known


@kernel
def _copy_known(world: World, me: int, known: World) -> None:
    clock, public = world.clock[0], known.clock[0]
    public.tick, public.calls_made, public.terms = clock.tick, clock.calls_made, clock.terms
    for category in range(len(world.shelves)):
        known.shelves[category] = world.shelves[category]
    trader = world.traders[me]
    known.traders[me] = trader
    clear(known.traders[me].books)
    known.traders[me].looked = 0
    unit = world.units[trader.units]
    while unit.id:
        known.units[unit.id] = unit
        clear(known.units[unit.id].spell)
        unit = world.units[unit.next]
    for place in range(trader.fed):
        _copy_listing(world, me, known, trader.feed[place])
    for place in range(len(trader.closed)):
        _copy_listing(world, me, known, trader.closed[place])
    listing = world.listings[trader.listings]
    while listing.id:
        _copy_listing(world, me, known, listing.id)
        listing = world.listings[listing.next]
    thread = world.threads[trader.threads]
    while thread.id:
        known.threads[thread.id] = thread
        shown = known.threads[thread.id]
        theirs = shown.buying if thread.seller == me else shown.selling
        theirs.next, theirs.read_at, theirs.read_in_round, theirs.has_news = 0, 0, 0, False
        if thread.seller == me:
            shown.seen = shown.received = UNKNOWN
        clear(shown.truth)
        _copy_listing(world, me, known, thread.listing)
        thread = world.threads[side_of(thread, me).next]


@kernel
def _copy_listing(world: World, me: int, known: World, number: int) -> None:
    known.listings[number] = world.listings[number]
    shown = known.listings[number]
    clear(shown.case)
    if shown.seller != me:
        own = thread_on(world, number, me)  # which it knows of, though it may have left its view
        shown.unit, shown.next, shown.last_thread = 0, 0, own
        known.threads[own].id, known.threads[own].buyer = own, me
