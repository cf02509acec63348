"""The kernels of a batch. `shops` is a `Shop` whose arrays each have a first axis for the world."""

from typing import Any

from market_core.compiled import Array, dtype_of, kernel
from market_core.jit.intrinsics import CACHE_LINE, prefetch, prefetch_item
from vending_env.control.executor_state import ExecutorState
from vending_env.control.work import work
from vending_env.observe.summary import summarise
from vending_env.rules.day import close_day, open_day
from vending_env.state import SHOCK_DAYS, Demand, DemandScratch, Machine, Product, ShockDraw, Shop, Slot

_MACHINE_SIZE, _PRODUCT_SIZE = dtype_of(Machine).itemsize, dtype_of(Product).itemsize
_DRAWS_SIZE = SHOCK_DAYS * dtype_of(ShockDraw).itemsize
_IN_A_LINE = CACHE_LINE // dtype_of(Slot).itemsize


@kernel
def start_worlds(
    chosen: Array[bool],
    seeds: Array[int],
    shops: Any,
    demand: Demand,
    summaries: Array[Array[float]],
    rewards: Array[float],
    finished: Array[bool],
) -> None:
    for world in range(len(chosen)):
        if chosen[world]:
            shop = shop_at(shops, world)
            open_day(shop, demand, seeds[world])
            rewards[world], finished[world] = _report(shop, summaries[world])


@kernel
def play_days(
    start: int,
    stop: int,
    chosen: Array[bool],
    seeds: Array[int],
    shops: Any,
    demand: Demand,
    plans: Array[Array[Array[float]]],
    executor: ExecutorState,
    scratch: DemandScratch,
    shock_draws: Array[Array[Array[ShockDraw]]],
    summaries: Array[Array[float]],
    rewards: Array[float],
    finished: Array[bool],
) -> None:
    """`plans` is [world, day, entry]."""
    for world in range(start, stop):
        if chosen[world]:
            shop = shop_at(shops, world)
            books = shop.books[0]
            _fetch(shop, shock_draws[world])
            work(shop, plans[world][books.day], executor, books.terms.calls_per_day)
            close_day(shop, demand, seeds[world], DemandScratch(*scratch[:-1], shock_draws[world]))
            rewards[world], finished[world] = _report(shop, summaries[world])


@kernel
def _fetch(shop: Shop, shock_draws: Array[Array[ShockDraw]]) -> None:
    """Ask at once for what every day reads, and not one wait for memory after another."""
    for at in range(len(shop.machines)):
        prefetch(shop.machines[at], _MACHINE_SIZE)
        prefetch(shock_draws[at][0], _DRAWS_SIZE)
    for place in range(shop.books[0].carried):
        prefetch(shop.products[shop.carried[place]], _PRODUCT_SIZE)
    for at in range(len(shop.machines)):
        for place in range(0, shop.machines[at].slots, _IN_A_LINE):
            prefetch_item(shop.slots[at], place)


@kernel
def _report(shop: Shop, summary: Array[float]) -> tuple[float, bool]:
    summarise(shop, summary)
    return standing(shop)


@kernel
def standing(shop: Shop) -> tuple[float, bool]:
    """The reward so far, and whether the episode is over."""
    books = shop.books[0]
    return (books.cash + books.stock_value - books.terms.opening_cash) / 100, books.day == books.terms.days


@kernel
def summarise_all(shops: Any, summaries: Array[Array[float]]) -> None:
    for world in range(len(summaries)):
        summarise(shop_at(shops, world), summaries[world])


@kernel
def shop_at(shops: Any, world: int) -> Shop:
    return Shop(
        shops.books[world],
        shops.machines[world],
        shops.slots[world],
        shops.lots[world],
        shops.prices[world],
        shops.products[world],
        shops.carried[world],
        shops.by_expiry[world],
        shops.by_arrival[world],
        shops.calendar[world],
    )
