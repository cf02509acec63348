"""A seat's view as an array: the summary, a row for each book, and its open swaps and cycles."""

import math

import numpy as np

from market_core import Floats, Rows
from market_core.market import SUMMARY_LIMIT
from swap_env.observe.view import View
from swap_env.state import Proposal
from swap_env.tools import TABLE_ROWS, TABLES

TYPICAL_LAPS = 20
"""About how long a floor of scripted players stays busy."""
TYPICAL_POOL = 25

SUMMARY_NAMES = (
    "age",  # laps so far, in typical floors
    "closing",  # the share of the laps that has gone
    "idle",  # how near the floor is to closing early
    "pool_size",
    "score",  # of the book held, on the estimate
    "demand",  # the share of the others who have asked for that book
    "mean_demand",  # the same, over all books
    "best_offer",  # the gain from the best proposal that waits for an answer
    "best_swap",  # the gain from the best book whose holder has asked for this one
    "waiting",  # whether it has agreed to a proposal that is still open
)
WAKE_NAMES = ("person", "book", "lap", "may_post", "may_deal")
BOOK_COLUMNS = ("score", "allowed", "holder", "demand", "holder_wants_mine")
PROPOSAL_COLUMNS = ("id", "proposer", "members", "accepted", "agreed", "book", "gain")


def observation_names(people: int) -> tuple[str, ...]:
    books = (f"book_{number}.{column}" for column in BOOK_COLUMNS for number in range(1, people + 1))
    proposals = (
        f"{table}[{row}].{column}"
        for table in TABLES
        for row in range(TABLE_ROWS)
        for column in PROPOSAL_COLUMNS
    )
    return (*SUMMARY_NAMES, *WAKE_NAMES, *books, *proposals)


def summary(view: View) -> Floats:
    size, held, suitors = len(view.names), view.scores[view.book], view.wanted_by[view.book]
    offered = [view.scores[offer.book_for(view.me)] for offer in view.offers]
    swappable = [view.scores[view.holding[person]] for person in suitors]
    figures = (
        min(view.lap / TYPICAL_LAPS, SUMMARY_LIMIT),
        view.lap / view.laps,
        view.idle_share,
        math.log(size / TYPICAL_POOL) / 2,
        held,
        len(suitors) / (size - 1),
        sum(map(len, view.wishes)) / (size * (size - 1)),
        max(offered, default=held) - held,
        max(swappable, default=held) - held,
        len(offered) < len(view.proposals),
    )
    return np.array(figures, np.float32)


def observe(view: View) -> Floats:
    books, suitors = range(len(view.names)), view.wanted_by[view.book]
    figures: list[float] = [view.me + 1, view.book + 1, view.lap, view.may_post, view.may_deal]
    figures += view.scores
    figures += [book not in view.forbidden for book in books]
    figures += [holder + 1 for holder in view.holder]
    figures += map(len, view.wanted_by)
    figures += [holder in suitors for holder in view.holder]
    for proposals in _tables(view).values():
        for proposal in proposals:
            figures += _row(view, proposal)
        figures += [0] * len(PROPOSAL_COLUMNS) * (TABLE_ROWS - len(proposals))
    return np.concatenate([summary(view), np.array(figures, np.float32)])


def rows(view: View) -> Rows:
    return {table: [proposal.id for proposal in proposals] for table, proposals in _tables(view).items()}


def most_pressing(view: View) -> list[Proposal]:
    """The seat's open proposals: first those that wait for its answer, and the best book first."""
    return sorted(
        view.proposals, key=lambda each: (view.me in each.accepted, -view.scores[each.book_for(view.me)])
    )


def _tables(view: View) -> dict[str, list[Proposal]]:
    proposals = most_pressing(view)
    return {table: [each for each in proposals if f"{each.kind}s" == table][:TABLE_ROWS] for table in TABLES}


def _row(view: View, proposal: Proposal) -> tuple[float, ...]:
    book = proposal.book_for(view.me)
    return (
        proposal.id,
        proposal.members[0] + 1,
        len(proposal.members),
        len(proposal.accepted),
        view.me in proposal.accepted,
        book + 1,
        view.scores[book] - view.scores[view.book],
    )
