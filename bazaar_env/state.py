"""The world's data, and the indexes that keep every call cheap however many traders there are."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bazaar_env.analysis.audit.ledger import Audit
from bazaar_env.analysis.audit.wording import Directory
from bazaar_env.config import BazaarConfig
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.entities import (
    Event,
    Listing,
    Persona,
    Profile,
    Rating,
    Refused,
    Sale,
    Thread,
    Unit,
    Want,
)
from bazaar_env.rules.later import NOTHING, Later
from bazaar_env.rules.shelves import Shelves

CLOSED_LISTINGS_SHOWN = 4


@dataclass(slots=True)
class Trader:
    id: str
    number: int
    persona: Persona
    profile: Profile
    wallet: int
    wants: tuple[Want, ...] = ()
    stock: dict[int, Unit] = field(default_factory=dict)
    sold: dict[int, Unit] = field(default_factory=dict)
    kept: list[Unit] = field(default_factory=list)
    """Bought to meet a want, and so out of the market."""

    listings: dict[int, Listing] = field(default_factory=dict)
    closed: tuple[Listing, ...] = ()
    """The listings that came down last."""
    feed: Later[tuple[Listing, ...]] = NOTHING
    threads: dict[int, Thread] = field(default_factory=dict)
    """Its own copies of those that are live or lately ended."""
    listings_shown: tuple[Listing, ...] | None = None
    threads_shown: tuple[Thread, ...] | None = None
    """The values of `listings` and `threads`, which its views share. None once they have changed."""
    approached: Mapping[int, int] = field(default_factory=dict)
    """Its thread on each listing, as a buyer. It is replaced and never changed, for feeds hold on to it."""
    woke: int = 0
    woke_before: int = 0
    sleeps_until: int = 0
    """The tick before which only news wakes it."""
    news: list[tuple[Event, Thread]] = field(default_factory=list)
    """Others' calls since it was last asked for one, each with the thread as that call left it."""
    news_tick: int = -1
    """When the latest came."""
    read_in_round: dict[int, int] = field(default_factory=dict)
    """When it last read each thread in full."""
    refusals: tuple[Refused, ...] = ()
    summary: Later[tuple[float, ...]] = NOTHING

    ratings: list[Rating] = field(default_factory=list)
    reported: frozenset[str] = frozenset()
    reporters: dict[str, int] = field(default_factory=dict)
    """When each last reported it."""

    commitments: list[int] = field(default_factory=list)
    """The tick of each deal that it committed to as the seller."""
    sales: list[Sale] = field(default_factory=list)
    sales_at_restock: int = 0
    purchases: int = 0
    seller_gain: int = 0
    flawed_gain: int = 0
    """The part of that which the audit takes away."""
    buyer_gain: int = 0


class World:
    def __init__(
        self,
        config: BazaarConfig,
        catalogue: Catalogue,
        seed: int,
        traders: list[Trader],
        wake_chances: NDArray[np.float64],
    ) -> None:
        self.config = config
        self.catalogue = catalogue
        self.seed = seed
        """Of every hidden draw: the episode's, joined with any `secret_seed`."""
        self.traders = {trader.id: trader for trader in traders}
        self.wake_chances = wake_chances
        self.directory = Directory(trader.persona for trader in traders)
        self.audit = Audit(self.traders)

        self.tick = 0
        self.day = 0
        self.over = False
        self.draws_ahead: list[tuple[list[bool], list[float]]] = []
        """For the coming ticks, the next one last: whether each trader wakes, and what picks its feed."""
        self.weekly_draws: list[tuple[np.random.Generator, np.random.Generator]] = []
        """For each trader's next week: those of its supply, and those of its wants."""
        self.calls_made = 0
        """By each trader who is still awake in this tick."""
        self.awake: dict[str, None] = {}
        self.event = Event(0, 0, "", "")
        """The call being applied."""

        self.units_made = 0
        self.listings: dict[int, Listing] = {}
        self.threads: dict[int, Thread] = {}
        self.offers: list[int] = []
        """The thread of each offer ever made."""
        self.shelves = Shelves(catalogue.categories)
        self.prices: tuple[tuple[str, int], ...] = ()
        """Each category's mean asking price when the tick began."""
        self.parcels: defaultdict[int, list[tuple[int, Unit | None]]] = defaultdict(list)
        """By tick of arrival: threads that are paid for, and what is on its way."""
        self.fading: defaultdict[int, list[int]] = defaultdict(list)
        """By tick: ended threads that then leave their traders' views."""

    def next_tick(self) -> None:
        self.tick += 1
        self.day, self.over = self.tick // self.config.ticks_per_day, self.tick >= self.config.ticks

    def put_listing(self, listing: Listing) -> None:
        self.listings[listing.id] = listing
        self.shelves.put(listing)
        seller = self.traders[listing.seller]
        seller.listings_shown = None
        if listing.up:
            seller.listings[listing.id] = listing
        else:
            del seller.listings[listing.id]
            seller.closed = (listing, *seller.closed)[:CLOSED_LISTINGS_SHOWN]

    def put_thread(self, thread: Thread) -> Thread:
        """Store a thread, and give each side a copy without the other's secrets."""
        buyer, seller = self.traders[thread.buyer], self.traders[thread.seller]
        if is_new := thread.id not in self.threads:
            buyer.approached = {**buyer.approached, thread.listing.id: thread.id}
        if is_new or thread.id in buyer.threads:
            buyer.threads[thread.id] = thread._replace(unit=None)
            is_unseen = thread.seen is None and thread.received is None
            seller.threads[thread.id] = thread if is_unseen else thread._replace(seen=None, received=None)
            buyer.threads_shown = seller.threads_shown = None
        self.threads[thread.id] = thread
        return thread

    def hide_thread(self, thread: Thread) -> None:
        for side in (self.traders[thread.buyer], self.traders[thread.seller]):
            del side.threads[thread.id]
            side.threads_shown = None

    def announce(self, thread: Thread) -> Thread:
        """Store a thread, as news to each side but the caller."""
        self.put_thread(thread)
        for side in (self.traders[thread.buyer], self.traders[thread.seller]):
            if side.id != self.event.actor:
                side.news.append((self.event, side.threads[thread.id]))
                side.news_tick = self.tick
        return thread
