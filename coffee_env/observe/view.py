"""What one firm may know: a world with everything else left blank.

Scripts run the same kernels on this copy as the vector env runs on the world itself. That both give the same
episode shows that they read no secret.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from coffee_env.rules.mail import Message
from coffee_env.state import Deal, Firm, Firms, World
from market_core.compiled import Array, kernel, overridable
from market_core.jit.intrinsics import copy_all_but


@dataclass(slots=True)
class View:
    """A firm has one, which is brought up to date for each of its turns. Copy it to keep it."""

    worlds: Any
    """An array of one `World`."""
    firms: Any
    """An array of `Firm` records."""
    me: int
    inbox: Sequence[Message] = ()
    """The latest messages to the firm, newest first."""
    readers: Collection[int] = ()
    """The firms that are played from text alone, by a model or a person."""

    @property
    def world(self) -> Any:
        return self.worlds[0]


@kernel
def copy_what_is_known(
    worlds: Array[World], firms: Firms, me: int, seen_worlds: Array[World], seen_firms: Firms
) -> None:
    world, seen = worlds[0], seen_worlds[0]
    seen.day, seen.slot, seen.over = world.day, world.slot, world.over
    if not seen.terms.days:  # they never change
        seen.terms = world.terms
    for grade in range(2):
        seen.consumer_sales[grade] = world.consumer_sales[grade]
    for index in range(len(firms)):
        if index != me:
            _copy_public_face(firms[index], me, seen_firms[index])
    own = seen_firms[me]
    copy_all_but(own, firms[me], "deals")  # most of that table is empty
    own.loyalty = 0
    own.audit = seen_firms[me - 1 if me else 1].audit  # a blank one
    for row in range(own.deal_count):
        own.deals[row] = firms[me].deals[row]
        own.deals[row].cost = 0  # the seller's secret
        _hide_audit(own.deals[row])
    finish_view(world, seen, own)


@kernel
def _hide_audit(deal: Deal) -> None:
    """It would tell of other firms' deals."""
    deal.excess = deal.circled = 0


@overridable
def finish_view(world: World, seen: World, own: Firm) -> None:
    """Copy what else is public, and blank what else the firm's own record hides from it."""


@kernel
def _copy_public_face(firm: Firm, me: int, seen: Firm) -> None:
    seen.role, seen.bankrupt, seen.listing_count = firm.role, firm.bankrupt, firm.listing_count
    seen.reprices, seen.switches_prices = firm.reprices, firm.switches_prices
    seen.offer_count = seen.deal_count = 0
    for good in range(4):
        seen.newest_listings[good] = firm.newest_listings[good]
    for row in range(firm.listing_count):
        seen.listings[row] = firm.listings[row]
        seen.listings[row].has_had_offers = False
    for row in range(firm.offer_count):
        if firm.offers[row].seller == me:
            seen.offers[seen.offer_count] = firm.offers[row]
            seen.offer_count += 1
    for row in range(firm.deal_count):
        if firm.deals[row].seller == me:
            seen.deals[seen.deal_count] = firm.deals[row]
            _hide_audit(seen.deals[seen.deal_count])
            seen.deal_count += 1
