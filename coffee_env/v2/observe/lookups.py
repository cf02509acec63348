"""The second version's own look-ups, and what it adds to the first's."""

import math
from typing import Any

import numpy as np

from coffee_env.observe import lookups
from coffee_env.observe.conversions import fields_of
from coffee_env.observe.lookups import PAGE, is_wanted, offer_row, own_rows, paged, pending_offers
from coffee_env.rules.stock import storage_cap
from coffee_env.state import GOODS, IN_TRANSIT, RETAILER, ROASTER
from coffee_env.v2.exchange import Exchange2
from coffee_env.v2.observe import position
from coffee_env.v2.observe.position import expiry_day
from coffee_env.v2.rules.lots import ANY, note_expiries
from coffee_env.v2.state import Expiries
from market_core import Json, Refusal
from market_core.compiled import dtype_of

ENDED_PAGE = 10
DASHBOARD_ROWS, DASHBOARD_MESSAGES = 5, 8
DUE_SOON = 5
_EXPIRIES = dtype_of(Expiries)


def _range(expiries: tuple[int, int], prefix: str = "") -> Json:
    earliest, latest = map(expiry_day, expiries)
    return {f"{prefix}earliest_expiry": earliest, f"{prefix}latest_expiry": latest}


def listing_row(market: Exchange2, reader: str, seller: str, listing: Any) -> Json:
    row = lookups.listing_row(seller, listing) | _range(listing.expiries)
    if reader == seller:
        now: Any = np.zeros(1, _EXPIRIES)[0]
        note_expiries(market.firm(seller)["stock"][listing.good], ANY, market.day + 1, listing.qty, now)
        row |= _range(now.item(), "present_")
    return row


def deal_row(market: Exchange2, buyer: str, deal: Any) -> Json:
    mishaps = {
        "delays": deal.delays,
        "expired_in_transit_kg": deal.spoilt,
        "short_kg": deal.ordered - deal.spoilt - deal.qty,
    }
    return {
        **lookups.deal_row(market, buyer, deal),
        "accepted_day": deal.accepted_on,
        **_range(deal.expiries),
        **({"ordered_kg": deal.ordered} if deal.ordered != deal.qty else {}),
        **{name: figure for name, figure in mishaps.items() if figure},
    }


def view_inventory(market: Exchange2, agent: str, item_id: str | None, page: int) -> Json:
    return paged(
        "lots", [row for row in position.lots(market, agent) if item_id in (None, row["item_id"])], page
    )


def view_offers(market: Exchange2, agent: str, direction: str, page: int) -> Json:
    pending = pending_offers(market, agent, direction)
    ended = [
        (offer, how)
        for offer, how in reversed(market.news.ended)
        if agent in (offer.buyer, offer.seller) and is_wanted(direction, agent, offer.buyer)
    ]
    pages = max(1, math.ceil(len(pending) / PAGE), math.ceil(len(ended) / ENDED_PAGE))
    if page > pages:
        raise Refusal(f"The last page is {pages}.")
    return {
        "offers": [row | {"status": "pending"} for row in pending[(page - 1) * PAGE : page * PAGE]],
        "count": len(pending),
        "ended": [
            offer_row(market, offer.buyer, offer.seller, offer) | {"status": how}
            for offer, how in ended[(page - 1) * ENDED_PAGE : page * ENDED_PAGE]
        ],
        "page": page,
        "pages": pages,
    }


def view_market_aggregate(market: Exchange2, agent: str, days_back: int) -> Json:
    """Its window counts today."""
    sales = lookups.view_market_aggregate(market, agent, days_back - 1) if days_back > 1 else {"sales": []}
    return sales | {"forecast": position.forecast(market)}


def _links(market: Exchange2, message_id: int) -> Json:
    message = market.mail.messages[message_id - 1]
    links = {
        "thread_id": message.thread or message.id,
        "reply_to_message_id": message.reply_to,
        "ref_listing_id": message.listing_id,
        "ref_offer_id": message.offer_id,
    }
    return {name: number for name, number in links.items() if number}


def view_messages(market: Exchange2, agent: str, **filters: Any) -> Json:
    found = lookups.view_messages(market, agent, **filters)
    return found | {"messages": [row | _links(market, row["message_id"]) for row in found["messages"]]}


def read_message(market: Exchange2, agent: str, message_id: int) -> Json:
    return lookups.read_message(market, agent, message_id) | _links(market, message_id)


def view_dashboard(market: Exchange2, agent: str) -> Json:
    firm, books = market.firm(agent), lookups.view_trial_balance(market, agent)
    deals = own_rows(market, agent, "open_deal")
    listings = (fields_of(each) for each in firm["listings"][: firm["listing_count"]][::-1])
    tables = {
        "expiring_lots": position.expiring_lots(market, agent),
        "own_listings": [listing_row(market, agent, agent, listing) for listing in listings],
        "offers_in": pending_offers(market, agent, "incoming"),
        "offers_out": pending_offers(market, agent, "outgoing"),
        "shipments": [deal_row(market, buyer, deal) for buyer, _, deal in deals if deal.status == IN_TRANSIT],
        "payables_due": _due_soon(market, agent, lookups.view_payables),
        "receivables_due": _due_soon(market, agent, lookups.view_receivables),
    }
    return {
        "day": market.day,
        "cash": books["balance_sheet"]["cash"],
        "receivables": position.invoices(market, agent, owing=False),
        "payables": position.invoices(market, agent, owing=True),
        **{line: books["income_statement"][line] for line in ("revenue", "net_income")},
        "stock": {good: held for good, held in books["stock"].items() if any(held.values())},
        "cap_kg": storage_cap(market.world_record, firm),
        "room_kg": books["room_kg"],
        **_own_business(market, agent),
        **{name: rows[:DASHBOARD_ROWS] for name, rows in tables.items()},
        "rows_left_out": {name: n for name, rows in tables.items() if (n := len(rows[DASHBOARD_ROWS:]))},
        "messages": _new_messages(market, agent),
    }


def _due_soon(market: Exchange2, agent: str, look_up: Any) -> list[Json]:
    found = look_up(market, agent, only_overdue=False, counterparty=None, limit=10**6, page=1)
    return [row for row in found["invoices"] if row["due_day"] <= market.day + DUE_SOON]


def _own_business(market: Exchange2, agent: str) -> Json:
    if market.roles[agent] == RETAILER:
        lines = zip(GOODS[1::2], map(fields_of, market.firm(agent)["lines"]), strict=True)
        return {
            "shop": {
                good: {"price": line.shelf_price / 100, "sold_yesterday": line.shop_sales}
                for good, line in lines
            }
        }
    upgrade = {"upgraded_from_day": position.upgrade_day(market, agent)}
    return {"batches": position.batches(market, agent), **(upgrade if market.roles[agent] == ROASTER else {})}


def _new_messages(market: Exchange2, agent: str) -> list[Json]:
    """Today's and the unread, newest first."""
    read, inbox = market.mail.read, reversed(market.mail.inboxes.get(agent, []))
    return [
        {"message_id": m.id, "day": m.day, "sender": m.sender, "title": m.title, "unread": m.id not in read}
        for m in [m for m in inbox if m.day == market.day or m.id not in read][:DASHBOARD_MESSAGES]
    ]
