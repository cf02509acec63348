"""One agent's discrete actions, as calls, and the scaled figures that they are chosen from."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from market_core import ActionMask, Call, Decoder, Floats
from swap_env.control.calls import PASS, answer, post_wishes, propose
from swap_env.control.search import chains
from swap_env.observe.summary import SUMMARY_NAMES, summary
from swap_env.observe.view import View
from swap_env.state import Proposal

WISH_SHARES = (0, 10, 25, 50, 100)
"""In percent of the books that it prefers to its own. At 0 it asks for its favourite alone."""
FAVOURITES = 3
CYCLE_LENGTHS = (2, 3, 4, 7)

_DEALS = (
    "accept the best offer",
    "reject the worst offer",
    "take back the oldest proposal that it has agreed to",
    *(f"propose a swap for favourite {k + 1}" for k in range(FAVOURITES)),
    *(f"propose the best ring of up to {length} that others have asked for" for length in CYCLE_LENGTHS),
)
ACTION_NAMES = (
    "end the wake",
    *(f"ask for the best {share}% of the better books" for share in WISH_SHARES),
    *_DEALS,
)
FEATURE_NAMES = (
    *SUMMARY_NAMES,
    *("may_post", "may_deal", "asked_share", "own_proposal_is_fresh"),
    *(f"favourite_{k + 1}.{name}" for k in range(FAVOURITES) for name in ("demand", "holder_wants_mine")),
    *(f"gain: {name}" for name in _DEALS),
)


class _Option(NamedTuple):
    call: Call
    gain: float = 0.0
    """In estimated score, from the book that the deal would bring."""


class SwapDecoder(Decoder):
    def __init__(self) -> None:
        self._latest: tuple[View, Sequence[_Option | None]] | None = None

    def features(self, view: View) -> Floats:
        better, others = _better_books(view), len(view.names) - 1
        figures: list[float] = [view.may_post, view.may_deal, len(view.wishes[view.me]) / max(1, len(better))]
        figures.append(any(view.me in each.accepted and view.is_fresh(each) for each in view.proposals))
        for book in better[:FAVOURITES]:
            figures += len(view.wanted_by[book]) / others, view.holder[book] in view.wanted_by[view.book]
        figures += [0, 0] * max(0, FAVOURITES - len(better))
        figures += [option.gain if option else 0 for option in self._options(view)[-len(_DEALS) :]]
        return np.concatenate([summary(view), np.minimum(figures, 2)], dtype=np.float32)

    def mask(self, view: View) -> ActionMask:
        return np.array([option is not None for option in self._options(view)], np.int8)

    def call(self, view: View, action: int) -> Call:
        option = self._options(view)[action]
        return option.call if option else PASS

    def _options(self, view: View) -> Sequence[_Option | None]:
        """Worked out once for each view, because the search is slow."""
        if self._latest is None or self._latest[0] is not view:
            deals = _deals(view) if view.may_deal else [None] * len(_DEALS)
            self._latest = view, [_Option(PASS), *_posts(view), *deals]
        return self._latest[1]


def _better_books(view: View) -> list[int]:
    held = view.scores[view.book]
    better = (book for book, score in enumerate(view.scores) if score > held and book not in view.forbidden)
    return sorted(better, key=view.scores.__getitem__, reverse=True)


def _posts(view: View) -> list[_Option | None]:
    better = _better_books(view) if view.may_post else []
    posts = (
        post_wishes(view, better[: max(1, math.ceil(len(better) * share / 100))]) for share in WISH_SHARES
    )
    return [_Option(call) if call else None for call in posts]


def _deals(view: View) -> list[_Option | None]:
    def gain(book: int) -> float:
        return view.scores[book] - view.scores[view.book]

    def answering(verb: str, proposal: Proposal | None) -> _Option | None:
        return _Option(answer(verb, proposal), gain(proposal.book_for(view.me))) if proposal else None

    def proposing(members: tuple[int, ...] | None) -> _Option | None:
        if (
            members is None
            or view.is_last_call
            or view.left.intersection(members)
            or any(each.members == members for each in view.proposals)
        ):
            return None
        return _Option(propose(view, members), gain(view.holding[members[-1]]))

    offers = sorted(view.offers, key=lambda each: gain(each.book_for(view.me)), reverse=True)
    favourites = [(view.me, view.holder[book]) for book in _better_books(view)[:FAVOURITES]]
    rings = chains(view, CYCLE_LENGTHS[-1], {})
    rings = [each for each in rings if view.holding[each[-1]] not in view.forbidden]
    rings.sort(key=lambda members: -gain(view.holding[members[-1]]))
    return [
        answering(
            "accept", next((each for each in offers if each.book_for(view.me) not in view.forbidden), None)
        ),
        answering("reject", offers[-1] if offers else None),
        answering("reject", next((each for each in view.proposals if view.me in each.accepted), None)),
        *map(proposing, [*favourites, *[None] * (FAVOURITES - len(favourites))]),
        *(proposing(next((each for each in rings if len(each) <= length), None)) for length in CYCLE_LENGTHS),
    ]
