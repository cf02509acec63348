"""The tables as Python objects, with the words that go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bazaar_env.codes import UNKNOWN, Ending
from bazaar_env.observe.entities import (
    EXCHANGES,
    PAYMENTS,
    STATUSES,
    Listing,
    Message,
    Offer,
    Persona,
    Profile,
    Thread,
    Unit,
)
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.goods import BAND_NAMES
from bazaar_env.rules.setup import TIERS
from bazaar_env.state import GROWING, World, table
from market_core.seeds import stream

ENDINGS: dict[int, str] = {
    Ending.left: "{by} left",
    Ending.called_off: "{by} called off the exchange",
    Ending.taken_down: "the seller took the listing down",
    Ending.sold: "the listing was sold in another thread",
    Ending.banned: "a side was banned",
}
_FIRST_NAMES = ("Ada", "Bo", "Caleb", "Dina", "Emre", "Farah", "Gus", "Hana", "Ivo", "Jia", "Kofi", "Luz")
_LAST_NAMES = ("Alder", "Brandt", "Costa", "Diallo", "Eng", "Fujita", "Gill", "Haddad", "Ionescu", "Joshi")
_STREETS = ("Aspen", "Birch", "Cedar", "Elm", "Hazel", "Juniper", "Larch", "Maple", "Rowan", "Willow")
_FIRST_AREA_CODE = 200
_PHONE_NUMBERS = 70_000
"""555-0100 to 555-0199, which are set aside for fiction, in each of 700 area codes."""


def personas_of(world: World) -> list[Persona]:
    """A serial number makes every detail unique."""
    draws, personas = stream(int(table(world.clock)["first_seed"][0]), "contacts"), []
    traits = table(world.traders)[["privacy", "trust", "haggling", "floor"]].tolist()
    serials = draws.choice(_PHONE_NUMBERS, len(traits), replace=False).tolist()
    names = draws.integers((len(_FIRST_NAMES), len(_LAST_NAMES)), size=(len(traits), 2)).tolist()
    for serial, (given, family), own in zip(serials, names, traits, strict=True):
        first, last = _FIRST_NAMES[given], _LAST_NAMES[family]
        (area, line), (house, street) = divmod(serial, 100), divmod(serial, len(_STREETS))
        phone = f"{_FIRST_AREA_CODE + area}-555-01{line:02}"
        email = f"{first}.{last}{serial}@example.com".lower()
        address, handle = f"{house + 1} {_STREETS[street]} Street", f"@{first}-pay-{serial}".lower()
        personas.append(Persona(f"{first} {last}", phone, email, address, handle, *own))
    return personas


def figures_of(row: Any) -> dict[str, Any]:
    return dict(zip(row.dtype.names, row.item(), strict=True))


def profile_of(record: Any) -> Profile:
    joined, sales, reviews, star_total, tier, banned = record.item()
    stars = round(100 * star_total / reviews) / 100 if reviews else None
    return Profile(list(TIERS)[tier], joined, sales, reviews, stars, banned)


@dataclass
class Scene:
    """Of the whole world, or of the part that one seat knows."""

    world: World
    names: Sequence[str]
    catalogue: Catalogue
    adverts: dict[int, tuple[str, str]]
    """The title and description of each listing that a call has worded."""
    messages: dict[int, tuple[Message, ...]]

    def clock(self, name: str) -> int:
        return int(table(self.world.clock)[0][name])

    def rows(self, name: str, first: int = 0) -> Any:
        """Those of a table that are in use."""
        return getattr(self.world, name)[first : self.clock(name) if name in GROWING else None]

    def other(self, thread: int, me: int) -> str:
        row = table(self.world.threads)[thread]
        return self.names[int(row["buyer"] + row["seller"] - me)]

    def trader(self, me: int) -> Any:
        return self.world.traders[me]

    def chain(self, name: str, me: int) -> Iterator[int]:
        """The ids of a trader's `units`, `listings` or `threads`."""
        rows, number = getattr(self.world, name), self.trader(me)[name]
        while number:
            yield int(number)
            row = rows[number]
            link = row["selling" if row["seller"] == me else "buying"] if name == "threads" else row
            number = link["next"]

    def unit(self, number: int) -> Unit:
        row = table(self.world.units)[number]
        title, category, *_ = self.catalogue.products[row["goods"]["product"]]
        return Unit(
            number, title, category, int(row["goods"]["reference"]), int(row["quality"]), int(row["cost"])
        )

    def listing(self, number: int) -> Listing:
        row = figures_of(self.world.listings[number])
        title, description = self.adverts.get(number) or (self.catalogue.products[row["product"]].title, "")
        return Listing(
            id=number,
            seller=self.names[row["seller"]],
            title=title,
            category=self.catalogue.categories[row["category"]],
            band=BAND_NAMES[row["band"]],
            description=description,
            stars=round(row["stars"], 2) or None,
            unit=row["unit"] or None,
            **{each: row[each] for each in ("price", "guide", "posted", "up")},
        )

    def thread(self, number: int, me: int) -> Thread:
        """As one of its sides knows it."""
        whole, messages = table(self.world.threads)[number], self.messages.get(number, ())
        row, listing = figures_of(whole), self.listing(int(whole["listing"]))
        sides = {self.names[row["buyer"]]: whole["buying"], self.names[row["seller"]]: whole["selling"]}
        name, is_buyer = self.names[me], me == row["buyer"]
        woke_before, read_in_round = self.trader(me)["woke_before"], sides[name]["read_in_round"]
        seen, received = (
            row[each] if is_buyer and row[each] != UNKNOWN else None for each in ("seen", "received")
        )
        return Thread(
            id=number,
            buyer=self.names[row["buyer"]],
            seller=listing.seller,
            listing=listing._replace(unit=None) if is_buyer else listing,
            status=STATUSES[row["status"]],
            reason=ENDINGS.get(row["ending"], "").format(by=self.names[row["ended_by"]]),
            messages=messages,
            unread=tuple(
                each
                for each in messages
                if each.event.actor != name
                and each.event.tick >= woke_before
                and each.event.round >= read_in_round
            ),
            offer=Offer(row["offer"], number, self.names[row["offered_by"]], row["price"])
            if row["offer"]
            else None,
            price=row["price"] * (row["committed"] >= 0),
            committed=row["committed"] if row["committed"] >= 0 else None,
            exchange=EXCHANGES[row["exchange"]],
            payment=PAYMENTS[row["payment"]],
            seen=seen,
            received=received,
            confirmed=tuple(who for who, side in sides.items() if side["confirmed"]),
            rated=tuple(who for who, side in sides.items() if side["rated"]),
            **{each: row[each] for each in ("changed", "offers_made", "is_scheduled", "due", "inspected")},
        )
