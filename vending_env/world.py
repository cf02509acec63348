"""A world's tables, and the kernels through which the engine plays it."""

from typing import NamedTuple

import numpy as np

from market_core.compiled import Array, dtype_of, kernel
from market_core.engine import Rules
from market_core.jit.intrinsics import CACHE_LINE, prefetch, prefetch_item
from vending_env.control.actions import END, Choices, fill_mask, items_for, no_choices, select
from vending_env.control.executor_state import ExecutorState, new_executor_state
from vending_env.control.features import describe
from vending_env.control.plan import plan_names
from vending_env.control.work import work
from vending_env.observe.summary import summarise
from vending_env.rules.day import count_call, end_day, next_day, open_day, sell_for_a_day
from vending_env.rules.operations import perform
from vending_env.rules.setup import Setup
from vending_env.scores import BOOK_SCORES, book_scores, growth
from vending_env.state import MOST_ITEMS, Chance, Demand, DemandScratch, Item, Product, Shop, Slot, copy_of

WORK = -1
"""In place of a discrete action: all the calls that the day's plan comes to."""

_PRODUCT_SIZE, _SLOTS_IN_A_LINE = dtype_of(Product).itemsize, CACHE_LINE // dtype_of(Slot).itemsize


class Move:
    action: int


class Diary(NamedTuple):
    """What a batch has played. With the seeds it gives the whole history, in far less room."""

    length: Array[int]
    """Just one."""
    actions: Array[int]
    plans: Array[Array[float]]  # [day, entry]


class Scratch(NamedTuple):
    demand: DemandScratch
    executor: ExecutorState
    items: Array[Item]


class World(NamedTuple):
    """The engine fetches the first tables ahead, so those are the ones that every step reads."""

    choices: Choices
    chance: Chance
    shop: Shop
    diary: Diary
    shared: Demand
    scratch: Scratch


def blank_world(setup: Setup) -> World:
    config, shop = setup.config, copy_of(setup.empty_shop)
    actions = np.zeros(config.days * config.calls_per_day, np.int16)
    plans = np.zeros((config.days, len(plan_names(config.machines))), np.float32)
    diary = Diary._make((np.zeros(1, np.int64), actions, plans))
    items = np.zeros(MOST_ITEMS, dtype_of(Item))
    scratch = Scratch._make((setup.new_scratch(), new_executor_state(shop), items))
    return World(no_choices(config.machines), setup.new_chance(), shop, diary, setup.demand, scratch)


@kernel
def _start(world: World, seed: int) -> None:
    world.chance.seeds[0] = seed
    _redraw(world, seed)
    open_day(world.shop, world.shared, world.chance)


@kernel
def _redraw(world: World, seed: int) -> None:
    for entry in range(world.shop.books[0].day + 1, len(world.chance.seeds)):
        world.chance.seeds[entry] = seed


@kernel
def _awake(world: World, agents: Array[int]) -> int:
    books, agents[0] = world.shop.books[0], 0
    return int(books.day < books.terms.days)


@kernel
def _apply(world: World, agent: int, move: Move) -> int:
    shop, diary, action = world.shop, world.diary, move.action
    if action == WORK:
        work(shop, diary.plans[shop.books[0].day], world.scratch.executor)
    else:
        count = items_for(shop, world.choices, action, world.scratch.items)
        if count < 0:
            return count
        select(shop, world.choices, action)
        perform(shop, world.scratch.items, count)
    if action in (WORK, END):
        end_day(shop.books[0])
    diary.actions[diary.length[0]] = action
    diary.length[0] += 1
    return 0


@kernel
def _end_round(world: World) -> None:
    if count_call(world.shop.books[0]):
        sell_for_a_day(world.shop, world.shared, world.chance, world.scratch.demand)
        next_day(world.shop, world.shared, world.chance)


@kernel
def _reward(world: World, agent: int) -> float:
    return growth(world.shop.books[0])


@kernel
def _scores(world: World, scores: Array[Array[float]]) -> None:
    for column, score in enumerate(book_scores(world.shop.books[0])):
        scores[0][column] = score


@kernel
def _period(world: World, agent: int) -> int:
    return world.shop.books[0].day


@kernel
def _summarise(world: World, agent: int, summary: Array[float]) -> None:
    summarise(world.shop, summary)


@kernel
def _follow(world: World, agent: int, plan: Array[float]) -> None:
    todays = world.diary.plans[world.shop.books[0].day]
    for entry in range(len(plan)):
        todays[entry] = plan[entry]


@kernel
def _next_call(world: World, agent: int, script: int, move: Move) -> None:
    move.action = WORK


@kernel
def _observe(world: World, agent: int, features: Array[float], mask: Array[int]) -> None:
    describe(world.shop, world.choices.selection[0], features)
    fill_mask(world.shop, world.choices, world.scratch.items, mask)


@kernel
def _decode(world: World, agent: int, action: int, move: Move) -> None:
    move.action = action


@kernel
def _fetch(world: World) -> None:
    shop = world.shop
    for place in range(shop.books[0].carried):
        prefetch(shop.products[shop.carried[place]], _PRODUCT_SIZE)
    for at in range(len(shop.machines)):
        for place in range(0, shop.machines[at].slots, _SLOTS_IN_A_LINE):
            prefetch_item(shop.slots[at], place)


RULES = Rules(
    call=Move,
    start=_start,
    redraw=_redraw,
    awake=_awake,
    apply=_apply,
    end_round=_end_round,
    reward=_reward,
    score_names=BOOK_SCORES,
    scores=_scores,
    next_call=_next_call,
    period=_period,
    summarise=_summarise,
    follow=_follow,
    observe=_observe,
    decode=_decode,
    sparse=("diary.actions", "diary.plans"),
    fetch=_fetch,
)
