"""Finding swaps and cycles in the wishes on the board."""

from collections.abc import Mapping, Sequence, Set

from swap_env.observe.view import View
from swap_env.state import Proposal

Chain = tuple[int, ...]
"""Me, then people who have each asked for the book of the one before. I would take the last one's."""


def chains(view: View, longest: int, ignored: Mapping[int, Set[int]]) -> list[Chain]:
    """A shortest chain to everyone who is free and within reach. `ignored` is who not to offer each book."""
    holding, wanted_by, reached = view.holding, view.wanted_by, {view.me, *view.engaged}
    found: list[Chain] = [(view.me,)]
    for chain in found:  # breadth first, since it grows at its end
        book = holding[chain[-1]]
        if len(chain) < longest and (takers := wanted_by[book] - reached):
            if book in ignored:
                takers -= ignored[book]
            reached |= takers
            for taker in sorted(takers):
                found.append((*chain, taker))
    return found[1:]


def gains_along(view: View, found: Sequence[Chain]) -> list[float]:
    """What each of `chains` seems to bring its other members together."""
    up_to = {view.me: 0.0}
    for chain in found:
        giver, taker = chain[-2:]
        up_to[taker] = up_to[giver] + apparent_gain(view, taker, view.holding[giver])
    return [up_to[chain[-1]] for chain in found]


def apparent_gain(view: View, person: int, book: int) -> float:
    """The least that a person's score rises with this book, if their list of wishes is honest."""
    if person not in view.wanted_by[book]:
        return 0.0
    wishes = view.wishes[person]
    return (len(wishes) - wishes.index(book)) / (len(view.names) - 1)


def others_gain(view: View, proposal: Proposal) -> float:
    others = (member for member in proposal.members if member != view.me)
    return sum(apparent_gain(view, member, proposal.book_for(member)) for member in others)
