"""Time: the opening, who wakes and what they are shown, arrivals, and each trader's weekly supply."""

from collections.abc import Callable
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from bazaar_env.config import DAYS_A_WEEK, BazaarConfig
from bazaar_env.observe.summary import summary_of
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.common import fading_tick
from bazaar_env.rules.entities import Event
from bazaar_env.rules.goods import band_of, value
from bazaar_env.rules.handover import deliver
from bazaar_env.rules.selling import create_listing
from bazaar_env.rules.setup import new_traders, new_wants, supply, wake_chances, whole
from bazaar_env.rules.shelves import feed_from
from bazaar_env.state import Trader, World
from market_core import Json
from market_core.seeds import LARGEST_SEED, stream, uniforms
from market_core.streams import streams

DRAWS_AHEAD = 2048


def open_world(config: BazaarConfig, catalogue: Catalogue, seed: int) -> World:
    seed = _with_secret(config, seed)
    world = World(config, catalogue, seed, new_traders(config, seed), wake_chances(config, seed))
    openings = streams(seed, "opening", range(config.traders)), _weekly_draws(world, 0)
    for trader, draws, (for_supply, for_wants) in zip(world.traders.values(), *openings, strict=True):
        supply(world, trader, whole(draws, config.starting_units), for_supply)
        trader.wants = tuple(new_wants(world, for_wants))
        world.event = Event(0, 0, trader.id, "create_listing")
        listings = min(draws.poisson(config.starting_listings), config.most_listings)
        for unit in list(trader.stock.values())[:listings]:
            price = max(value(unit.reference, unit.quality), unit.cost)
            create_listing(
                world, trader, unit.title, unit.category, price, band_of(unit.quality), "", unit.id
            )
    _take_summaries(world)
    _wake(world)
    _wait_for_someone(world)
    return world


def redraw(world: World, seed: int) -> None:
    """Also what has been drawn ahead."""
    world.seed, world.draws_ahead = _with_secret(world.config, seed), []
    if world.day:
        _draw_week(world, world.day - (world.day - 1) % DAYS_A_WEEK)


def _with_secret(config: BazaarConfig, seed: int) -> int:
    secret = config.secret_seed
    return int(stream(seed, "secret", secret).integers(LARGEST_SEED)) if secret else seed


def end_turn(world: World, me: Trader) -> Json:
    del world.awake[me.id]
    return {}


def wait_for_news(world: World, me: Trader, ticks: int) -> Json:
    exchanges = (each.due for each in me.threads.values() if each.status != "cancelled")
    me.sleeps_until = min([world.tick + ticks, *(due for due in exchanges if due > world.tick)])
    return end_turn(world, me)


def end_round(world: World, day_closed: Callable[[], None]) -> None:
    world.calls_made += 1
    if world.calls_made == world.config.calls_per_tick:
        world.awake.clear()
    _wait_for_someone(world, day_closed)


def _wait_for_someone(world: World, day_closed: Callable[[], None] = lambda: None) -> None:
    while not world.awake and not world.over:
        if (world.tick + 1) % world.config.ticks_per_day == 0:
            day_closed()
        world.next_tick()
        _arrivals(world)
        if world.tick % world.config.ticks_per_day == 0:
            if not world.over:
                _begin_weeks(world)
            _take_summaries(world)
        if not world.over:
            _wake(world)


def _arrivals(world: World) -> None:
    """At the end, whatever is paid for and still on its way arrives."""
    for arrival in sorted(world.parcels) if world.over else [world.tick]:
        for thread_id, unit in world.parcels.pop(arrival, ()):
            deliver(world, thread_id, unit)
    for thread_id in world.fading.pop(world.tick, ()):
        thread = world.threads[thread_id]
        if thread.messages and (later := fading_tick(world, thread.messages[-1].event.tick)) > world.tick:
            world.fading[later].append(thread_id)
        else:
            world.hide_thread(thread)


def _take_summaries(world: World) -> None:
    for trader in world.traders.values():
        trader.summary = summary_of(world, trader)


def _begin_weeks(world: World) -> None:
    """Traders' weeks begin on different days, so that trade is even."""
    fewest, most = world.config.weekly_units
    if world.day % DAYS_A_WEEK == 1:
        _draw_week(world, world.day)
    for trader in list(world.traders.values())[world.day % DAYS_A_WEEK :: DAYS_A_WEEK]:
        for_supply, for_wants = world.weekly_draws[trader.number]
        supply(world, trader, min(most, fewest + len(trader.sales) - trader.sales_at_restock), for_supply)
        trader.sales_at_restock, trader.sleeps_until = len(trader.sales), 0
        pursued = {
            thread.listing.category
            for thread in trader.threads.values()
            if thread.buyer == trader.id and thread.status != "cancelled" and thread.received is None
        }
        standing = [want for want in trader.wants if want.category in pursued]
        trader.wants = (*standing, *new_wants(world, for_wants))[: world.config.wants]


def _draw_week(world: World, first_day: int) -> None:
    days = first_day + (np.arange(len(world.traders)) - first_day) % DAYS_A_WEEK
    world.weekly_draws = _weekly_draws(world, days)


def _weekly_draws(world: World, days: ArrayLike) -> list[tuple[np.random.Generator, np.random.Generator]]:
    """For each trader, those of its supply and of its wants on its own day."""
    keys = days, range(len(world.traders))
    return list(zip(streams(world.seed, "supply", *keys), streams(world.seed, "wants", *keys), strict=True))


def _draw_ahead(world: World) -> None:
    """A few thousand draws cost hardly more than one."""
    count = min(DRAWS_AHEAD // len(world.traders) + 1, world.config.ticks - world.tick)
    ticks = world.tick + np.arange(count)[::-1, None]
    wakes, lots = (uniforms(world.seed, each, ticks, range(len(world.traders))) for each in ("wake", "feed"))
    world.draws_ahead = list(zip((wakes < world.wake_chances).tolist(), lots.tolist(), strict=True))


def _wake(world: World) -> None:
    if not world.draws_ahead:
        _draw_ahead(world)
    wakes, lots = world.draws_ahead.pop()
    tick, display, size = world.tick, world.shelves.display(), world.config.feed_size
    world.prices, world.calls_made = display.prices, 0
    for trader, lot in compress(zip(world.traders.values(), lots, strict=True), wakes):
        # News from its last turn ends a sleep too, for a model chose that turn's calls before reading it.
        if trader.profile.banned or (tick < trader.sleeps_until and trader.news_tick < trader.woke):
            continue
        world.awake[trader.id] = None
        trader.woke_before, trader.woke, trader.sleeps_until = trader.woke, tick, 0
        world.audit.woke(trader.id, trader.threads, tick)
        trader.feed = feed_from(display, trader.id, trader.wants, trader.approached, lot, size)
