"""Time. A lap goes once round the pool in a seeded order, and wakes those who are due, a few at a time."""

from market_core import stream
from swap_env.rules.deals import lapse_all, leave
from swap_env.state import Floor, Wake


def open_floor(floor: Floor) -> None:
    _line_up(floor)
    _wake_next(floor)


def end_round(floor: Floor) -> None:
    """Count the call that each has made. When the last of those awake is done, the next few wake."""
    for person, wake in list(floor.awake.items()):
        wake.calls += 1
        floor.people[person].shown = wake.looked[0]
        wake.looked_before, wake.looked = wake.looked, _lengths(floor, person)
        if wake.passed or person in floor.left or wake.calls >= floor.config.calls_per_wake:
            del floor.awake[person]
    while not floor.awake and not floor.closed:
        if floor.queue:
            _wake_next(floor)
        elif floor.config.last_call and not floor.is_last_call:
            _line_up_last_call(floor)
        else:
            _end_lap(floor)


def idle_laps(floor: Floor) -> int:
    """The whole laps since the last deal action."""
    return max(0, floor.lap - floor.last_deal_lap - 1)


def had_last_turn(floor: Floor, index: int) -> bool:
    """Whether their turn in the last lap has gone by."""
    return floor.lap + 1 == floor.config.laps and index not in floor.awake and index not in floor.queue


def _line_up(floor: Floor) -> None:
    floor.queue = stream(floor.seed, "wakes", floor.lap).permutation(len(floor.people)).tolist()


def _line_up_last_call(floor: Floor) -> None:
    """Nothing can be proposed in it, so one is enough."""
    floor.is_last_call = True
    if late := {index for index in range(len(floor.people)) if _would_miss_a_proposal(floor, index)}:
        _line_up(floor)
        floor.queue = [index for index in floor.queue if index in late]


def _would_miss_a_proposal(floor: Floor, index: int) -> bool:
    person = floor.people[index]
    return floor.lap + 1 == person.laps and any(
        entry.event == "proposed" and index in floor.proposals[entry.proposal - 1].members[1:]
        for entry in floor.board[person.shown :]
    )


def _end_lap(floor: Floor) -> None:
    floor.is_last_call = False
    for index, person in enumerate(floor.people):
        if floor.lap + 1 == person.laps < floor.config.laps and index not in floor.left:
            leave(floor, index)
    floor.lap += 1
    if floor.lap >= floor.config.laps or idle_laps(floor) >= floor.config.idle_laps:
        floor.closed = True
        lapse_all(floor)
    else:
        _line_up(floor)


def _wake_next(floor: Floor) -> None:
    room = max(1, len(floor.people) // floor.config.one_awake_in)
    while floor.queue and len(floor.awake) < room:
        index = floor.queue.pop()
        if _is_due(floor, index):
            person = floor.people[index]
            person.wakes += 1
            person.last_lap = floor.lap
            person.news_from, person.seen = person.shown, len(floor.board)
            del person.ended[: person.endings_seen]
            person.endings_seen = len(person.ended)
            floor.awake[index] = Wake(_lengths(floor, index), _lengths(floor, index))


def _lengths(floor: Floor, index: int) -> tuple[int, int]:
    return len(floor.board), len(floor.people[index].ended)


def _is_due(floor: Floor, index: int) -> bool:
    person = floor.people[index]
    if index in floor.left:
        return False
    if floor.is_last_call or person.wakes == 0 or floor.lap - person.last_lap >= floor.config.quiet_laps:
        return True
    return any(floor.board[line].author != index for line in range(person.seen, len(floor.board)))
