"""Time. A lap goes once round the pool in a seeded order, and wakes those who are due, a few at a time."""

from market_core.compiled import Array, kernel
from market_core.draws import uniform
from swap_env.rules.deals import end_all_of, leave
from swap_env.state import LAPSED, WAKES, Clock, Floor


@kernel
def open_floor(floor: Floor, seed: int) -> None:
    floor.clock[0].seed, floor.clock[0].last_deal_lap = seed, -1
    _line_up(floor)
    _wake_next(floor)


@kernel
def awake(floor: Floor, agents: Array[int]) -> int:
    count = 0
    for turn in range(floor.clock[0].first_turn, floor.clock[0].turns):
        if floor.people[floor.queue[turn].person].is_awake:
            agents[count] = floor.queue[turn].person
            count += 1
    return count


@kernel
def end_round(floor: Floor) -> None:
    """Count the call that each has made. When the last of those awake is done, the next few wake."""
    clock, goes_on = floor.clock[0], False
    for turn in range(clock.first_turn, clock.turns):
        person = floor.people[floor.queue[turn].person]
        if person.is_awake:
            person.calls += 1
            person.looked_at = clock.round_began
            is_done = person.passed or person.has_left or person.calls >= clock.terms.calls_per_wake
            person.is_awake = not is_done
            goes_on |= person.is_awake
    while not (goes_on or clock.closed):
        if clock.turns < len(floor.people):
            goes_on = _wake_next(floor)
        elif not clock.is_last_call and _needs_last_call(floor):
            clock.is_last_call = True  # nothing can be proposed in it, so one is enough
            _line_up(floor)
        else:
            _end_lap(floor)
    clock.round_began = clock.entries


@kernel
def idle_share(clock: Clock) -> float:
    """How far the floor is on its way to closing early, by the whole laps since the last deal action."""
    return max(0, clock.lap - clock.last_deal_lap - 1) / clock.terms.idle_laps


@kernel
def _line_up(floor: Floor) -> None:
    floor.clock[0].first_turn = floor.clock[0].turns = 0
    for person in range(len(floor.people)):
        floor.queue[person].person = person
    redraw(floor, floor.clock[0].seed)


@kernel
def redraw(floor: Floor, seed: int) -> None:
    """The rest of this lap's turns, and all later chance, come from this seed."""
    queue, lap = floor.queue, floor.clock[0].lap
    floor.clock[0].seed = seed
    for turn in range(len(queue)):
        queue[turn].pick = turn + int(uniform(seed, WAKES, lap, turn) * (len(queue) - turn))


@kernel
def _wake_next(floor: Floor) -> bool:
    clock, queue, woken = floor.clock[0], floor.queue, 0
    clock.first_turn = clock.turns
    while clock.turns < len(queue) and woken < clock.terms.most_awake:
        turn = queue[clock.turns]
        turn.person, queue[turn.pick].person = queue[turn.pick].person, turn.person
        clock.turns += 1
        if _is_due(floor, turn.person):
            person = floor.people[turn.person]
            person.is_awake, person.posted, person.dealt, person.passed = True, False, False, False
            person.calls, person.wakes, person.last_lap = 0, person.wakes + 1, clock.lap
            person.woke_before_at, person.woke_at = person.woke_at, clock.entries
            person.news_from = person.looked_at
            woken += 1
    return woken > 0


@kernel
def _is_due(floor: Floor, index: int) -> bool:
    clock, person = floor.clock[0], floor.people[index]
    if clock.is_last_call:
        return _would_miss_a_proposal(floor, index)
    if person.has_left:
        return False
    if person.wakes == 0 or clock.lap - person.last_lap >= clock.terms.quiet_laps:
        return True
    entry = person.woke_at
    while entry < clock.entries and floor.board[entry].author == index:
        entry += 1
    return entry < clock.entries


@kernel
def _needs_last_call(floor: Floor) -> bool:
    needed = False
    for person in range(len(floor.people)):
        needed |= _would_miss_a_proposal(floor, person)
    return needed


@kernel
def _would_miss_a_proposal(floor: Floor, index: int) -> bool:
    person = floor.people[index]
    return (
        person.laps == floor.clock[0].lap + 1 and person.invited_at > person.looked_at and not person.has_left
    )


@kernel
def _end_lap(floor: Floor) -> None:
    clock = floor.clock[0]
    for index in range(len(floor.people)):
        if floor.people[index].laps == clock.lap + 1 < clock.terms.laps and not floor.people[index].has_left:
            leave(floor, index)
    clock.lap, clock.is_last_call = clock.lap + 1, False
    clock.closed = clock.lap >= clock.terms.laps or idle_share(clock) >= 1
    _line_up(floor)
    if clock.closed:
        for index in range(len(floor.people)):
            end_all_of(floor, index, LAPSED)
