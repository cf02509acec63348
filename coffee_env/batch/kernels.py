"""The step loop as a kernel: a day's calls, under the same rules and in the same order as in the envs."""

from typing import NamedTuple

from coffee_env.control.chores import next_move
from coffee_env.control.heuristic import STYLES, choose_plan
from coffee_env.control.paper_roaster import next_routine_move
from coffee_env.control.plan import ExecutorState, Plan, follow
from coffee_env.observe.summary import Summary, summarise
from coffee_env.rules.clock import FIRM_BITS, end_slot, start, turn_key
from coffee_env.rules.moves import WAIT, Move, apply, move_to
from coffee_env.rules.stock import objective
from coffee_env.state import DEAL_ROOM, FIRM, WORLD, Firm, Firms, World, bytes_before
from market_core.compiled import Array, dtype_of, kernel, overridable
from market_core.jit.intrinsics import prefetch, trailing_zeros
from market_core.sharing import Share, take_block, worlds_taken

SCRIPTS = (*STYLES, "passive", "paper_roaster")
PASSIVE, PAPER_ROASTER = range(len(STYLES), len(SCRIPTS))
STEERED = -1
FETCH_SLOTS = 6
"""A day has about ten, and the next world is fetched over the first of them."""


class Controller:
    """Who plays a firm."""

    script: int
    """One of `SCRIPTS`, or `STEERED` if its actions come from outside."""
    place: int
    """Its place among the seats that can be steered."""


class Scratch:
    """One thread's working space for one firm."""

    kind: int
    subject: int
    qty: int
    price: int
    terms: int
    party: int
    """These six are the move that it has chosen in this slot."""
    made: int
    """What that move came to: negative if it was refused."""
    summary: Summary
    plan: Plan


CONTROLLER, SCRATCH = dtype_of(Controller), dtype_of(Scratch)
_WORLD_SIZE = WORLD.itemsize
_READ_DAILY = bytes_before("quotes", FIRM)


class Arrays(NamedTuple):
    """A batch's arrays. The first axis is the world, and the second the firm or the steered seat."""

    worlds: Array[World]
    firms: Array[Firms]
    controllers: Array[Array[Controller]]
    executors: Array[Array[ExecutorState]]
    rewards: Array[Array[float]]
    finished: Array[Array[bool]]
    calls: Array[int]


class Workspace(NamedTuple):
    """One thread's."""

    scratch: Array[Scratch]
    queue: Array[int]
    """The turn keys of a slot's moves, lowest first."""


@kernel
def start_worlds(
    chosen: Array[bool], seeds: Array[int], batch: Arrays, summaries: Array[Array[Summary]]
) -> None:
    for w in range(len(chosen)):
        if chosen[w]:
            start(batch.worlds[w], batch.firms[w], seeds[w])
            _report(batch, w, summaries[w])


@kernel
def play_days(
    share: Share,
    chosen: Array[bool],
    plans: Array[Array[Plan]],
    batch: Arrays,
    work: Workspace,
    summaries: Array[Array[Summary]],
) -> None:
    while take_block(share):
        for w in worlds_taken(share):
            if chosen[w] and not batch.worlds[w].over:
                _play_day(batch, w, plans[w], work)
                _report(batch, w, summaries[w])


@kernel
def _play_day(batch: Arrays, w: int, plans: Array[Plan], work: Workspace) -> None:
    world, firms = batch.worlds[w], batch.firms[w]
    controllers, executors = batch.controllers[w], batch.executors[w]
    plan_scripts(world, firms, controllers, work.scratch, executors)
    for me in range(len(firms)):
        if controllers[me].script == STEERED:
            follow(world, firms, me, plans[controllers[me].place], executors[me])
    day = world.day
    while world.day == day:
        fetch_next_world(batch, w, world.slot, FETCH_SLOTS)
        batch.calls[w] += _play_slot(world, firms, executors, controllers, work)
        end_slot(world, firms)


@kernel
def fetch_next_world(batch: Arrays, w: int, part: int, parts: int) -> None:
    """Asking for all of it at once would hold up this world's own reads. The part after a firm's has its open
    deals, since only the firm says where they are."""
    following = min(w + 1, len(batch.worlds) - 1)
    firms = batch.firms[following]
    if part == 0:
        prefetch(batch.worlds[following], _WORLD_SIZE)
    if part < parts:
        for me in range(part, len(firms), parts):
            fetch_firm(firms[me], batch.executors[following][me])
    if 0 < part <= parts:
        for me in range(part - 1, len(firms), parts):
            prefetch(firms[me].deals[min(firms[me].first_open_deal, DEAL_ROOM - 1)], 640)


@overridable
def fetch_firm(firm: Firm, executor: ExecutorState) -> None:
    prefetch(firm, _READ_DAILY)
    prefetch(firm.listings[0], 128)
    prefetch(firm.offers[0], 64)
    prefetch(executor, 192)


@kernel
def _report(batch: Arrays, w: int, summaries: Array[Summary]) -> None:
    world, firms = batch.worlds[w], batch.firms[w]
    for me in range(len(firms)):
        if batch.controllers[w][me].script == STEERED:
            place = batch.controllers[w][me].place
            summarise(world, firms, me, summaries[place])
            batch.rewards[w][place] = objective(firms[me])
            batch.finished[w][place] = world.over or firms[me].bankrupt


@kernel
def plan_scripts(
    world: World,
    firms: Firms,
    controllers: Array[Controller],
    scratch: Array[Scratch],
    executors: Array[ExecutorState],
) -> None:
    """A stage at a time: each is a chain of divisions, and the processor can overlap two firms' chains."""
    for me in range(len(firms)):
        if STEERED < controllers[me].script < PASSIVE:
            summarise(world, firms, me, scratch[me].summary, True)
    for me in range(len(firms)):
        if STEERED < controllers[me].script < PASSIVE:
            choose_plan(world, firms[me].role, controllers[me].script, scratch[me].summary, scratch[me].plan)
    for me in range(len(firms)):
        if STEERED < controllers[me].script < PASSIVE:
            follow(world, firms, me, scratch[me].plan, executors[me])


@kernel
def _play_slot(
    world: World,
    firms: Firms,
    executors: Array[ExecutorState],
    controllers: Array[Controller],
    work: Workspace,
) -> int:
    """Returns the number of calls made."""
    calls = moves = 0
    to_ask = world.awake
    while to_ask:
        me = trailing_zeros(to_ask)
        to_ask &= to_ask - 1
        calls += 1
        move = choose_move(world, firms, me, controllers[me].script, executors[me])
        moves += queue_move(world, me, move, work, moves)
    apply_moves(world, firms, work, moves)
    return calls


@kernel
def queue_move(world: World, me: int, move: Move, work: Workspace, queued: int) -> bool:
    """Returns whether the move has to wait for its turn."""
    if move.kind == WAIT:  # it touches nothing that another firm reads, so its order is no matter
        world.awake &= ~(1 << me)
    if move.kind >= WAIT:  # a look-up changes nothing
        return False
    own, queue, key = work.scratch[me], work.queue, turn_key(world, me)
    own.kind, own.subject, own.qty, own.price, own.terms, own.party = move
    for place in range(queued):
        queue[place], key = min(queue[place], key), max(queue[place], key)
    queue[queued] = key
    return True


@kernel
def apply_moves(world: World, firms: Firms, work: Workspace, queued: int) -> None:
    for place in range(queued):
        me = work.queue[place] & FIRM_BITS
        own = work.scratch[me]
        own.made = apply(world, firms, me, own.kind, own.subject, own.qty, own.price, own.terms, own.party)


@overridable
def choose_move(world: World, firms: Firms, me: int, script: int, executor: ExecutorState) -> Move:
    if script == PASSIVE:
        return move_to(WAIT)
    if script == PAPER_ROASTER:
        return next_routine_move(world, firms, me, executor)
    return next_move(world, firms, me, executor)


@kernel
def summarise_all(batch: Arrays, summaries: Array[Array[Summary]]) -> None:
    for w in range(len(summaries)):
        for me in range(len(batch.firms[w])):
            summarise(batch.worlds[w], batch.firms[w], me, summaries[w][me])
