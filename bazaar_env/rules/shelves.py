"""The listings that are up, as buyers see them, and the feeds that are picked from them."""

from collections.abc import Container, Iterable, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct

from bazaar_env.rules.entities import Listing, Want
from bazaar_env.rules.later import Later

Shelf = tuple[Listing, ...]
"""One category's listings, oldest first."""


class Display(Struct, frozen=True):
    """The shelves at one moment."""

    shelves: Mapping[str, Shelf]
    newest: Sequence[Listing]
    """The last listing of each shelf, newest first."""
    prices: tuple[tuple[str, int], ...]
    """The mean asking price of each shelf that is not empty."""


class Shelves:
    def __init__(self, categories: Iterable[str]) -> None:
        self._up: dict[str, dict[int, Listing]] = {category: {} for category in categories}
        self._total_prices = dict.fromkeys(self._up, 0)
        self._display = Display(dict.fromkeys(self._up, ()), (), ())
        self._prices: dict[str, tuple[str, int] | None] = dict.fromkeys(self._up)
        self._changed: set[str] = set()
        """Since the last display."""

    def put(self, listing: Listing) -> None:
        category, shelf = listing.category, self._up[listing.category]
        if earlier := shelf.get(listing.id):
            self._total_prices[category] -= earlier.price
        if listing.up:
            shelf[listing.id] = listing._replace(unit=None)
            self._total_prices[category] += listing.price
        else:
            del shelf[listing.id]
        self._changed.add(category)

    def advert(self, listing: Listing) -> Listing:
        """A listing that is up, as buyers now see it."""
        return self._up[listing.category][listing.id]

    def display(self) -> Display:
        """Only the shelves that have changed are gone through again."""
        if self._changed:
            shelves = dict(self._display.shelves)
            while self._changed:
                name = self._changed.pop()
                shelves[name] = shelf = tuple(self._up[name].values())
                self._prices[name] = (name, round(self._total_prices[name] / len(shelf))) if shelf else None
            newest = sorted(
                [shelf[-1] for shelf in shelves.values() if shelf], key=attrgetter("id"), reverse=True
            )
            self._display = Display(shelves, newest, tuple(filter(None, self._prices.values())))
        return self._display


def feed_from(
    display: Display, trader: str, wants: Sequence[Want], approached: Container[int], lot: float, size: int
) -> Later[tuple[Listing, ...]]:
    """A stretch of each wanted shelf, which `lot` picks, and then the newest listings."""
    starts = []  # `lot` would give the seed away, so it stays here
    for want in wants:
        shelf = display.shelves[want.category]
        starts.append((shelf, int(lot * len(shelf))))
    return Later(_feed, starts, display.newest, trader, approached, size)


def _feed(
    starts: Sequence[tuple[Shelf, int]],
    newest: Sequence[Listing],
    trader: str,
    approached: Container[int],
    size: int,
) -> tuple[Listing, ...]:
    candidates: list[Listing] = []
    for shelf, start in starts:
        share = size // len(starts) or 1
        stretch = shelf[start : start + share]
        candidates += stretch + shelf[: min(start, share - len(stretch))]
    candidates += newest[:size]
    fresh = {each.id: each for each in candidates if each.seller != trader and each.id not in approached}
    return tuple(fresh.values())[:size]
