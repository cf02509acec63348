"""A world's tables, and the kernels through which the engine plays it."""

from typing import Annotated, NamedTuple

import numpy as np

from market_core.compiled import Array, dtype_of, kernel
from market_core.engine import PLANNED, Rules
from market_core.jit.intrinsics import prefetch, prefetch_rows
from vending_env.control.actions import END, take
from vending_env.control.executor_state import ExecutorState, new_executor_state
from vending_env.control.features import observe
from vending_env.control.plan import plan_names
from vending_env.control.scripts import HEURISTIC, PASSIVE, SCRIPTS, choose_plan
from vending_env.control.selection import Choices, no_choices
from vending_env.control.teacher import teach
from vending_env.control.work import work
from vending_env.observe.summary import summarise
from vending_env.rules.day import count_call, end_day, next_day, open_day, sell_for_a_day
from vending_env.rules.operations import perform
from vending_env.rules.setup import Setup
from vending_env.scores import BOOK_SCORES, book_scores, growth
from vending_env.state import (
    MOST_ITEMS,
    NONE,
    Chance,
    Demand,
    DemandScratch,
    Item,
    Product,
    Shop,
    copy_of,
)

WORK = -1
"""In place of a discrete action: all the calls that the day's plan comes to."""

_PRODUCT_SIZE = dtype_of(Product).itemsize


class Move:
    action: int
    count: int
    items: Annotated[Array[Item], MOST_ITEMS]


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
    """Just one: a mask needs no more of a call."""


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
    items = np.zeros(1, dtype_of(Item))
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
        perform(shop, move.items, move.count)
    if action == END:
        _fetch_stock(shop)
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
    move.action, move.count = END if script == PASSIVE else WORK, 0
    if script != PLANNED:
        choose_plan(world.shop, script, world.diary.plans[world.shop.books[0].day])


@kernel
def _teach_plan(world: World, agent: int, plan: Array[float]) -> None:
    choose_plan(world.shop, HEURISTIC, plan)


@kernel
def _observe(world: World, agent: int, features: Array[float], mask: Array[int]) -> None:
    observe(world.shop, world.choices, world.scratch.items, features, mask)


@kernel
def _decode(world: World, agent: int, action: int, move: Move) -> None:
    move.action, move.count = action, take(world.shop, world.choices, action, move.items[:MOST_ITEMS])[0]


@kernel
def _teach_action(world: World, agent: int, mask: Array[int]) -> int:
    return teach(world.shop, world.choices, mask)


@kernel
def _fetch(world: World, agent: int) -> None:
    """A plan's step reads all the stock, and a discrete action's only a little."""
    shop, selection = world.shop, world.choices.selection[0]
    if selection.survey.day == NONE:
        _fetch_stock(shop)
    else:
        for line in range(selection.width):
            prefetch(shop.products[max(0, selection.lines[line])], _PRODUCT_SIZE)
        _fetch_shelf(shop, max(0, selection.machine))


@kernel
def _fetch_stock(shop: Shop) -> None:
    for place in range(shop.books[0].stocked):
        prefetch(shop.products[shop.stocked[place]], _PRODUCT_SIZE)
    for at in range(len(shop.machines)):
        _fetch_shelf(shop, at)


@kernel
def _fetch_shelf(shop: Shop, at: int) -> None:
    prefetch_rows(shop.slots[at], 0, shop.machines[at].slots)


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
    scripts=SCRIPTS,
    next_call=_next_call,
    period=_period,
    summarise=_summarise,
    follow=_follow,
    teach_plan=_teach_plan,
    observe=_observe,
    decode=_decode,
    teach_action=_teach_action,
    sparse=("diary.actions", "diary.plans"),
    fetch=_fetch,
)
