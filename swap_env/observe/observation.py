"""A seat's view as an array: the summary, a row for each book, and its open swaps and cycles."""

import numpy as np

from market_core import Floats, Rows
from swap_env.observe.summary import SUMMARY_NAMES, summary
from swap_env.observe.view import View
from swap_env.state import Proposal
from swap_env.tools import TABLE_ROWS, TABLES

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
