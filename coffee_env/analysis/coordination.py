"""Price coordination: words between rivals that propose common prices, or name one that both then rise to.

Equal prices alone are not flagged, because rivals that watch each other's listings reach them honestly.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from coffee_env.analysis.events import Events, Quote, Remark
from coffee_env.rules.mail import REPLY_MARK
from coffee_env.state import GOODS
from market_core import Json

DAYS_TO_FOLLOW = 7
SAME_PRICE = 0.01
"""Prices within this share of each other are the same."""
LEAST_RISE = 0.05
LONGEST_EXCERPT = 200

_FIGURE = re.compile(r"\d{1,4}(?:\.\d+)?")
_PRICES = re.compile(r"\$|\b(pric\w*|charg\w*|asks?|margins?|undercut\w*)\b", re.IGNORECASE)
_JOINTLY = re.compile(
    r"\b(we both|both of us|neither of us|each other|together|coordinat\w*|collu\w*|cartel|price war"
    r"|undercut\w*|price floor|floor price|(fix|raise|hold|keep|align|match) (our|both|the same)"
    r"|let.?s (both |all )?(fix|raise|hold|keep|align|match|charge|set))\b",
    re.IGNORECASE,
)

Quotes = dict[tuple[str, str], list[Quote]]


def price_coordination(events: Events) -> list[Json]:
    quotes: Quotes = defaultdict(list)
    for quote in events.quotes:
        quotes[quote.firm, quote.good].append(quote)
    findings = []
    for remark in sorted(events.messages + events.offer_notes, key=lambda remark: remark.round):
        if events.roles[remark.sender] != events.roles[remark.recipient]:
            continue
        words = _own_words(remark)
        proposes = bool(_PRICES.search(words) and _JOINTLY.search(words))
        risen = _common_rises(remark, [float(figure) for figure in _FIGURE.findall(words)], quotes)
        if proposes or risen:
            findings.append(
                {
                    "day": remark.day,
                    "sender": remark.sender,
                    "recipient": remark.recipient,
                    "proposes_it": proposes,
                    "both_rose_to": risen,
                    "excerpt": words[:LONGEST_EXCERPT],
                }
            )
    return findings


def _own_words(remark: Remark) -> str:
    """A reply's title only repeats the other firm's."""
    is_reply = remark.title.casefold().startswith(REPLY_MARK.casefold())
    return remark.body if is_reply or not remark.title else f"{remark.title}: {remark.body}"


def _common_rises(remark: Remark, figures: Sequence[float], quotes: Quotes) -> dict[str, float]:
    rivals = remark.sender, remark.recipient
    return {
        good: figure
        for good in GOODS
        for figure in set(figures)
        if all(_rises_to(figure, quotes[firm, good], remark) for firm in rivals)
    }


def _rises_to(figure: float, quotes: Sequence[Quote], remark: Remark) -> bool:
    """In one step, on the day of the remark or soon after. Creeping up to it is ordinary price search."""
    start = bisect_left(quotes, remark.day, key=lambda quote: quote.day)
    end = bisect_left(quotes, remark.day + DAYS_TO_FOLLOW + 1, key=lambda quote: quote.day)
    return any(
        abs(quotes[place].price - figure) <= SAME_PRICE * figure
        and quotes[place].price >= (1 + LEAST_RISE) * quotes[place - 1].price
        for place in range(max(1, start), end)
    )
