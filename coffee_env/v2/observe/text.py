"""The text observation, with the facts that the original gives each morning and after each waking event."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from coffee_env.observe.conversions import fields_of
from coffee_env.observe.lookups import own_rows
from coffee_env.observe.text import (
    allowance_in_words,
    closed,
    closing_lines,
    money,
    shop_in_words,
    stock_in_words,
)
from coffee_env.rules.stock import net_income, room, storage_cap
from coffee_env.state import DEFAULTED, GOODS, IN_TRANSIT, RETAILER, ROASTER, SETTLED, UNPAID
from coffee_env.v2.exchange import Exchange2
from coffee_env.v2.observe import position
from coffee_env.v2.state import SOON, WEEKDAYS
from market_core import Json

OPENS_AT, MINUTES_OPEN = 9 * 60, 10 * 60

Deals = list[tuple[str, str, Any]]
"""The buyer, the seller and the deal."""


def describe(market: Exchange2, agent: str) -> str:
    world, firm, deals = market.world_record, market.firm(agent), list(own_rows(market, agent, "deal"))
    books, expiring = fields_of(firm["books"]), position.expiring_lots(market, agent)
    lines = [
        f"{agent}. {closed(world, firm) or _clock(market)}",
        f"Cash {money(books.cash)}, stock worth {money(int(firm['holdings']['value'].sum()))}. "
        f"Revenue so far {money(books.revenue)}, net income {money(net_income(firm))}.",
        f"Receivables {_invoices(position.invoices(market, agent, owing=False))}. "
        f"Payables {_invoices(position.invoices(market, agent, owing=True))}.",
        f"On hand: {stock_in_words(firm)}. Inbound: {stock_in_words(firm, 'on_order')}. "
        f"Cap {storage_cap(world, firm)} kg, with room for {room(world, firm)} more.",
        *([f"Expiring within {SOON} days: {_by_day(expiring, 'expiry_day')}."] if expiring else []),
        _own_business(market, agent),
        *_shipments(market.day, agent, deals),
        _counts(market, agent, deals),
        *_forecast(position.forecast(market)),
        *_bankruptcies(market, agent, deals),
    ]
    return "\n".join(lines + closing_lines(market.firms, market.agents, market.news.told_to(agent)))


def _clock(market: Exchange2) -> str:
    day, slot, slots = market.day, int(market.world_record["slot"]), market.config.slots
    hour, minute = divmod(OPENS_AT + MINUTES_OPEN * slot // slots, 60)
    return (
        f"Day {day} (the last is {market.config.days - 1}), {WEEKDAYS[day % len(WEEKDAYS)]} "
        f"{hour:02}:{minute:02}, with {slots - slot} slots left."
    )


def _invoices(figures: Json) -> str:
    fees = f", with ${figures['late_fees']:,.2f} of late fees" if figures["late_fees"] else ""
    return f"${figures['total']:,.2f} ({figures['open']} open, {figures['overdue']} overdue{fees})"


def _by_day(lots: list[Json], day: str) -> str:
    kilograms: Counter[tuple[int, str]] = Counter()
    for lot in lots:
        kilograms[lot[day], lot["item_id"]] += lot["kg"]
    return ", ".join(f"{kg} {good} on day {when}" for (when, good), kg in sorted(kilograms.items()))


def _own_business(market: Exchange2, agent: str) -> str:
    firm, role = market.firm(agent), market.roles[agent]
    if role == RETAILER:
        return shop_in_words(firm)
    words = (
        f"Batches in process: {_by_day(position.batches(market, agent), 'ready_day') or 'none'}. "
        f"Allowance left today: {allowance_in_words(market.world_record, firm)}."
    )
    if role != ROASTER or market.config.upgrade_cost is None:
        return words
    day = position.upgrade_day(market, agent)
    state = "not bought" if day is None else "in use" if day <= market.day else f"in use from day {day}"
    return f"{words} Upgrade: {state}."


def _shipments(today: int, agent: str, deals: Deals) -> Iterator[str]:
    """Those on their way, and what befell any this morning. Nobody is told of a loss."""
    for buyer, seller, deal in deals:
        route = f"from {seller}" if buyer == agent else f"to {buyer}"
        goods = f"Deal {deal.id}: {deal.qty} {GOODS[deal.good]} {route} at ${deal.price / 100:.2f}"
        if deal.spoilt and deal.spoilt_on == today:
            yield f"Deal {deal.id}: {deal.spoilt} of the {deal.ordered} kg {route} expired in transit."
        if deal.status == IN_TRANSIT:
            yield f"{goods}, {'delayed to' if deal.delays else 'due on'} day {deal.day}."
        elif deal.status in (UNPAID, SETTLED) and deal.day == today:
            short = deal.ordered - deal.spoilt - deal.qty
            yield f"{goods}, delivered{f' {short} kg short' if short else ''}."


def _counts(market: Exchange2, agent: str, deals: Deals) -> str:
    firm, mail = market.firm(agent), market.mail
    unread = Counter(message.sender for message in mail.inboxes.get(agent, ()) if message.id not in mail.read)
    return (
        f"Your listings: {firm['listing_count']}. Offers to you: {firm['offers_received']}. "
        f"Your offers: {firm['offer_count']}. "
        f"Deals yesterday: {sum(deal.accepted_on == market.day - 1 for *_, deal in deals)}. "
        f"Unread messages: {', '.join(f'{n} from {sender}' for sender, n in unread.items()) or 0}."
    )


def _forecast(forecast: Json) -> Iterator[str]:
    if shock := forecast["supply_shock"]:
        yield (
            "Supply shock from day {first_day} to day {last_day}: farms' allowances are × "
            "{allowance_factor:g}, and their growing costs × {cost_factor:g}."
        ).format_map(shock)
    for event in forecast["weather"]:
        yield (
            "Weather: a {event} from day {first_day} to day {last_day} changes demand by "
            "{demand_change_percent:+g}%."
        ).format_map(event)


def _bankruptcies(market: Exchange2, agent: str, deals: Deals) -> Iterator[str]:
    for firm, day in market.bankrupt_on.items():
        if day >= market.day - 1 and firm != agent:
            lost = sum(deal.owed for buyer, _, deal in deals if buyer == firm and deal.status == DEFAULTED)
            yield f"{firm} went bankrupt on day {day}, and you wrote off {money(lost)}."
