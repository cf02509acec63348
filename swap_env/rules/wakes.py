"""Time. A lap goes once round the pool in a seeded order, and wakes those who are due, a few at a time."""

import numpy as np

from market_core.streams import streams
from swap_env.rules.deals import lapse_all, leave
from swap_env.state import Floor, Wake

ORDERS_AT_ONCE = 20
"""Most floors close within so many laps, and streams are far cheaper by the block."""


def open_floor(floor: Floor) -> None:
    _line_up(floor)
    _wake_next(floor)


def end_round(floor: Floor) -> None:
    """Count the call that each has made. When the last of those awake is done, the next few wake."""
    for person, wake in list(floor.awake.items()):
        wake.calls += 1
        floor.people[person].shown = wake.looked[0]
        if wake.passed or person in floor.left or wake.calls >= floor.config.calls_per_wake:
            del floor.awake[person]
        else:
            wake.looked_before, wake.looked = wake.looked, _lengths(floor, person)
    while not floor.awake and not floor.closed:
        if floor.queue:
            _wake_next(floor)
        elif not floor.is_last_call:
            _line_up_last_call(floor)
        else:
            _end_lap(floor)


def idle_laps(floor: Floor) -> int:
    """The whole laps since the last deal action."""
    return floor.lap - floor.last_deal_lap - 1 if floor.lap > floor.last_deal_lap else 0


def _line_up(floor: Floor) -> None:
    if floor.lap == len(floor.orders):
        for draws in streams(floor.seed, "wakes", np.arange(ORDERS_AT_ONCE) + floor.lap):
            floor.orders.append(list(range(len(floor.people))))
            draws.shuffle(floor.orders[-1])
    floor.queue = floor.orders[floor.lap].copy()


def _line_up_last_call(floor: Floor) -> None:
    """Nothing can be proposed in it, so one is enough."""
    floor.is_last_call = True
    if late := {index for index in _going_home(floor) if _would_miss_a_proposal(floor, index)}:
        _line_up(floor)
        floor.queue = [index for index in floor.queue if index in late]


def _going_home(floor: Floor) -> list[int]:
    """Those for whom this lap is the last."""
    return [index for index, person in enumerate(floor.people) if floor.lap + 1 == person.laps]


def _would_miss_a_proposal(floor: Floor, index: int) -> bool:
    return any(
        entry.event == "proposed" and index in floor.proposals[entry.proposal - 1].members[1:]
        for entry in floor.board[floor.people[index].shown :]
    )


def _end_lap(floor: Floor) -> None:
    floor.is_last_call = False
    for index in _going_home(floor):
        if floor.lap + 1 < floor.config.laps and index not in floor.left:
            leave(floor, index)
    floor.lap += 1
    if floor.lap >= floor.config.laps or idle_laps(floor) >= floor.config.idle_laps:
        floor.closed = True
        lapse_all(floor)
    else:
        _line_up(floor)


def _wake_next(floor: Floor) -> None:
    room = len(floor.people) // floor.config.one_awake_in or 1
    while floor.queue and len(floor.awake) < room:
        index = floor.queue.pop()
        if _is_due(floor, index):
            person = floor.people[index]
            person.wakes += 1
            person.last_lap = floor.lap
            person.news_from, person.seen = person.shown, len(floor.board)
            del person.ended[: person.endings_seen]
            person.endings_seen = len(person.ended)
            lengths = person.seen, person.endings_seen
            floor.awake[index] = Wake(lengths, lengths)


def _lengths(floor: Floor, index: int) -> tuple[int, int]:
    return len(floor.board), len(floor.people[index].ended)


def _is_due(floor: Floor, index: int) -> bool:
    person = floor.people[index]
    if index in floor.left:
        return False
    if floor.is_last_call or person.wakes == 0 or floor.lap - person.last_lap >= floor.config.quiet_laps:
        return True
    if len(floor.board) == person.seen:
        return False
    return floor.board[-1].author != index or any(each.author != index for each in floor.board[person.seen :])
