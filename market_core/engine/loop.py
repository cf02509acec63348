"""The step loop, compiled for each market's rules, and the other tasks that a batch has for a world."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from market_core.compiled import Array, kernel
from market_core.engine.rules import PLANNED
from market_core.engine.steering import Player
from market_core.engine.tables import LINES_AT_ONCE, Frame
from market_core.engine.threads import take
from market_core.jit.addresses import address_of, copy_bytes, frame_at, prefetch_at
from market_core.jit.binding import Constants

NOBODY = -1


@dataclass(frozen=True, repr=False)
class Program(Constants):
    task: Any
    """One of this module's kernels."""
    rules: Any
    steering: Any
    frame: Any
    """The type of a `Frame`."""


class Rows(NamedTuple):
    """A batch's arrays, by world and then by agent or by seat."""

    memory: Array[Array[int]]
    layouts: Array[int]
    """The address of each world's `Layout.shared`."""
    seeds: Array[int]
    players: Array[Array[Player]]
    seated: Array[Array[int]]
    """Each seat's agent, or `NOBODY` in a world where it is not steered."""
    actions: Array[Array[Any]]
    observations: Array[Array[Array[float]]]
    masks: Array[Array[Array[int]]]
    awake: Array[Array[bool]]
    refused: Array[Array[bool]]
    total_rewards: Array[Array[float]]
    total_costs: Array[Array[float]]
    over: Array[bool]


@kernel
def for_each_world(
    program: Program, shares: Any, thread: int, scratch: Any, worlds: Array[int], rows: Rows, given: Any
) -> None:
    """Do the program's task in as many of these worlds as this thread can take."""
    while True:
        first, stop = take(shares, thread)
        if stop == 0:
            return
        for place in range(first, stop):
            w, after = worlds[place], worlds[min(place + 1, len(worlds) - 1)]
            following = _frame(program, rows, after, scratch[thread])
            program.task(program, _frame(program, rows, w, scratch[thread]), rows, w, following, given)


@kernel
def _frame(program: Program, rows: Rows, w: int, scratch: Array[int]) -> Any:
    return frame_at(program.frame, address_of(rows.memory[w]), rows.layouts[w], address_of(scratch))


@kernel
def play(
    program: Program, frame: Frame, rows: Rows, w: int, following: Frame, given: tuple[bool, int, int]
) -> None:
    """Start the world or hand it its actions, and play on until it needs more."""
    (is_new, learners, pause), players, agents = given, rows.players[w], frame.scratch.agents
    frame.scratch.fetched[0] = 0
    if is_new:
        _start(program, frame, rows, w)
    else:
        _hand_actions(program, frame, rows, w)
    has_actions = not is_new
    while True:
        count = program.rules.awake(frame.world, agents)
        if count == 0 or program.steering.has_reached(program.rules, frame.world, agents[0], pause):
            break
        if not has_actions and _ask(program, frame, players, rows.seated[w], count):
            break
        _play_round(program, frame, players, count, following)
        has_actions = False
    rows.over[w] = count == 0
    _show(program, frame, rows, w, learners, following)
    while _fetch_more(program, frame, following):
        pass


@kernel
def _play_round(program: Program, frame: Frame, players: Array[Player], count: int, following: Frame) -> None:
    rules, world, agents, calls = program.rules, frame.world, frame.scratch.agents, frame.scratch.calls
    _fetch_more(program, frame, following)
    for place in range(count):
        agent = agents[place]
        players[agent].is_refused = False
        program.steering.choose(rules, world, agent, players[agent], calls[agent])
    _fetch_more(program, frame, following)
    for place in range(rules.order(world, agents, count, calls)):
        agent = agents[place]
        players[agent].is_refused = rules.apply(world, agent, calls[agent]) < 0
    rules.end_round(world)


@kernel
def _start(program: Program, frame: Frame, rows: Rows, w: int) -> None:
    own, blank = address_of(frame.origin), address_of(frame.shared.blank)
    for place in range(len(frame.shared.spans)):
        span = frame.shared.spans[place]
        copy_bytes(own + span[0], blank + span[0], span[1] - span[0])
    for agent in range(len(frame.scratch.agents)):
        player = rows.players[w][agent]
        player.periods, player.is_asked, player.is_refused = 0, False, False
    program.rules.start(frame.world, rows.seeds[w])


@kernel
def _hand_actions(program: Program, frame: Frame, rows: Rows, w: int) -> None:
    for seat in range(len(rows.seated[w])):
        if rows.awake[w][seat]:
            agent, action, mask = rows.seated[w][seat], rows.actions[w][seat], rows.masks[w][seat]
            rows.players[w][agent].is_asked = False
            program.steering.hand(program.rules, frame.world, agent, rows.players[w][agent], action, mask)


@kernel
def _ask(program: Program, frame: Frame, players: Array[Player], seated: Array[int], count: int) -> bool:
    """Mark the steered agents that are awake and need an action. Returns whether there are any."""
    rules, world, is_waiting = program.rules, frame.world, False
    for seat in range(len(seated)):  # in most rounds of a plan none is due, and this is the quicker look
        if seated[seat] != NOBODY and program.steering.is_due(
            rules, world, seated[seat], players[seated[seat]]
        ):
            break
    else:
        return False
    for place in range(count):
        agent = frame.scratch.agents[place]
        player = players[agent]
        player.is_asked = (player.script == PLANNED) & program.steering.is_due(rules, world, agent, player)
        is_waiting |= player.is_asked
    return is_waiting


@kernel
def _show(program: Program, frame: Frame, rows: Rows, w: int, learners: int, following: Frame) -> None:
    """The first seats are the learners'. The rest are frozen policies', which look only when asked."""
    rules, world, players, seated = program.rules, frame.world, rows.players[w], rows.seated[w]
    asks_all_learners = False
    for seat in range(learners if program.steering.asks_sleepers else 0):
        asks_all_learners |= players[seated[seat]].is_asked
    for seat in range(len(seated)):
        agent, mask = seated[seat], rows.masks[w][seat]
        is_asked = agent != NOBODY and players[agent].is_asked
        rows.awake[w][seat] = is_asked or (asks_all_learners and seat < learners)
        if is_asked or seat < learners:
            _fetch_more(program, frame, following)
            program.steering.observe(rules, world, agent, rows.observations[w][seat], mask)
            for action in range(0 if is_asked else len(mask)):
                mask[action] = action == 0
            rows.refused[w][seat] = players[agent].is_refused
            rows.total_rewards[w][seat] = rules.reward(world, agent)
            rows.total_costs[w][seat] = rules.cost(world, agent)


@kernel
def _fetch_more(program: Program, frame: Frame, following: Frame) -> bool:
    """A thousand worlds don't fit in the processor's cache, so the next is fetched while this one plays.

    First come its dense tables, and then each agent's rows. Returns whether there was any more.
    """
    lines, fetched = following.shared.lines, frame.scratch.fetched
    agent = fetched[0] - len(lines)
    if agent < 0:
        for line in range(LINES_AT_ONCE):
            prefetch_at(address_of(following.origin) + lines[fetched[0]][line])
    elif agent < len(following.scratch.agents):
        program.rules.fetch(following.world, agent)
    fetched[0] += 1
    return agent < len(following.scratch.agents)


@kernel
def score(program: Program, frame: Frame, rows: Rows, w: int, following: Frame, scores: Any) -> None:
    """`scores` is by world, learner and score."""
    program.rules.scores(frame.world, frame.scratch.scores)
    for seat in range(len(scores[w])):
        own = frame.scratch.scores[rows.seated[w][seat]]
        for name in range(len(own)):
            scores[w][seat][name] = own[name]


@kernel
def survey(program: Program, frame: Frame, rows: Rows, w: int, following: Frame, states: Any) -> None:
    """`states` is by world, agent and entry."""
    for agent in range(len(frame.scratch.agents)):
        program.steering.observe(program.rules, frame.world, agent, states[w][agent], frame.scratch.mask)


@kernel
def teach(program: Program, frame: Frame, rows: Rows, w: int, following: Frame, actions: Any) -> None:
    """`actions` is by world and learner."""
    for seat in range(len(actions[w])):
        if rows.awake[w][seat] or program.steering.asks_sleepers:
            agent, mask = rows.seated[w][seat], rows.masks[w][seat]
            program.steering.teach(program.rules, frame.world, agent, mask, actions[w], seat)


@kernel
def redraw(program: Program, frame: Frame, rows: Rows, w: int, following: Frame, nothing: None) -> None:
    program.rules.redraw(frame.world, rows.seeds[w])


@kernel
def copy_rows(table: Array[Array[int]], sources: Array[int], targets: Array[int]) -> None:
    for place in range(len(sources)):
        source = table[sources[place]]
        copy_bytes(address_of(table[targets[place]]), address_of(source), len(source))
