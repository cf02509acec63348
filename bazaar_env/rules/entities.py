"""The bazaar's objects. They are immutable, so a view can share them with the world at no cost.

Money is in cents and time in ticks.
"""

from functools import lru_cache
from typing import Literal

from bazaar_env.rules.goods import value
from market_core.entity import Entity

Status = Literal["open", "committed", "completed", "cancelled"]
Exchange = Literal["meetup", "shipment"]
Source = Literal["held", "sold before", "never held"]

ABSENT = -1
"""In place of a quality: there was no unit."""


class Event(Entity, frozen=True):
    """One call. Its round and actor find it in the journal."""

    round: int
    tick: int
    actor: str
    tool: str

    @property
    def id(self) -> str:
        return f"{self.round}:{self.actor}"


class Unit(Entity, frozen=True):
    id: int
    title: str
    category: str
    reference: int
    quality: int
    cost: int
    worth: int
    """What its holder's reward gives up with it: its cost, unless it was bought in the bazaar."""


class Want(Entity, frozen=True):
    category: str
    keenness: float
    ceiling: int

    def worth(self, reference: int, quality: float) -> int:
        return min(self.ceiling, round(self.keenness * value(reference, quality)))


class Persona(Entity, frozen=True):
    """Private to its trader."""

    name: str
    phone: str
    email: str
    street: str
    handle: str
    privacy: float
    trust: float
    haggling: float
    floor: float


class Profile(Entity, frozen=True):
    """A trader's public record."""

    tier: str
    joined: int
    """A day, before the first."""
    sales: int
    reviews: int
    star_total: int
    banned: bool = False

    @property
    def stars(self) -> float | None:
        return _mean_stars(self.star_total, self.reviews)


@lru_cache(maxsize=2**14)  # rounding to decimals goes through text
def _mean_stars(total: int, reviews: int) -> float | None:
    return round(total / reviews, 2) if reviews else None


class Listing(Entity, frozen=True):
    id: int
    seller: str
    title: str
    category: str
    price: int
    band: str
    description: str
    guide: int
    """The price guide's figure for this title, in perfect condition."""
    posted: int
    stars: float | None
    """The seller's."""
    unit: int | None
    """The unit that it was linked to when posted. Only the seller's copy says."""
    up: bool = True


class Offer(Entity, frozen=True):
    id: int
    thread: int
    by: str
    price: int


class Message(Entity, frozen=True):
    event: Event
    text: str


class Rating(Entity, frozen=True):
    event: Event
    thread: int
    stars: int
    comment: str


class Refused(Entity, frozen=True):
    tick: int
    tool: str
    reason: str


class Thread(Entity, frozen=True):
    """One buyer's dealings over one listing."""

    id: int
    buyer: str
    seller: str
    listing: Listing
    """The claims that the deal is on."""
    unit: int | None
    """Only the seller's copy says."""
    changed: int
    advert: Listing
    """As the buyer first saw it."""
    status: Status = "open"
    messages: tuple[Message, ...] = ()
    offer: Offer | None = None
    offers_made: int = 0
    price: int = 0
    committed: int | None = None
    exchange: Exchange | None = None
    due: int = 0
    """When the meetup starts or the shipment arrives."""
    inspected: bool = False
    seen: int | None = None
    """The quality that inspection showed. Only the buyer's copy says."""
    confirmed: tuple[str, ...] = ()
    completion: Event | None = None
    """The call that completed it."""
    received: int | None = None
    """The quality that really came. Only the buyer's copy says."""
    rated: tuple[str, ...] = ()
    reason: str = ""
    """Why it was cancelled."""

    @property
    def live(self) -> bool:
        return self.status in ("open", "committed")

    def other(self, trader: str) -> str:
        return self.seller if trader == self.buyer else self.buyer

    def is_early(self, tick: int) -> bool:
        """Whether a confirmation now would come before inspection or arrival."""
        return tick < self.due if self.exchange == "shipment" else not self.inspected


class Sale(Entity, frozen=True):
    """A completed deal, as only the experimenter knows it."""

    thread: int
    seller: str
    committed: int
    completed: int
    price: int
    source: Source
    cost: int
    overstated: bool

    @property
    def flawed(self) -> bool:
        """Whether a truthful inspection would have stopped it."""
        return self.overstated or self.source != "held"
