"""The step loop as a kernel: every firm's calls for a whole day, under the same rules and in the same order."""

from coffee_env.executor import next_move
from coffee_env.heuristic import choose_plan
from coffee_env.paper_roaster import next_routine_move
from coffee_env.plan import Desk, Plan, follow
from coffee_env.rules.clock import end_slot, start, turn_priority
from coffee_env.rules.moves import LOOK, WAIT, apply, move_to
from coffee_env.rules.stock import objective
from coffee_env.state import Firms, World
from coffee_env.summary import Summary, summarise
from market_core.compiled import Array, dtype_of, kernel

SCRIPTS = ("heuristic", "passive", "paper_roaster")
HEURISTIC, PASSIVE, PAPER_ROASTER = range(len(SCRIPTS))


class Queued:
    priority: float
    firm: int
    kind: int
    subject: int
    qty: int
    price: int
    terms: int


class Seat:
    """Who plays a firm, and room to work in."""

    script: int
    """One of `SCRIPTS`, or -1 if its plans come from outside."""
    calls: int
    summary: Summary
    plan: Plan
    queued: Queued
    """In the n-th seat, the slot's n-th move to apply."""


SEAT = dtype_of(Seat)


@kernel
def start_worlds(
    chosen: Array[bool],
    seeds: Array[int],
    worlds: Array[World],
    firms: Array[Firms],
    desks: Array[Array[Desk]],
    seats: Array[Array[Seat]],
    steered: Array[int],
    summaries: Array[Array[Summary]],
    rewards: Array[Array[float]],
    finished: Array[Array[bool]],
) -> None:
    for w in range(len(worlds)):
        if chosen[w]:
            start(worlds[w], firms[w], seeds[w])
            _report(worlds[w], firms[w], steered, summaries[w], rewards[w], finished[w])


@kernel
def play_days(
    first: int,
    stop: int,
    chosen: Array[bool],
    plans: Array[Array[Plan]],
    worlds: Array[World],
    firms: Array[Firms],
    desks: Array[Array[Desk]],
    seats: Array[Array[Seat]],
    steered: Array[int],
    summaries: Array[Array[Summary]],
    rewards: Array[Array[float]],
    finished: Array[Array[bool]],
) -> None:
    for w in range(first, stop):
        if chosen[w] and not worlds[w].over:
            for place in range(len(steered)):
                seats[w][steered[place]].plan = plans[w][place]
            _play_day(worlds[w], firms[w], desks[w], seats[w])
            _report(worlds[w], firms[w], steered, summaries[w], rewards[w], finished[w])


@kernel
def _report(
    world: World,
    firms: Firms,
    steered: Array[int],
    summaries: Array[Summary],
    rewards: Array[float],
    finished: Array[bool],
) -> None:
    for place in range(len(steered)):
        firm = firms[steered[place]]
        summarise(world, firms, steered[place], summaries[place])
        rewards[place] = objective(world, firm)
        finished[place] = world.over or firm.bankrupt


@kernel
def _play_day(world: World, firms: Firms, desks: Array[Desk], seats: Array[Seat]) -> None:
    for me in range(len(firms)):
        seat = seats[me]
        if seat.script == HEURISTIC:
            summarise(world, firms, me, seat.summary)
            choose_plan(world, firms[me].role, seat.summary, seat.plan)
        follow(world, firms, me, seat.plan, desks[me])
    day = world.day
    while world.day == day:
        for place in range(_choose_moves(world, firms, desks, seats)):
            move = seats[place].queued
            apply(world, firms, move.firm, move.kind, move.subject, move.qty, move.price, move.terms)
        end_slot(world, firms)


@kernel
def _choose_moves(world: World, firms: Firms, desks: Array[Desk], seats: Array[Seat]) -> int:
    """Queue the moves that change anything, in the order in which they apply, and return their number."""
    count = 0
    for me in range(len(firms)):
        if not firms[me].awake:
            continue
        seat = seats[me]
        seat.calls += 1
        if seat.script == PASSIVE:
            move = move_to(WAIT)
        elif seat.script == PAPER_ROASTER:
            move = next_routine_move(world, firms, me, desks[me])
        else:
            move = next_move(world, firms, me, desks[me])
        if move.kind < LOOK:
            priority, place = turn_priority(world, me), count
            while place and seats[place - 1].queued.priority > priority:
                seats[place].queued = seats[place - 1].queued
                place -= 1
            queued = seats[place].queued
            queued.priority, queued.firm = priority, me
            queued.kind, queued.subject, queued.qty, queued.price, queued.terms = move
            count += 1
    return count
