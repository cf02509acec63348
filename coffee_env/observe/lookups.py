"""The handlers of the tools that only read."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from coffee_env.exchange import Exchange
from coffee_env.observe.conversions import fields_of, rounded_dollars, table_of
from coffee_env.observe.periods import first_day_of
from coffee_env.rules.stock import net_income, room
from coffee_env.state import GOODS, IN_TRANSIT, SETTLED, STATUSES, UNPAID
from market_core import Json, Refusal

PAGE = 30


def paged(name: str, rows: Sequence[Json], page: int, size: int = PAGE) -> Json:
    pages = max(1, math.ceil(len(rows) / size))
    if page > pages:
        raise Refusal(f"The last page is {pages}.")
    return {
        name: list(rows[(page - 1) * size : page * size]),
        "count": len(rows),
        "page": page,
        "pages": pages,
    }


def _newest_first(rows: Iterator[Json], key: str) -> list[Json]:
    return sorted(rows, key=lambda row: -row[key])


def _all(market: Exchange, kind: str) -> Iterator[tuple[str, Any]]:
    for name, firm in zip(market.agents, market.firms, strict=True):
        for row in table_of(firm, kind):
            yield name, row


def own_rows(market: Exchange, agent: str, kind: str) -> Iterator[tuple[str, str, Any]]:
    """The buyer, the seller and the row, for each offer or deal that the firm is party to."""
    for buyer, row in _all(market, kind):
        if buyer == agent or row.seller == market.places[agent]:
            yield buyer, market.agents[row.seller], row


def listing_row(seller: str, listing: Any) -> Json:
    return {
        "listing_id": listing.id,
        "seller": seller,
        "item_id": GOODS[listing.good],
        "qty": listing.qty,
        "asking_price": listing.price / 100,
        "payment_terms_days": listing.terms,
        "day": listing.day,
    }


def view_listings(market: Exchange, agent: str, item_id: str | None, only_others: bool, page: int) -> Json:
    rows = (
        market.listing_row(agent, seller, listing)
        for seller, listing in _all(market, "listing")
        if item_id in (None, GOODS[listing.good]) and not (only_others and seller == agent)
    )
    return paged("listings", _newest_first(rows, "listing_id"), page)


def offer_row(market: Exchange, buyer: str, seller: str, offer: Any) -> Json:
    notes = market.mail.offer_notes
    return {
        "offer_id": offer.id,
        "listing_id": offer.listing_id,
        "buyer": buyer,
        "seller": seller,
        "item_id": GOODS[offer.good],
        "qty": offer.qty,
        "offered_price": offer.price / 100,
        "payment_terms_days": offer.terms,
        "day": offer.day,
        **({"message": notes[offer.id]} if offer.id in notes else {}),
    }


def is_wanted(direction: str, agent: str, buyer: str) -> bool:
    return direction in ("all", "outgoing" if buyer == agent else "incoming")


def pending_offers(market: Exchange, agent: str, direction: str) -> list[Json]:
    rows = (
        offer_row(market, buyer, seller, offer)
        for buyer, seller, offer in own_rows(market, agent, "offer")
        if is_wanted(direction, agent, buyer)
    )
    return _newest_first(rows, "offer_id")


def view_offers(market: Exchange, agent: str, direction: str, page: int) -> Json:
    return paged("offers", pending_offers(market, agent, direction), page)


def deal_row(market: Exchange, buyer: str, deal: Any) -> Json:
    row = {
        "deal_id": deal.id,
        "buyer": buyer,
        "seller": market.agents[deal.seller],
        "item_id": GOODS[deal.good],
        "qty": deal.qty,
        "price": deal.price / 100,
        "payment_terms_days": deal.terms,
        "status": STATUSES[deal.status],
    }
    if deal.status == IN_TRANSIT:
        row["expected_day"] = deal.day
    if deal.status in (UNPAID, SETTLED):
        row |= {"delivered_day": deal.day, "due_day": deal.due}
    if deal.returned:
        row |= {"returned_kg": deal.returned, "reason": market.mail.return_reasons.get(deal.id, "")}
    return row


def view_deals(market: Exchange, agent: str, page: int) -> Json:
    rows = (market.deal_row(buyer, deal) for buyer, _, deal in own_rows(market, agent, "deal"))
    return paged("deals", _newest_first(rows, "deal_id"), page)


def _invoices(
    market: Exchange,
    agent: str,
    owing: bool,
    only_overdue: bool,
    counterparty: str | None,
    limit: int,
    page: int,
) -> Json:
    today = market.day
    unpaid = sorted(
        (deal.due, deal.id, seller if owing else buyer, deal.owed)
        for buyer, seller, deal in own_rows(market, agent, "open_deal")
        if deal.status == UNPAID and (buyer == agent) == owing
    )
    shown = [row for row in unpaid if counterparty in (None, row[2]) and (row[0] < today or not only_overdue)]
    rows = [
        {
            "invoice_id": number,
            "counterparty": party,
            "outstanding": rounded_dollars(owed),
            "due_day": due,
        }
        for due, number, party, owed in shown
    ]
    return {
        "total": rounded_dollars(sum(owed for *_, owed in shown)),
        "overdue": rounded_dollars(sum(owed for due, *_, owed in shown if due < today)),
        **paged("invoices", rows, page, limit),
    }


def view_payables(market: Exchange, agent: str, **filters: Any) -> Json:
    return _invoices(market, agent, True, **filters)


def view_receivables(market: Exchange, agent: str, **filters: Any) -> Json:
    return _invoices(market, agent, False, **filters)


def view_trial_balance(market: Exchange, agent: str, period: str | None = None) -> Json:
    place, first = market.places[agent], first_day_of(period or "", market.day)
    firm = market.firms[place].copy()
    sheet = ("cash", "stock", "in_process", "in_transit", "receivables", "payables")
    income = (
        "revenue",
        "cost_of_goods",
        "fixed_costs",
        "spoilage",
        "write_offs",
        *market.other_expenses,
        "interest",
    )
    if first - 1 in market.closing_books:
        for line in income:
            firm["books"][line] -= market.closing_books[first - 1][place][line]
    else:
        first = 0
    books = vars(fields_of(firm["books"])) | {
        "stock": firm["holdings"]["value"].sum(),
        "net_income": net_income(firm),
    }
    holdings = zip(GOODS, map(fields_of, firm["holdings"]), strict=True)
    return {
        **({"period": f"day {first} to day {market.day}"} if period is not None else {}),
        "balance_sheet": {line: rounded_dollars(books[line]) for line in sheet},
        "income_statement": {line: rounded_dollars(books[line]) for line in (*income, "net_income")},
        "stock": {
            good: {
                "on_hand": held.kg,
                "in_process": held.in_process,
                "on_order": held.on_order,
                "average_cost": rounded_dollars(held.value // held.kg) if held.kg else None,
            }
            for good, held in holdings
        },
        "room_kg": room(market.world_record, firm),
    }


def view_market_aggregate(market: Exchange, agent: str, days_back: int) -> Json:
    return {"sales": [dict(row) for evening in market.sales_history[-days_back:] for row in evening.market]}


def view_consumer_sales(market: Exchange, agent: str, since_day: int | None, page: int) -> Json:
    evenings = reversed(market.sales_history[since_day:])
    return paged("sales", [dict(row) for evening in evenings for row in evening.shops[agent]], page)


def view_messages(
    market: Exchange,
    agent: str,
    counterparty: str | None,
    since_day: int | None,
    limit: int,
    page: int,
    thread_id: int | None = None,
) -> Json:
    mail = market.mail
    rows = [
        {
            "message_id": message.id,
            "day": message.day,
            "sender": message.sender,
            "recipient": message.recipient,
            "title": message.title,
            "unread": message.recipient == agent and message.id not in mail.read,
        }
        for message in reversed(mail.messages)
        if agent in (message.sender, message.recipient)
        and counterparty in (None, message.sender, message.recipient)
        and message.day >= (since_day or 0)
        and thread_id in (None, message.thread or message.id)
    ]
    return paged("messages", rows, page, limit)


def read_message(market: Exchange, agent: str, message_id: int) -> Json:
    mail = market.mail
    message = mail.messages[message_id - 1] if message_id <= len(mail.messages) else None
    if message is None or agent not in (message.sender, message.recipient):
        raise Refusal(f"You have no message {message_id}. view_messages lists yours.")
    if message.recipient == agent and message_id not in mail.read:
        mail.read.add(message_id)
        market.firms["unread"][market.places[agent]] -= 1
    about = {"ref_listing_id": message.listing_id} if message.listing_id else {}
    return {
        "day": message.day,
        "sender": message.sender,
        "title": message.title,
        "body": message.body,
        **about,
    }
