"""The coffee market in words: the text observation, and the figures that refusals give."""

from collections.abc import Sequence
from typing import Any

from coffee_env.observe.conversions import fields_of, table_of
from coffee_env.observe.view import View
from coffee_env.rules.production import allowance_left
from coffee_env.rules.stock import net_income, room
from coffee_env.state import (
    DOLLAR,
    FARMER,
    GOODS,
    GRADES,
    RETAILER,
    SETTLED,
    STATUSES,
    UNPAID,
)

GRADE_NUMBERS = range(len(GRADES))


def money(micros: int) -> str:
    return f"{'-' if micros < 0 else ''}${abs(micros) / DOLLAR:,.2f}"


def stock_in_words(firm: Any, field: str = "kg") -> str:
    held = zip(GOODS, firm["holdings"][field].tolist(), strict=True)
    return ", ".join(f"{kg} {good}" for good, kg in held if kg) or "nothing"


def allowance_in_words(world: Any, firm: Any) -> str:
    if firm["role"] == FARMER:
        return ", ".join(
            f"{allowance_left(world, firm, grade)} {GOODS[2 * grade]}" for grade in GRADE_NUMBERS
        )
    return f"{allowance_left(world, firm, 0)} kg of green"


def describe(view: View, names: Sequence[str], news: Sequence[str]) -> str:
    world, firm = view.world, view.firms[view.me]
    day, terms, books = int(world["day"]), world["terms"], fields_of(firm["books"])
    clock = f"Day {day} (the last is {terms['days'] - 1}), with {terms['slots'] - world['slot']} slots left."
    lines = [
        f"{names[view.me]}. {closed(world, firm) or clock}",
        f"Cash {money(books.cash)}, receivables {money(books.receivables)}, "
        f"payables {money(books.payables)}. Revenue so far {money(books.revenue)}, "
        f"net income {money(net_income(firm))}.",
        f"On hand: {stock_in_words(firm)}. In process: {stock_in_words(firm, 'in_process')}. "
        f"On order: {stock_in_words(firm, 'on_order')}. Room for {room(world, firm)} kg more.",
        shop_in_words(firm)
        if firm["role"] == RETAILER
        else f"Allowance left today: {allowance_in_words(world, firm)}.",
        *_shipments(view, names),
        _waiting(view),
    ]
    return "\n".join(lines + closing_lines(view.firms, names, news))


def closed(world: Any, firm: Any) -> str:
    """Why the firm has no more days, if it has none."""
    return "You are bankrupt." if firm["bankrupt"] else "The market has closed." if world["over"] else ""


def closing_lines(firms: Any, names: Sequence[str], news: Sequence[str]) -> list[str]:
    bankrupt = [name for name, is_bankrupt in zip(names, firms["bankrupt"], strict=True) if is_bankrupt]
    lines = [f"Bankrupt: {', '.join(bankrupt)}."] if bankrupt else []
    return [*lines, "News:", *(f"- {item}" for item in news)] if news else lines


def shop_in_words(firm: Any) -> str:
    lines = zip(GOODS[1::2], map(fields_of, firm["lines"]), strict=True)
    return " ".join(
        f"{good}: ${line.shelf_price / 100:.2f} on the shelf, {line.shop_sales} sold yesterday."
        for good, line in lines
    )


def _shipments(view: View, names: Sequence[str]) -> list[str]:
    """Those on their way, those that arrived or were lost this morning, and recent returns."""
    today, lines = view.world["day"], []
    for buyer, firm in zip(names, view.firms, strict=True):
        deals = firm["deals"][: firm["deal_count"]]
        for deal in map(fields_of, deals[deals["day"] >= today]):
            route = f"from {names[deal.seller]}" if buyer == names[view.me] else f"to {buyer}"
            delivered = deal.status in (UNPAID, SETTLED)
            fate = "delivered" if delivered else STATUSES[deal.status].replace("_", " ")
            lines.append(
                f"Deal {deal.id}: {deal.qty} {GOODS[deal.good]} {route} at ${deal.price / 100:.2f}, {fate}."
            )
        for deal in map(fields_of, deals[(deals["returned"] > 0) & (deals["returned_on"] >= today - 1)]):
            lines.append(f"Deal {deal.id}: {buyer} has returned {deal.returned} of {deal.qty} kg.")
    return lines


def _waiting(view: View) -> str:
    firm, firms = view.firms[view.me], view.firms
    due = sum(deal.status == UNPAID and deal.due <= view.world["day"] for deal in table_of(firm, "open_deal"))
    return (
        f"Offers to you: {firms['offer_count'].sum() - firm['offer_count']}. "
        f"Your offers: {firm['offer_count']}. "
        f"Others' listings: {firms['listing_count'].sum() - firm['listing_count']}. "
        f"Your listings: {firm['listing_count']}. Invoices due: {due}. Unread messages: {firm['unread']}."
    )
