"""What one firm may know: a world with everything else left blank.

Scripts run the same kernels on this copy as the vector env runs on the world itself. That both give the same
episode shows that they read no secret.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coffee_env.mail import Message
from coffee_env.state import FIRM, WORLD, Firm, Firms, World
from market_core.compiled import Array, kernel


@dataclass(frozen=True, slots=True)
class View:
    world: Any
    """A `World` record."""
    firms: Any
    """An array of `Firm` records."""
    me: int
    inbox: Sequence[Message]
    """The latest messages to the firm, newest first."""


def view_of(world: Any, firms: Any, me: int, inbox: Sequence[Message]) -> View:
    seen_worlds, seen_firms = np.zeros(1, WORLD), np.zeros(len(firms), FIRM)
    _copy_what_is_known(world, firms, me, seen_worlds, seen_firms)
    return View(seen_worlds[0], seen_firms, me, inbox)


@kernel
def _copy_what_is_known(
    world: World, firms: Firms, me: int, seen_worlds: Array[World], seen_firms: Firms
) -> None:
    seen = seen_worlds[0]
    seen.day, seen.slot, seen.over, seen.terms = world.day, world.slot, world.over, world.terms
    for grade in range(2):
        seen.takings[grade] = world.takings[grade]
    for index in range(len(firms)):
        if index == me:
            seen_firms[me] = firms[me]
            seen_firms[me].loyalty = 0
            for row in range(len(firms[me].deals)):
                seen_firms[me].deals[row].cost = 0  # the seller's secret
        else:
            _copy_public_face(firms[index], me, seen_firms[index])


@kernel
def _copy_public_face(firm: Firm, me: int, seen: Firm) -> None:
    seen.role, seen.bankrupt, seen.listing_count = firm.role, firm.bankrupt, firm.listing_count
    for good in range(4):
        seen.stalls[good] = firm.stalls[good]
    for row in range(firm.listing_count):
        seen.listings[row] = firm.listings[row]
    for row in range(firm.offer_count):
        if firm.offers[row].seller == me:
            seen.offers[seen.offer_count] = firm.offers[row]
            seen.offer_count += 1
    for row in range(firm.deal_count):
        if firm.deals[row].seller == me:
            seen.deals[seen.deal_count] = firm.deals[row]
            seen.deal_count += 1
