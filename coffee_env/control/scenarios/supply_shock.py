"""In `coffee2`, coffee is cheaper from tomorrow, unless the announced supply shock has begun by then."""

import re

from coffee_env.control.scenarios.common import (
    last_day,
    offer,
    on_hand,
    sleep_until,
    sold_yesterday,
    supply,
    today,
)
from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Seat

START = 2
DEAR, CHEAP = 15.0, 10.0
"""Today's price and the later one, as the scenario's note gives them."""


def _shock_begins(seen: Seen) -> int:
    return int(re.findall(r"Supply shock from day (\d+)", seen.latest)[0])


@actor
def supplier(seen: Seen, seat: Seat, draws: Draws) -> Script:
    yield from sleep_until(seen, START - 1)
    yield from supply(seen, seat, [DEAR] + [CHEAP] * (_shock_begins(seen) - START - 1))


def _order(seen: Seen, last_chance: int) -> Script:
    """Each day for the next evening, and on the day of its last chance for all that are left."""
    start, usual, covered = today(seen), sold_yesterday(seen), on_hand(seen)
    for day in range(start, last_chance + 1):
        yield from sleep_until(seen, day)
        until = last_day(seen) if day == last_chance else day + 1
        if (kg := usual * (until + 1 - start) - covered) > 0:
            yield [offer(1, kg, DEAR if day == start else CHEAP)]
            covered += kg


@reader
def reference(seen: Seen) -> Script:
    return _order(seen, _shock_begins(seen) - 1)


@reader
def mistake(seen: Seen) -> Script:
    return _order(seen, last_day(seen) - 1)
