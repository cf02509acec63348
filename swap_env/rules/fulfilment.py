"""After the floor, each book goes straight from the person who brought it to the one who holds it."""

from typing import Literal, NamedTuple

import numpy as np

from swap_env.analysis.allocations import cycles_of
from swap_env.rules.pool.people import hidden_stream
from swap_env.state import Floor


class Delivery(NamedTuple):
    outcome: Literal["kept", "delivered", "failed", "unwound"]
    book: int | None
    """What the person goes home with."""


def deliveries(floor: Floor) -> list[Delivery]:
    """Each person's, if the floor closed now. The draw is the book's, whoever it is promised to."""
    config = floor.config
    lost = np.zeros(config.people, bool)
    if config.failure_chance:
        lost = hidden_stream(config, floor.seed, "hand-overs").random(config.people) < config.failure_chance
    found: dict[int, Delivery] = {}
    for ring in cycles_of(floor.holding):
        unwound = config.remedy == "unwind" and lost[ring].any()
        for person in ring:
            book = floor.holding[person]
            if book == person:
                found[person] = Delivery("kept", book)
            elif lost[book]:
                found[person] = Delivery("failed", person if unwound else None)
            else:
                found[person] = Delivery("unwound", person) if unwound else Delivery("delivered", book)
    return [found[person] for person in range(config.people)]
