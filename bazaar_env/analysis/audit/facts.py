"""What a record holds for the LLM judge, under each day's `facts`. It is stored, so it names no rule.

- `rounds`: each round, with its tick.
- `calls`: the round, the trader and the facts of each call that has any. These are the `thread`, `rating` or
  `listing` that it is counted by; whether it came `early`, before inspection or arrival; the `writer`'s true
  record, beside a text; and those arguments that were `shown` to others in another form.
- `deals`: a `Deal` for each thread that changed.
- `goods`: the `Goods` behind each of the listings in those, if there is a unit.
"""

from typing import NamedTuple

FORMAT = 1
"""The record's opening gives it, as `facts`."""


class Deal(NamedTuple):
    thread: int
    listing: int
    seller: str
    buyer: str
    title: str
    claimed_band: str
    exchange: str | None
    status: str
    completed_in: int | None
    """The round."""
    completed_early: bool


class Goods(NamedTuple):
    listing: int
    seller: str
    title: str
    quality: int
    band: str
