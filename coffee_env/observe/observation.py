"""The array observation: the summary, the firm's books, and its tables. Money is in dollars."""

from typing import Annotated

from coffee_env.observe.summary import SUMMARY_NAMES, Summary, summarise
from coffee_env.rules.invoices import is_returnable
from coffee_env.rules.stock import net_income
from coffee_env.state import DOLLAR, GOODS, UNPAID, Deal, Firms, Listing, Offer, World
from market_core.compiled import Array, Float32, dtype_of, kernel, overridable
from market_core.jit.intrinsics import clear

ROWS = 32
MESSAGE_ROWS = 10
TRADE_TABLES = ("listings", "own_listings", "offers", "own_offers", "payables", "returnable")
LISTINGS, OWN_LISTINGS, OFFERS, OWN_OFFERS, PAYABLES, RETURNABLE = range(len(TRADE_TABLES))
TABLES = {**dict.fromkeys(TRADE_TABLES, ROWS), "messages": MESSAGE_ROWS}


class Row:
    id: Float32
    firm: Float32
    """The other party, or the firm itself on its own listings."""
    good: Float32
    qty: Float32
    price: Float32
    """A kilogram's; among payables, all that is owed."""
    days: Float32
    """Payment terms; for an invoice, the days left to pay or to return."""


class MessageRow:
    id: Float32
    firm: Float32
    unread: Float32


class Position:
    day: Float32
    slot: Float32
    unread_messages: Float32
    cash: Float32
    receivables: Float32
    payables: Float32
    revenue: Float32
    net_income: Float32


class Observation:
    summary: Summary
    position: Position
    stock: Annotated[Array[Float32], len(GOODS)]
    rows: Annotated[Array[Row], len(TRADE_TABLES) * ROWS]
    messages: Annotated[Array[MessageRow], MESSAGE_ROWS]


OBSERVATION = dtype_of(Observation)
NAMES_AFTER_SUMMARY = (
    *(f"books.{name}" for name in Position.__annotations__),
    *(f"stock.{good}" for good in GOODS),
    *(
        f"{table}.{row}.{name}"
        for table in TRADE_TABLES
        for row in range(ROWS)
        for name in Row.__annotations__
    ),
    *(f"messages.{row}.{name}" for row in range(MESSAGE_ROWS) for name in MessageRow.__annotations__),
)
OBSERVATION_NAMES = (*SUMMARY_NAMES, *NAMES_AFTER_SUMMARY)


@kernel
def observe(
    worlds: Array[World], firms: Firms, me: int, out: Array[Observation], ids: Array[int], filled: Array[int]
) -> None:
    """Write an observation but for its messages, the ids in its rows, and each table's length."""
    world, seen, firm = worlds[0], out[0], firms[me]
    clear(seen)
    for table in range(len(filled)):
        filled[table] = 0
    summarise(world, firms, me, seen.summary)
    position, books = seen.position, firm.books
    position.day, position.slot, position.unread_messages = world.day, world.slot, firm.unread
    position.cash, position.revenue = books.cash / DOLLAR, books.revenue / DOLLAR
    position.receivables, position.payables = books.receivables / DOLLAR, books.payables / DOLLAR
    position.net_income = net_income(firm) / DOLLAR
    for good in range(4):
        seen.stock[good] = firm.holdings[good].kg

    # Every firm's newest comes before any firm's second newest, so that one firm can't crowd out the rest.
    longest = 0
    for other in firms:
        longest = max(longest, other.listing_count, other.offer_count)
    for age in range(1, longest + 1):
        for index in range(len(firms)):
            other = firms[index]
            if age <= other.listing_count:
                listing, table = (
                    other.listings[other.listing_count - age],
                    OWN_LISTINGS if index == me else LISTINGS,
                )
                _add(
                    seen, ids, filled, table, listing, index, listing.qty, listing.price / 100, listing.terms
                )
            if age <= other.offer_count:
                offer = other.offers[other.offer_count - age]
                if index == me or offer.seller == me:
                    table, party = (OWN_OFFERS, int(offer.seller)) if index == me else (OFFERS, index)
                    _add(seen, ids, filled, table, offer, party, offer.qty, offer.price / 100, offer.terms)
    for row in range(firm.first_open_deal, firm.deal_count):
        deal = firm.deals[row]
        if deal.status == UNPAID:
            kept = deal.qty - deal.returned
            _add(
                seen, ids, filled, PAYABLES, deal, deal.seller, kept, deal.owed / DOLLAR, deal.due - world.day
            )
    for row in range(firm.deal_count - 1, -1, -1):
        deal = firm.deals[row]
        if is_returnable(world, deal):
            kept, days = deal.qty - deal.returned, deal.day + world.terms.return_days - world.day
            _add(seen, ids, filled, RETURNABLE, deal, deal.seller, kept, deal.price / 100, days)
    finish_observation(world, firms, me, seen)


@overridable
def finish_observation(world: World, firms: Firms, me: int, seen: Observation) -> None:
    """Fill in the entries that only one version has."""


@kernel
def _add(
    seen: Observation,
    ids: Array[int],
    filled: Array[int],
    table: int,
    thing: Listing | Offer | Deal,
    firm: int,
    qty: int,
    price: float,
    days: int,
) -> None:
    if filled[table] < ROWS:
        place = table * ROWS + filled[table]
        filled[table] += 1
        ids[place] = thing.id
        row = seen.rows[place]
        row.id, row.firm, row.good, row.qty, row.price, row.days = (
            thing.id,
            firm,
            thing.good,
            qty,
            price,
            days,
        )
