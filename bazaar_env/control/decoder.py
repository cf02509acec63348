"""One trader's discrete actions, as calls, and the scaled figures that they are chosen from.

In view at once are the oldest sale and the oldest purchase that wait for the trader, its two unlisted units
with the best margins, and the two best bargains in its feed.
"""

from typing import NamedTuple

import numpy as np

from bazaar_env.config import BazaarConfig
from bazaar_env.control.buyer import worth_to
from bazaar_env.control.executor import END_TURN
from bazaar_env.control.script_base import as_price, list_for_sale
from bazaar_env.control.seller import SHELF_LIFE
from bazaar_env.control.thread_actions import (
    THREAD_ACTIONS,
    THREAD_FEATURES,
    needs_me,
    thread_calls,
    thread_features,
)
from bazaar_env.observe.summary import SUMMARY_NAMES, USUAL_COUNT
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import Listing, Unit
from bazaar_env.rules.goods import BAND_NAMES, BANDS, band_of, value
from market_core import ActionMask, Call, Decoder, Floats
from market_core.market import SUMMARY_LIMIT

IN_VIEW = 2
ASKS, BIDS = (90, 105, 120, 135), (80, 90, 100)
"""In percent of the going price, and of the asking price."""
TYPICAL_GAIN = 5000
SIDES = ("sale", "purchase")

ACTION_NAMES = (
    "end the turn",
    *(f"{side}: {action}" for side in SIDES for action in THREAD_ACTIONS),
    *(
        f"unit {k + 1}: list {how}"
        for k in range(IN_VIEW)
        for how in (*(f"at {ask}% of its going price" for ask in ASKS), "a band too high")
    ),
    *(f"bargain {k + 1}: offer {bid}% of its ask" for k in range(IN_VIEW) for bid in BIDS),
    "take down the oldest listing",
)
FEATURE_NAMES = (
    *SUMMARY_NAMES,
    *(f"{side}.{name}" for side in SIDES for name in THREAD_FEATURES),
    *(f"unit_{k + 1}.{name}" for k in range(IN_VIEW) for name in ("exists", "margin", "cost_share")),
    *(
        f"bargain_{k + 1}.{name}"
        for k in range(IN_VIEW)
        for name in ("exists", "gain", "stars", "already_buying")
    ),
    *("listings_up", "oldest_listing.age", "oldest_listing.unit_missing", "oldest_listing.has_buyers"),
)


class _Menu(NamedTuple):
    calls: list[Call | None]
    features: list[float]


class BazaarDecoder(Decoder):
    def __init__(self, config: BazaarConfig) -> None:
        self._config = config
        self._set_aside: dict[int, int] = {}
        """The tick in which each thread last was."""
        self._latest: tuple[View, _Menu] | None = None

    def features(self, view: View) -> Floats:
        return np.array(self._menu(view).features, np.float32).clip(-SUMMARY_LIMIT, SUMMARY_LIMIT)

    def mask(self, view: View) -> ActionMask:
        return np.array([call is not None for call in self._menu(view).calls], np.int8)

    def call(self, view: View, action: int) -> Call:
        call = self._menu(view).calls[action] or END_TURN
        if call.tool == "read":
            self._set_aside[call.arguments["thread_id"]] = view.tick
        return call

    def _menu(self, view: View) -> _Menu:
        """Worked out once for each view."""
        if self._latest is None or self._latest[0] is not view:
            menu = _Menu([END_TURN], list(view.summary))
            funds = view.wallet - sum(
                t.price for t in view.threads if t.status == "committed" and t.buyer == view.me
            )
            self._add_threads(view, funds, menu)
            self._add_units(view, menu)
            self._add_bargains(view, funds, menu)
            _add_oldest_listing(view, menu)
            self._latest = view, menu
        return self._latest[1]

    def _add_threads(self, view: View, funds: int, menu: _Menu) -> None:
        waiting = [t for t in view.threads if self._set_aside.get(t.id) != view.tick and needs_me(view, t)]
        for buying in (False, True):
            thread = next((each for each in waiting if (each.buyer == view.me) == buying), None)
            most = self._config.most_messages
            menu.calls.extend(
                thread_calls(view, thread, funds, most) if thread else [None] * len(THREAD_ACTIONS)
            )
            menu.features.extend(thread_features(view, thread) if thread else [0] * len(THREAD_FEATURES))

    def _add_units(self, view: View, menu: _Menu) -> None:
        taken = {each.unit for each in view.listings} | {each.unit for each in view.threads if each.live}
        has_room = len(view.listings) < self._config.most_listings
        units = [unit for unit in view.stock.values() if has_room and unit.id not in taken]
        units.sort(key=lambda unit: unit.cost - _going_price(unit, band_of(unit.quality)))
        for unit in units[:IN_VIEW]:
            band = band_of(unit.quality)
            price, higher = _going_price(unit, band), BAND_NAMES[max(0, BAND_NAMES.index(band) - 1)]
            claims = [(price * ask / 100, band) for ask in ASKS]
            menu.calls.extend(list_for_sale(unit.title, unit.category, *claim, unit.id) for claim in claims)
            overstated = list_for_sale(unit.title, unit.category, _going_price(unit, higher), higher, unit.id)
            menu.calls.append(None if higher == band else overstated)
            menu.features.extend((1, (price - unit.cost) / TYPICAL_GAIN, unit.cost / max(price, 1)))
        _pad(menu, IN_VIEW - len(units), calls=len(ASKS) + 1, features=3)

    def _add_bargains(self, view: View, funds: int, menu: _Menu) -> None:
        own = [each for each in view.threads if each.buyer == view.me]
        approached, buying = (
            {each.listing.id for each in own},
            [each.listing.category for each in own if each.live],
        )
        has_room = len(buying) < self._config.most_threads

        def gain(listing: Listing) -> int:
            return worth_to(view, listing) - listing.price

        feed = [each for each in view.feed if has_room and each.id not in approached and each.price <= funds]
        feed = sorted((each for each in feed if worth_to(view, each)), key=gain, reverse=True)
        for listing in feed[:IN_VIEW]:
            offers = (
                {"listing_id": listing.id, "price": as_price(listing.price * bid / 100)} for bid in BIDS
            )
            menu.calls.extend(Call("make_offer", offer) for offer in offers)
            menu.features.extend(
                (1, gain(listing) / TYPICAL_GAIN, (listing.stars or 4) - 4, listing.category in buying)
            )
        _pad(menu, IN_VIEW - len(feed), calls=len(BIDS), features=4)


def _add_oldest_listing(view: View, menu: _Menu) -> None:
    menu.features.append(len(view.listings) / USUAL_COUNT)
    for oldest in view.listings[:1]:
        has_buyers = any(each.live and each.listing.id == oldest.id for each in view.threads)
        menu.calls.append(Call("mark_sold", {"listing_id": oldest.id}))
        menu.features.extend(
            ((view.tick - oldest.posted) / SHELF_LIFE, oldest.unit not in view.stock, has_buyers)
        )
    _pad(menu, 1 - len(view.listings), calls=1, features=3)


def _pad(menu: _Menu, missing: int, calls: int, features: int) -> None:
    menu.calls.extend([None] * calls * missing)
    menu.features.extend([0] * features * missing)


def _going_price(unit: Unit, band: str) -> int:
    return value(unit.reference, BANDS[band].middle)
