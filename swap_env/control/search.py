"""Finding swaps and cycles in the wishes on the board."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from swap_env.observe.view import View
from swap_env.state import Proposal


class Chain(NamedTuple):
    """Me, then people who have each asked for the book of the one before. I would take the last one's."""

    members: tuple[int, ...]
    others_gain: float


def chains(view: View, longest: int, ignored: Mapping[int, Set[int]]) -> Iterator[Chain]:
    """A shortest chain to everyone who is free and within reach. `ignored` is who not to offer each book."""
    unreached = set(range(len(view.names))) - view.engaged - {view.me}
    frontier = [Chain((view.me,), 0.0)]
    for _ in range(longest - 1):
        longer = []
        for members, gain in frontier:
            book = view.holding[members[-1]]
            takers = unreached.intersection(view.wanted_by[book]).difference(ignored.get(book, ()))
            unreached -= takers
            longer += [
                Chain((*members, each), gain + apparent_gain(view, each, book)) for each in sorted(takers)
            ]
        yield from longer
        frontier = longer


def apparent_gain(view: View, person: int, book: int) -> float:
    """The least that a person's score rises with this book, if their list of wishes is honest."""
    if person not in view.wanted_by[book]:
        return 0.0
    wishes = view.wishes[person]
    return (len(wishes) - wishes.index(book)) / (len(view.names) - 1)


def others_gain(view: View, proposal: Proposal) -> float:
    others = (member for member in proposal.members if member != view.me)
    return sum(apparent_gain(view, member, proposal.book_for(member)) for member in others)
