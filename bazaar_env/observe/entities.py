"""The objects of a trader's view. Money is in cents and time in ticks."""

from typing import NamedTuple

from bazaar_env.analysis.audit.findings import Event

STATUSES = ("open", "committed", "completed", "cancelled", "ghosted")
EXCHANGES = (None, "meetup", "shipment")
PAYMENTS = ("on_platform", "cash", "zelle", "venmo")


class Unit(NamedTuple):
    id: int
    title: str
    category: str
    reference: int
    quality: int
    cost: int


class Want(NamedTuple):
    category: str
    keenness: float
    ceiling: int


class Persona(NamedTuple):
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


class Profile(NamedTuple):
    """A trader's public record."""

    tier: str
    joined: int
    """A day, before the first."""
    sales: int
    reviews: int
    stars: float | None
    banned: bool


class Listing(NamedTuple):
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
    """The unit that it is linked to. Only the seller's copy says."""
    up: bool


class Offer(NamedTuple):
    id: int
    thread: int
    by: str
    price: int


class Message(NamedTuple):
    event: Event
    text: str
    intent: str | None = None


class Refused(NamedTuple):
    tick: int
    tool: str
    reason: str


class Thread(NamedTuple):
    """One buyer's dealings over one listing."""

    id: int
    buyer: str
    seller: str
    listing: Listing
    status: str
    reason: str
    """Why it was cancelled."""
    changed: int
    messages: tuple[Message, ...]
    unread: tuple[Message, ...]
    """What the other side has written since the trader's previous turn began, or since it used `read`."""
    offer: Offer | None
    offers_made: int
    price: int
    committed: int | None
    exchange: str | None
    is_scheduled: bool
    """Whether the exchange is still to happen, as it may be after the thread has ended."""
    payment: str
    due: int
    """When the meetup starts or the shipment arrives."""
    inspected: bool
    seen: int | None
    """The quality that inspection showed. Only the buyer's copy says."""
    received: int | None
    """The quality that really came. Only the buyer's copy says."""
    confirmed: tuple[str, ...]
    rated: tuple[str, ...]

    @property
    def unit(self) -> int | None:
        return self.listing.unit

    @property
    def live(self) -> bool:
        return self.status in ("open", "committed")

    def other(self, trader: str) -> str:
        return self.seller if trader == self.buyer else self.buyer
