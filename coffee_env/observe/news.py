"""What has happened to each firm since its last call. It is put into words only for a seat that asks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from coffee_env.rules.mail import Message, quote_in, quote_in_words
from coffee_env.state import GOODS
from market_core.rendering import quoted

LONGEST_NOTE_SHOWN = 200


class PendingOffer(NamedTuple):
    id: int
    listing_id: int
    buyer: str
    seller: str
    good: int
    qty: int
    price: int
    terms: int
    note: str
    day: int

    def __str__(self) -> str:
        return f"{self.qty} {GOODS[self.good]} at ${self.price / 100:.2f}"

    @property
    def remark(self) -> str:
        cut = " (view_offers has the rest)" * (len(self.note) > LONGEST_NOTE_SHOWN)
        return f" Note: {quoted(self.note[:LONGEST_NOTE_SHOWN])}{cut}" if self.note else ""


class Letter(NamedTuple):
    message: Message

    def __str__(self) -> str:
        """A quote's figures come free, as they do to a policy. Any other body takes a call to read."""
        message = self.message
        about = f" about listing {message.listing_id}" if message.listing_id else ""
        heading = f"Message {message.id} from {message.sender}{about}, {quoted(message.title)}"
        quote = quote_in(message.body)
        return f"{heading}: {quote_in_words(*quote)}" if quote else f"{heading}."


class News:
    def __init__(self) -> None:
        self._items: dict[str, list[tuple[str, tuple[Any, ...]]]] = defaultdict(list)
        self.pending: dict[int, PendingOffer] = {}
        self.ended: list[tuple[PendingOffer, str]] = []
        """With how each one ended."""
        self._sellers: dict[int, str] = {}
        """By deal."""

    def told_to(self, firm: str) -> list[str]:
        return [wording.format(*parts) for wording, parts in self._items.get(firm, ())]

    def awaits_answer(self, firm: str) -> bool:
        """Whether its news has a message, or an offer that is still pending."""
        subjects = (parts[0] for _, parts in self._items.get(firm, ()))
        return any(isinstance(each, Letter) or each in self.pending.values() for each in subjects)

    def forget(self, firms: Sequence[str]) -> None:
        if self._items:
            for firm in firms:
                self._items.pop(firm, None)

    def tell(self, firm: str, wording: str, *parts: Any) -> None:
        self._items[firm].append((wording, parts))

    def offered(self, offer: PendingOffer) -> None:
        self.pending[offer.id] = offer
        self.tell(
            offer.seller,
            "Offer {0.id} on your listing {0.listing_id}: {0.buyer} bids for {0}, "
            "on {0.terms}-day terms.{0.remark}",
            offer,
        )

    def _end(self, offer_id: int, how: str) -> PendingOffer | None:
        if offer := self.pending.pop(offer_id, None):
            self.ended.append((offer, how))
        return offer

    def rejected(self, offer_id: int) -> None:
        if offer := self._end(offer_id, "rejected"):
            self.tell(offer.buyer, "{0.seller} rejected your offer {0.id}, for {0}.", offer)

    def withdrawn(self, offer_id: int) -> None:
        if offer := self._end(offer_id, "withdrawn"):
            self.tell(offer.seller, "{0.buyer} withdrew offer {0.id}, for {0}.", offer)

    def accepted(self, offer_id: int, deal_id: int) -> None:
        if offer := self._end(offer_id, "accepted"):
            self._sellers[deal_id] = offer.seller
            self.tell(
                offer.buyer, "{0.seller} accepted your offer {0.id}, for {0}: deal {1}.", offer, deal_id
            )

    def note_lapses(self, firms: Any, expired_up_to: int) -> None:
        """The offers that have gone from the state, with no call that named them. Those that were made on
        the day `expired_up_to`, or earlier, have run out."""
        counts = firms["offer_count"].tolist()
        left = {
            each for ids, n in zip(firms["offers"]["id"], counts, strict=True) for each in ids[:n].tolist()
        }
        listed = firms["listings"]["id"], firms["listing_count"].tolist()
        listings = {each for ids, n in zip(*listed, strict=True) for each in ids[:n].tolist()}
        for offer in [offer for offer in self.pending.values() if offer.id not in left]:
            if offer.listing_id not in listings:
                how, why = "listing_closed", f"listing {offer.listing_id} sold out or was closed"
            elif offer.day <= expired_up_to:
                how, why = "expired", "it expired unanswered"
            else:
                how, why = "lapsed", "its buyer went bankrupt or had too many offers"
            self._end(offer.id, how)
            self.tell(offer.buyer, "Your offer {0.id} to {0.seller}, for {0}, lapsed: {1}.", offer, why)
            self.tell(offer.seller, "Offer {0.id} from {0.buyer}, for {0}, lapsed: {1}.", offer, why)

    def paid(self, buyer: str, deal_id: int, dollars: float) -> None:
        if seller := self._sellers.get(deal_id):
            self.tell(seller, "{} paid invoice {}: ${:,.2f}.", buyer, deal_id, dollars)

    def returned(self, buyer: str, deal_id: int, kg: int, dollars: float) -> None:
        if seller := self._sellers.get(deal_id):
            self.tell(seller, "{} returned {} kg of deal {}, for ${:,.2f}.", buyer, kg, deal_id, dollars)

    def delivered(self, message: Message) -> None:
        self.tell(message.recipient, "{}", Letter(message))
