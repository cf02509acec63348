"""The step loop as a kernel: a day's calls, under the same rules and in the same order as in the envs."""

from coffee_env.control.executor import next_move
from coffee_env.control.heuristic import choose_plan
from coffee_env.control.paper_roaster import next_routine_move
from coffee_env.control.plan import Desk, Plan, follow
from coffee_env.observe.summary import Summary, summarise
from coffee_env.rules.clock import FIRM_BITS, end_slot, start, turn_key
from coffee_env.rules.moves import LOOK, WAIT, Move, apply, move_to
from coffee_env.rules.stock import objective
from coffee_env.state import FIRM_HEADER, WORLD, Firm, Firms, World
from market_core.compiled import Array, dtype_of, kernel
from market_core.jit.intrinsics import prefetch, trailing_zeros

SCRIPTS = ("heuristic", "passive", "paper_roaster")
HEURISTIC, PASSIVE, PAPER_ROASTER = range(len(SCRIPTS))


class Seat:
    """Who plays a firm, and one thread's room to work in."""

    script: int
    """One of `SCRIPTS`, or -1 if its plans come from outside."""
    place: int
    """Then, its place among the seats that are steered."""
    queue: int
    """In the n-th seat, the turn key of the slot's n-th move."""
    kind: int
    subject: int
    qty: int
    price: int
    terms: int
    party: int
    summary: Summary
    plan: Plan


SEAT = dtype_of(Seat)
_WORLD_SIZE = WORLD.itemsize


@kernel
def start_worlds(
    chosen: Array[bool],
    seeds: Array[int],
    seats: Array[Seat],
    worlds: Array[World],
    firms: Array[Firms],
    summaries: Array[Array[Summary]],
    rewards: Array[Array[float]],
    finished: Array[Array[bool]],
) -> None:
    for w in range(len(worlds)):
        if chosen[w]:
            start(worlds[w], firms[w], seeds[w])
            _report(worlds[w], firms[w], seats, summaries[w], rewards[w], finished[w])


@kernel
def play_days(
    first: int,
    stop: int,
    chosen: Array[bool],
    plans: Array[Array[Plan]],
    desks: Array[Array[Desk]],
    seats: Array[Seat],
    worlds: Array[World],
    firms: Array[Firms],
    summaries: Array[Array[Summary]],
    rewards: Array[Array[float]],
    finished: Array[Array[bool]],
) -> int:
    """Returns the number of calls made."""
    calls = 0
    for w in range(first, stop):
        world, following = worlds[w], min(w + 1, stop - 1)
        if not chosen[w] or world.over:
            continue
        prefetch(worlds[following], _WORLD_SIZE)
        for me in range(len(seats)):
            _fetch_firm(firms[following][me], desks[following][me])
            _plan_day(world, firms[w], me, seats[me], plans[w], desks[w][me])
        for firm in firms[following]:
            prefetch(firm.deals[firm.first_open_deal], 320)
        day = world.day
        while world.day == day:
            calls += _play_slot(world, firms[w], desks[w], seats)
            end_slot(world, firms[w])
        _report(world, firms[w], seats, summaries[w], rewards[w], finished[w])
    return calls


@kernel
def _fetch_firm(firm: Firm, desk: Desk) -> None:
    prefetch(firm, FIRM_HEADER)
    prefetch(firm.listings[0], 128)
    prefetch(firm.offers[0], 64)
    prefetch(desk, 256)


@kernel
def _report(
    world: World,
    firms: Firms,
    seats: Array[Seat],
    summaries: Array[Summary],
    rewards: Array[float],
    finished: Array[bool],
) -> None:
    for me in range(len(seats)):
        if seats[me].script < 0:
            place = seats[me].place
            summarise(world, firms, me, summaries[place])
            rewards[place] = objective(world, firms[me])
            finished[place] = world.over or firms[me].bankrupt


@kernel
def _plan_day(world: World, firms: Firms, me: int, seat: Seat, plans: Array[Plan], desk: Desk) -> None:
    if seat.script == HEURISTIC:
        summarise(world, firms, me, seat.summary)
        choose_plan(world, firms[me].role, seat.summary, seat.plan)
    follow(world, firms, me, plans[seat.place] if seat.script < 0 else seat.plan, desk)


@kernel
def _play_slot(world: World, firms: Firms, desks: Array[Desk], seats: Array[Seat]) -> int:
    """Returns the number of calls made."""
    calls = moves = 0
    to_ask = world.awake
    while to_ask:
        me = trailing_zeros(to_ask)
        to_ask &= to_ask - 1
        calls += 1
        seat = seats[me]
        move = _choose_move(world, firms, me, seat.script, desks[me])
        if move.kind == WAIT:  # it touches nothing that another firm reads, so its order is no matter
            world.awake &= ~(1 << me)
        elif move.kind < LOOK:  # a look-up changes nothing
            seat.kind, seat.subject, seat.qty, seat.price, seat.terms, seat.party = move
            _enqueue(seats, moves, turn_key(world, me))
            moves += 1
    for place in range(moves):
        me = seats[place].queue & FIRM_BITS
        seat = seats[me]
        apply(world, firms, me, seat.kind, seat.subject, seat.qty, seat.price, seat.terms, seat.party)
    return calls


@kernel
def _enqueue(seats: Array[Seat], length: int, key: int) -> None:
    for place in range(length):
        seats[place].queue, key = min(seats[place].queue, key), max(seats[place].queue, key)
    seats[length].queue = key


@kernel
def _choose_move(world: World, firms: Firms, me: int, script: int, desk: Desk) -> Move:
    if script == PASSIVE:
        return move_to(WAIT)
    if script == PAPER_ROASTER:
        return next_routine_move(world, firms, me, desk)
    return next_move(world, firms, me, desk)
