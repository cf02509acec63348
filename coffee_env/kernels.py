"""The coffee market as the engine plays it: its tables, and which rule answers each of its questions."""

from typing import NamedTuple

from coffee_env.control.actions import move_for, show_choices
from coffee_env.control.chores import next_move
from coffee_env.control.heuristic import STYLES, choose_plan
from coffee_env.control.paper_roaster import next_routine_move
from coffee_env.control.plan import ExecutorState, Plan, follow
from coffee_env.control.teacher import action_for
from coffee_env.observe.features import Features
from coffee_env.observe.summary import summarise
from coffee_env.rules import clock, moves
from coffee_env.rules.audit import objective
from coffee_env.rules.moves import WAIT, Move, move_to
from coffee_env.scores import ACCOUNTS, fill_accounts
from coffee_env.state import FARMER, Firms, World
from market_core.compiled import Array, kernel, overridable
from market_core.engine import PLANNED, Rules
from market_core.jit.intrinsics import as_record, clear, prefetch_rows, trailing_zeros

SCRIPTS = (*STYLES, "passive", "paper_roaster")
PASSIVE, PAPER_ROASTER = range(len(STYLES), len(SCRIPTS))
HEURISTIC = SCRIPTS.index("heuristic")
USUAL_OPEN_DEALS = 14


class Scratch(NamedTuple):
    """One of each."""

    features: Array[Features]
    plan: Array[Plan]
    executor: Array[ExecutorState]


class Chain(NamedTuple):
    worlds: Array[World]
    """Just one."""
    firms: Firms
    executors: Array[ExecutorState]
    scratch: Scratch


class Call:
    """A `Move`, kept until its turn."""

    kind: int
    subject: int
    qty: int
    price: int
    terms: int
    party: int


@kernel
def start(chain: Chain, seed: int) -> None:
    for executor in chain.executors:
        for firm in range(len(chain.firms)):
            clear(executor.contacts[firm])
    clock.start(chain.worlds[0], chain.firms, seed)


@kernel
def redraw(chain: Chain, seed: int) -> None:
    clock.take_seed(chain.worlds[0], seed)


@kernel
def awake(chain: Chain, firms: Array[int]) -> int:
    count, bits = 0, chain.worlds[0].awake
    while bits:
        firms[count], count, bits = trailing_zeros(bits), count + 1, bits & (bits - 1)
    return count


@kernel
def order(chain: Chain, firms: Array[int], count: int, calls: Array[Call]) -> int:
    """By `turn_key`. A look-up changes nothing, and no other firm reads that one has gone to sleep."""
    world, moving = chain.worlds[0], 0
    for place in range(count):
        me = firms[place]
        world.awake &= ~((calls[me].kind == WAIT) << me)
        firms[moving], moving = me, moving + (calls[me].kind < WAIT)
    if moving > 1:
        for place in range(moving):
            key = clock.turn_key(world, firms[place])
            for earlier in range(place):
                firms[earlier], key = min(firms[earlier], key), max(firms[earlier], key)
            firms[place] = key
        for place in range(moving):
            firms[place] &= clock.FIRM_BITS
    return moving


@kernel
def apply(chain: Chain, me: int, call: Call) -> int:
    world, firms = chain.worlds[0], chain.firms
    return moves.apply(
        world, firms, me, call.kind, call.subject, call.qty, call.price, call.terms, call.party
    )


@kernel
def end_round(chain: Chain) -> None:
    clock.end_slot(chain.worlds[0], chain.firms)


@kernel
def reward(chain: Chain, me: int) -> float:
    return objective(chain.worlds[0], chain.firms, me)


@kernel
def scores(chain: Chain, table: Array[Array[float]]) -> None:
    for me in range(len(chain.firms)):
        fill_accounts(chain.worlds[0], chain.firms, me, table[me])


@kernel
def next_call(chain: Chain, me: int, script: int, call: Call) -> None:
    world, firms, executor = chain.worlds[0], chain.firms, chain.executors[me]
    if world.slot == 0 and PLANNED < script < PASSIVE:
        _choose_plan(chain, me, script, chain.scratch.plan[0])
        follow(world, firms, me, chain.scratch.plan[0], executor)
    _keep(scripted_move(world, firms, me, script, executor), call)


@kernel
def _choose_plan(chain: Chain, me: int, style: int, plan: Plan) -> None:
    world, firms, summary = chain.worlds[0], chain.firms, chain.scratch.features[0].summary
    summarise(world, firms, me, summary, True)
    choose_plan(world, firms[me].role, style, summary, plan)


@kernel
def teach_plan(chain: Chain, me: int, plan: Array[float]) -> None:
    _choose_plan(chain, me, HEURISTIC, as_record(plan, chain.scratch.plan[0]))


@kernel
def teach_action(chain: Chain, me: int, mask: Array[int]) -> int:
    world, plan, executor = chain.worlds[0], chain.scratch.plan[0], chain.scratch.executor[0]
    _choose_plan(chain, me, HEURISTIC, plan)
    follow(world, chain.firms, me, plan, executor)
    return action_for(world, chain.firms, me, executor, mask)


@overridable
def scripted_move(world: World, firms: Firms, me: int, script: int, executor: ExecutorState) -> Move:
    if script == PASSIVE:
        return move_to(WAIT)
    if script == PAPER_ROASTER:
        return next_routine_move(world, firms, me, executor)
    return next_move(world, firms, me, executor)


@kernel
def _keep(move: Move, call: Call) -> None:
    call.kind, call.subject, call.qty, call.price, call.terms, call.party = move


@kernel
def period(chain: Chain, me: int) -> int:
    return chain.worlds[0].day


@kernel
def summarise_firm(chain: Chain, me: int, summary: Array[float]) -> None:
    summarise(chain.worlds[0], chain.firms, me, as_record(summary, chain.scratch.features[0].summary))


@kernel
def follow_plan(chain: Chain, me: int, plan: Array[float]) -> None:
    follow(chain.worlds[0], chain.firms, me, as_record(plan, chain.scratch.plan[0]), chain.executors[me])


@kernel
def observe(chain: Chain, me: int, features: Array[float], mask: Array[int]) -> None:
    show_choices(chain.worlds[0], chain.firms, me, as_record(features, chain.scratch.features[0]), mask)


@kernel
def decode(chain: Chain, me: int, action: int, call: Call) -> None:
    _keep(move_for(chain.worlds[0], chain.firms, me, action), call)


@kernel
def fetch_rows_in_use(chain: Chain, me: int) -> None:
    firm, deal = chain.firms[me], chain.firms[me].first_open_deal
    prefetch_rows(firm.listings, 0, firm.listing_count + 1)
    if firm.role != FARMER:
        prefetch_rows(firm.offers, 0, firm.offer_count + 1)
        prefetch_rows(firm.deals, deal, deal + USUAL_OPEN_DEALS)
    prefetch_rows(chain.executors[me].contacts, 0, len(chain.firms))


RULES = Rules(
    call=Call,
    start=start,
    redraw=redraw,
    awake=awake,
    order=order,
    apply=apply,
    end_round=end_round,
    reward=reward,
    score_names=ACCOUNTS,
    scores=scores,
    scripts=SCRIPTS,
    next_call=next_call,
    period=period,
    summarise=summarise_firm,
    follow=follow_plan,
    teach_plan=teach_plan,
    observe=observe,
    decode=decode,
    teach_action=teach_action,
    sparse=("firms.listings", "firms.offers", "firms.deals", "firms.spacing", "executors.contacts"),
    fetch=fetch_rows_in_use,
)
