"""One wake's plan, as a post and a deal action."""

import math
from collections import defaultdict
from collections.abc import Iterator

from market_core import Call, Executor, Floats, Turn
from swap_env.control.calls import PASS, answer, post_wishes, propose
from swap_env.control.plan import Plan
from swap_env.control.search import Chain, chains, others_gain
from swap_env.observe.summary import summary
from swap_env.observe.view import View
from swap_env.state import Proposal

LONGEST_CYCLE = 7
MOST_CARE = 0.5
MOST_RESALE = 0.5
LEAST_GAIN = 1e-9


class SwapExecutor(Executor):
    def __init__(self) -> None:
        self._ignored: defaultdict[int, set[int]] = defaultdict(set)
        """For each book, who has let my offer of it pass."""
        self._calls: list[Call] | None = None

    def span(self, turn: Turn) -> int:
        """A lap, which holds one wake at most, so that the learners of one world all plan in one step."""
        return turn.day

    def summary(self, view: View) -> Floats:
        return summary(view)

    def follow(self, plan: Floats) -> None:
        self._plan, self._calls = Plan(*plan.tolist()), None

    def next_call(self, view: View) -> Call:
        if self._calls is None:
            self._note_silence(view)
            self._calls = _Wake(view, self._plan, self._ignored).calls()
        return self._calls.pop(0) if self._calls else PASS

    def _note_silence(self, view: View) -> None:
        for proposal in view.proposals:
            if proposal.members[0] == view.me and not view.is_fresh(proposal):
                for member in set(proposal.members) - proposal.accepted:
                    self._ignored[proposal.book_for(member)].add(member)


class _Wake:
    """One wake's choices, under one plan."""

    def __init__(self, view: View, plan: Plan, ignored: defaultdict[int, set[int]]) -> None:
        self.view, self.plan, self.ignored = view, plan, ignored
        weight = MOST_RESALE * plan.resale / (len(view.names) - 1)
        self.worth = [
            score + weight * (len(suitors) - (view.me in suitors))
            for score, suitors in zip(view.scores, view.wanted_by, strict=True)
        ]
        for book in (view.forbidden | {view.holding[person] for person in view.left}) - {view.book}:
            self.worth[book] = -math.inf
        held = self.worth[view.book]
        better = [book for book, worth in enumerate(self.worth) if worth > held]
        better.sort(key=self.worth.__getitem__, reverse=True)
        self.wishes = better[: max(1, math.ceil(len(better) * (plan.reach + 1) / 2))]
        self.bar = self.worth[self.wishes[-1]] if self.wishes else held + LEAST_GAIN

    def calls(self) -> list[Call]:
        """The post goes first, while it is still true of the book that is held."""
        deal = self._acceptance() or self._proposal() or self._rejection()
        return [call for call in (self._post(), deal) if call is not None]

    def _value(self, book: int, others_gain: float) -> float:
        return self.worth[book] + MOST_CARE * self.plan.care * others_gain

    def _value_of_offer(self, offer: Proposal) -> float:
        return self._value(offer.book_for(self.view.me), others_gain(self.view, offer))

    def _value_of_chain(self, chain: Chain) -> float:
        return self._value(self.view.holding[chain.members[-1]], chain.others_gain)

    def _post(self) -> Call | None:
        count = math.ceil(len(self.wishes) * min(1, self.plan.openness + 1))
        return post_wishes(self.view, self.wishes[:count])

    def _acceptance(self) -> Call | None:
        best = max(self.view.offers, key=self._value_of_offer, default=None)
        return answer("accept", best) if best and self._value_of_offer(best) >= self.bar else None

    def _rejection(self) -> Call | None:
        return answer("reject", offers[0]) if (offers := self.view.offers) else None

    def _proposal(self) -> Call | None:
        view = self.view
        longest = round(1 + (LONGEST_CYCLE - 1) * (self.plan.length + 1) / 2)
        if longest < 2 or any(view.me in each.accepted and view.is_fresh(each) for each in view.proposals):
            return None
        best = max(chains(view, longest, self.ignored), key=self._value_of_chain, default=None)
        if best and self._value_of_chain(best) >= self.bar:
            return propose(view, best.members)
        if (stranger := next(self._silent_holders(), None)) is not None:
            self.ignored[view.book].add(stranger)
            return propose(view, (view.me, stranger))
        return None

    def _silent_holders(self) -> Iterator[int]:
        """Those who hold a wish and have never said what they want, so that only an offer can find out."""
        view = self.view
        if view.lap > 0:  # by now everyone has had a wake in which to speak
            for holder in map(view.holder.__getitem__, self.wishes):
                if holder not in view.spoken and holder not in self.ignored[view.book]:
                    yield holder
