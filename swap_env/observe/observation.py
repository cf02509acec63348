"""What a seat may know, as an array: the summary, a row for each book, and its open swaps and cycles."""

import numpy as np

from market_core import Floats, Rows
from market_core.compiled import Array, kernel
from swap_env.observe.summary import SUMMARY_NAMES, SUMMARY_SIZE, gain, holder_wants_mine, summarise
from swap_env.rules.pool.ranks import score_of
from swap_env.rules.proposals import next_open
from swap_env.state import Floor

TABLE_ROWS = 8
TABLES = {"swaps": TABLE_ROWS, "cycles": TABLE_ROWS}
WAKE_NAMES = ("person", "book", "lap", "may_post", "may_deal")
BOOK_COLUMNS = ("score", "allowed", "holder", "demand", "holder_wants_mine")
PROPOSAL_COLUMNS = ("id", "proposer", "members", "accepted", "agreed", "book", "gain")
_FIRST_BOOK, _ROW = SUMMARY_SIZE + len(WAKE_NAMES), len(PROPOSAL_COLUMNS)


def observation_names(people: int) -> tuple[str, ...]:
    books = (f"book_{number}.{column}" for column in BOOK_COLUMNS for number in range(1, people + 1))
    proposals = (
        f"{table}[{row}].{column}"
        for table in TABLES
        for row in range(TABLE_ROWS)
        for column in PROPOSAL_COLUMNS
    )
    return (*SUMMARY_NAMES, *WAKE_NAMES, *books, *proposals)


def rows_in(observation: Floats) -> Rows:
    ids = observation[-len(TABLES) * TABLE_ROWS * _ROW :: _ROW].astype(np.int64).reshape(-1, TABLE_ROWS)
    return {table: list(filter(None, own)) for table, own in zip(TABLES, ids.tolist(), strict=True)}


@kernel
def observe(floor: Floor, me: int, figures: Array[float]) -> None:
    """`figures` starts at 0."""
    person, size = floor.people[me], len(floor.people)
    summarise(floor, me, figures)
    at = SUMMARY_SIZE
    figures[at], figures[at + 1], figures[at + 2] = me + 1, person.book + 1, floor.clock[0].lap
    figures[at + 3] = person.is_awake and not person.posted
    figures[at + 4] = person.is_awake and not person.dealt
    for book in range(size):
        at = _FIRST_BOOK + book
        figures[at] = score_of(floor.estimate[me], book)
        figures[at + size] = not floor.lists[me][book].forbidden
        figures[at + 2 * size] = floor.books[book].holder + 1
        figures[at + 3 * size] = floor.books[book].demand
        figures[at + 4 * size] = holder_wants_mine(floor, me, book)
    for cycles in range(2):
        leg = 0
        for row in range(TABLE_ROWS):
            leg = _next_most_pressing(floor, me, cycles == 1, leg)
            if not leg:
                break
            own, at = floor.legs[leg], _FIRST_BOOK + 5 * size + (cycles * TABLE_ROWS + row) * _ROW
            deal = floor.proposals[own.proposal]
            figures[at], figures[at + 1] = own.proposal, floor.legs[deal.first_leg].person + 1
            figures[at + 2], figures[at + 3], figures[at + 4] = deal.size, deal.agreed, own.accepted
            figures[at + 5], figures[at + 6] = own.gets + 1, gain(floor, me, own.gets)


@kernel
def _next_most_pressing(floor: Floor, me: int, is_cycle: bool, after: int) -> int:
    """Of my legs: first those that wait for my answer, then the best book, and then the oldest."""
    found, leg = 0, floor.people[me].oldest_open_leg
    while leg:
        is_of_kind = (floor.proposals[floor.legs[leg].proposal].size > 2) == is_cycle
        if is_of_kind and _place(floor, after) < _place(floor, leg):
            found = leg if not found or _place(floor, leg) < _place(floor, found) else found
        leg = next_open(floor, leg)
    return found


@kernel
def _place(floor: Floor, leg: int) -> int:
    if not leg:
        return 0
    own = floor.legs[leg]
    return (own.accepted * len(floor.books) + floor.estimate[own.person][own.gets]) * len(floor.legs) + leg
