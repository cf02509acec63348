"""A world's tables, and the kernels through which the engine plays it."""

from typing import NamedTuple

import numpy as np

from market_core.compiled import Array, dtype_of, kernel, long_kernel
from market_core.engine import PLANNED, Rules
from market_core.jit.intrinsics import prefetch, prefetch_rows
from vending_env.control.actions import END, Move, take
from vending_env.control.executor_state import ExecutorState, new_executor_state
from vending_env.control.features import observe
from vending_env.control.plan import plan_names
from vending_env.control.scripts import HEURISTIC, PASSIVE, SCRIPTS, choose_plan
from vending_env.control.selection import SHOWN, Choices, choices_of, no_choices
from vending_env.control.teacher import teach
from vending_env.control.work import work
from vending_env.hidden import Chance, Demand, DemandScratch, Site
from vending_env.observe.summary import summarise
from vending_env.rules.day import close_day, count_calls, end_day, next_day, open_episode
from vending_env.rules.offers import deal
from vending_env.rules.operations import perform
from vending_env.rules.setup import Setup
from vending_env.scores import BOOK_SCORES, RIVAL_SCORES, fill_scores, growth
from vending_env.state import NONE, Product, Shop, Shops, shop_of

WORK = -1
"""In place of a discrete action: all the calls that the day's plan comes to."""

_PRODUCT_SIZE = dtype_of(Product).itemsize


class Diary(NamedTuple):
    """What a batch has played. With the seeds it gives the whole history, in far less room."""

    lengths: Array[int]  # [operator]
    actions: Array[Array[int]]  # [operator, place]
    plans: Array[Array[Array[float]]]  # [operator, day, entry]


class Scratch(NamedTuple):
    demand: DemandScratch
    executor: ExecutorState
    trial: Array[Move]
    """Just one, for masks."""


class World(NamedTuple):
    """The engine fetches the first tables ahead, so those are the ones that every step reads."""

    choices: Choices
    chance: Chance
    shops: Shops
    sites: Array[Site]
    diary: Diary
    shared: Demand
    scratch: Scratch


def blank_world(setup: Setup) -> World:
    config, operators = setup.config, setup.config.operators
    actions = np.zeros((operators, config.days * config.calls_per_day), np.int16)
    plans = np.zeros((operators, config.days, len(plan_names(config.machines, operators > 1))), np.float32)
    diary = Diary._make((np.zeros(operators, np.int64), actions, plans))
    scratch = Scratch._make(
        (setup.new_scratch(), new_executor_state(setup.empty_shop), np.zeros(1, dtype_of(Move)))
    )
    own = no_choices(operators, config.machines), setup.new_chance(), setup.new_shops()
    return World._make((*own, np.zeros(config.machines, dtype_of(Site)), diary, setup.demand, scratch))


@kernel
def _start(world: World, seed: int) -> None:
    for entry in range(len(world.chance.seeds)):
        world.chance.seeds[entry] = seed
    open_episode(world.shops, world.shared, world.chance)


@kernel
def _redraw(world: World, seed: int) -> None:
    for entry in range(world.shops.books[0][0].day + 1, len(world.chance.seeds)):
        world.chance.seeds[entry] = seed


@kernel
def _awake(world: World, agents: Array[int]) -> int:
    count = 0
    for me in range(len(world.shops.books)):
        books, agents[count] = world.shops.books[me][0], me
        count += books.day < books.terms.days and books.calls_left > 0
    return count


@kernel
def _apply(world: World, me: int, move: Move) -> int:
    shop, diary, action = shop_of(world.shops, me), world.diary, move.action
    if action == WORK:
        work(shop, diary.plans[me][shop.books[0].day], world.scratch.executor)
    elif action == END:
        _fetch_stock(shop)
    elif move.deals:
        deal(shop, move.dealing)
    else:
        perform(shop, move.items, move.count)
    if action in (WORK, END):
        end_day(shop.books[0])
    diary.actions[me][diary.lengths[me]] = action
    diary.lengths[me] += 1
    return 0


@kernel
def _end_round(world: World) -> None:
    if count_calls(world.shops.books):
        close_day(world.shops, world.shared, world.chance, world.sites, world.scratch.demand)
        next_day(world.shops, world.shared, world.chance)


@kernel
def _reward(world: World, me: int) -> float:
    return growth(world.shops.books[me][0])


@kernel
def _scores(world: World, scores: Array[Array[float]]) -> None:
    fill_scores(world.shops.books, world.sites, world.shared, scores)


@kernel
def _period(world: World, me: int) -> int:
    return int(world.shops.books[0][0].day)


@kernel
def _summarise(world: World, me: int, summary: Array[float]) -> None:
    summarise(shop_of(world.shops, me), summary)


@kernel
def _follow(world: World, me: int, plan: Array[float]) -> None:
    todays = world.diary.plans[me][world.shops.books[0][0].day]
    for entry in range(len(plan)):
        todays[entry] = plan[entry]


@kernel
def _next_call(world: World, me: int, script: int, move: Move) -> None:
    shop, move.action = shop_of(world.shops, me), END if script == PASSIVE else WORK
    if script != PLANNED:
        choose_plan(shop, script, world.diary.plans[me][shop.books[0].day])


@kernel
def _teach_plan(world: World, me: int, plan: Array[float]) -> None:
    choose_plan(shop_of(world.shops, me), HEURISTIC, plan)


@kernel
def _observe(world: World, me: int, features: Array[float], mask: Array[int]) -> None:
    observe(shop_of(world.shops, me), choices_of(world.choices, me), world.scratch.trial[0], features, mask)


@kernel
def _decode(world: World, me: int, action: int, move: Move) -> None:
    take(shop_of(world.shops, me), choices_of(world.choices, me), action, move)


@kernel
def _teach_action(world: World, me: int, mask: Array[int]) -> int:
    return teach(shop_of(world.shops, me), choices_of(world.choices, me), world.scratch.trial[0], mask)


@kernel
def _fetch(world: World, me: int) -> None:
    """A plan's step reads all the stock, and a discrete action's only a little."""
    shop, selection = shop_of(world.shops, me), choices_of(world.choices, me).selection[0]
    if selection.survey.day != NONE:
        for line in range(selection.first, selection.first + SHOWN):
            prefetch(shop.products[max(0, selection.lines[line])], _PRODUCT_SIZE)
        _fetch_shelf(shop, max(0, selection.machine))
    elif shop.books[0].calls_left:
        _fetch_stock(shop)


@long_kernel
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
    score_names=(*BOOK_SCORES, *RIVAL_SCORES),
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
