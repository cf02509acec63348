"""How one agent turns a wake's plan into a post and a deal action."""

import math
from collections.abc import Sequence

from market_core import Call
from swap_env.control.calls import answer, post_wishes, propose
from swap_env.control.plan import Plan
from swap_env.control.search import Chain, chains, gains_along, others_gain
from swap_env.observe.view import View

LONGEST_CYCLE = 7
MOST_CARE = 0.5
MOST_RESALE = 0.5
LEAST_GAIN = 1e-9


class Trader:
    """It serves one seat for one episode."""

    def __init__(self) -> None:
        self._ignored: dict[int, set[int]] = {}
        """For each book, who has let my offer of it pass."""
        self._valued_from: object = None
        self.content_with: int | None = None
        """A book with which, under its last plan's `resale` and `care`, only a proposal could make it act."""

    def calls(self, view: View, plan: Plan) -> list[Call]:
        """The post goes first, while it is still true of the book that is held."""
        self._value_books(view, plan.resale)
        better = self._better
        self.content_with = None if better or plan.resale or plan.care else view.holding[view.me]
        if self.content_with is not None and not view.proposals:
            return []
        wishes = better[: math.ceil(len(better) * (plan.reach + 1) / 2) or 1]
        bar = self._worth[wishes[-1]] if wishes else self._worth[view.book] + LEAST_GAIN
        told = wishes if plan.openness >= 0 else wishes[: math.ceil(len(wishes) * (plan.openness + 1))]
        calls = [post] if (post := post_wishes(view, told)) else []
        if deal := (self._deal if view.proposals else self._proposal)(view, plan, wishes, bar):
            calls.append(deal)
        return calls

    def _value_books(self, view: View, resale: float) -> None:
        """Few wakes change what the books are worth, so the values are kept with all that they come from."""
        held = view.holding[view.me]
        sources = held, view.left, resale, view.wanted_by if resale else None
        if sources != self._valued_from:
            self._valued_from, self._worth = sources, worth_of_books(view, resale)
            better = [book for book, worth in enumerate(self._worth) if worth > self._worth[held]]
            self._better = tuple(sorted(better, key=self._worth.__getitem__, reverse=True))

    def _value(self, book: int, care: float, others_gain: float) -> float:
        return self._worth[book] + MOST_CARE * care * others_gain

    def _deal(self, view: View, plan: Plan, wishes: Sequence[int], bar: float) -> Call | None:
        """With proposals open, it accepts the best offer, or else proposes, or else rejects the oldest."""
        self._note_silence(view)
        offers = view.offers
        values = [self._value(each.book_for(view.me), plan.care, others_gain(view, each)) for each in offers]
        if offers and (best := max(values)) >= bar:
            return answer("accept", offers[values.index(best)])
        is_waiting = any(view.me in each.accepted and view.is_fresh(each) for each in view.proposals)
        proposal = None if is_waiting else self._proposal(view, plan, wishes, bar)
        return proposal or (answer("reject", offers[0]) if offers else None)

    def _note_silence(self, view: View) -> None:
        for proposal in view.proposals:
            if proposal.members[0] == view.me and not view.is_fresh(proposal):
                for member in set(proposal.members) - proposal.accepted:
                    self._ignored.setdefault(proposal.book_for(member), set()).add(member)

    def _proposal(self, view: View, plan: Plan, wishes: Sequence[int], bar: float) -> Call | None:
        longest = round(1 + (LONGEST_CYCLE - 1) * (plan.length + 1) / 2)
        if longest < 2:
            return None
        members = self._best_chain(view, longest, plan.care, bar) or self._direct_offer(view, wishes)
        return propose(view, members) if members else None

    def _best_chain(self, view: View, longest: int, care: float, bar: float) -> Chain | None:
        if not (found := chains(view, longest, self._ignored)):
            return None
        worth, holding = self._worth, view.holding
        if care:
            gains = zip(found, gains_along(view, found), strict=True)
            values = [self._value(holding[chain[-1]], care, gain) for chain, gain in gains]
        else:
            values = [worth[holding[chain[-1]]] for chain in found]
        return found[values.index(best)] if (best := max(values)) >= bar else None

    def _direct_offer(self, view: View, wishes: Sequence[int]) -> Chain | None:
        """To one who holds a wish and has never said what they want, so that only an offer can find out."""
        if view.lap == 0 or len(view.spoken) == len(view.names):  # by lap 1 all have had a wake to speak in
            return None
        ignored = self._ignored.setdefault(view.book, set())
        for book in wishes:
            if (holder := view.holder[book]) not in view.spoken and holder not in ignored:
                ignored.add(holder)
                return view.me, holder
        return None


def worth_of_books(view: View, resale: float) -> list[float]:
    """My score for each, with the others' demand for it weighed in. One that I can't have is worth least."""
    worth = list(view.scores)
    if weight := MOST_RESALE * resale / (len(view.names) - 1):
        for book, suitors in enumerate(view.wanted_by):
            worth[book] += weight * (len(suitors) - (view.me in suitors))
    for book in (*view.forbidden, *map(view.holding.__getitem__, view.left)):
        if book != view.book:
            worth[book] = -math.inf
    return worth
