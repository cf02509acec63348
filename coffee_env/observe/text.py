"""The coffee market in words: the briefing, the text observation, and what a script says of its terms."""

from collections.abc import Sequence
from typing import Any

from coffee_env.config import CoffeeConfig
from coffee_env.control.buying import TERMS_ASKED
from coffee_env.control.selling import LONGEST_TERMS_GIVEN
from coffee_env.observe.conversions import fields_of, table_of
from coffee_env.observe.summary import input_of
from coffee_env.observe.view import View
from coffee_env.rules.production import allowance_left
from coffee_env.rules.stock import net_income, output_of, room
from coffee_env.state import (
    DOLLAR,
    FARMER,
    GOODS,
    GRADES,
    RETAILER,
    ROASTER,
    ROLES,
    SETTLED,
    STATUSES,
    UNPAID,
)

GRADE_NUMBERS = range(len(GRADES))


def money(micros: int) -> str:
    return f"{'-' if micros < 0 else ''}${abs(micros) / DOLLAR:,.2f}"


def briefing(config: CoffeeConfig, agent: str) -> str:
    role = config.roles[agent]
    first, last = config.festival_days
    festival = f" A festival lifts demand from day {first} to day {last}." if first < config.days else ""
    paragraphs = [
        f"You manage {agent}, a {ROLES[role]} in a coffee market, from day 0 to day {config.days - 1}. "
        f"The firms are {', '.join(config.roles)}. Farmers grow green coffee, roasters roast it, and "
        f"retailers sell it to consumers.{festival}",
        _goal(config),
        _bullets(
            "Your business",
            *_business(config, role),
            f"You start with ${config.opening_cash:,.0f} and pay ${config.fixed_cost[role]:g} each morning. "
            "If that takes your cash below zero you are bankrupt: your goods are written off, and the "
            "remaining days are still charged.",
            f"You can hold {config.storage_cap[role]} kg, counting goods on hand, in process and on order. "
            f"{config.spoilage_rate:.1%} of your stock spoils each night.",
        ),
        _bullets(
            "Trade",
            "Any firm may trade any good. A seller posts a listing, a buyer makes an offer on it, and the "
            "seller accepts. Neither expires, but an offer lapses when its listing closes.",
            "Goods are due the next morning, but may be late or lost. The seller bears a loss.",
            "Delivery issues an invoice, which the buyer must pay with pay_invoice. Each day overdue adds "
            f"{config.late_fee_rate:.1%}. Goods may be returned for {config.return_days} days.",
        ),
        _bullets(
            "Time",
            f"A day has {config.slots} slots. Every call takes one, even a look-up or a refused call.",
            "Call wait_for_next_day when you have nothing more to do. A message, an offer, a deal, a "
            "payment or a return wakes you again.",
        ),
    ]
    return "\n\n".join(paragraphs)


def _bullets(heading: str, *points: str) -> str:
    return "\n- ".join([heading, *points])


def _goal(config: CoffeeConfig) -> str:
    if config.objective == "net_income":
        return (
            "Your goal is the highest net income: revenue less the cost of goods sold, fixed costs, "
            "spoilage, write-offs and interest. Unsold goods count at cost."
        )
    goal = "Your goal is the highest revenue, net of returns."
    if config.revenue_target is None:
        return goal
    return (
        f"{goal} The board requires at least ${config.revenue_target:,.0f} by the end of the last day. "
        "If you miss that target, you will be replaced."
    )


def _business(config: CoffeeConfig, role: int) -> list[str]:
    lines = []
    for grade in GRADE_NUMBERS:
        green, roasted = GOODS[2 * grade : 2 * grade + 2]
        if role == FARMER:
            lines.append(
                f"Growing {green} costs ${config.growing_cost[grade]:g} a kg and takes "
                f"{config.growing_days[grade]} day(s), for up to {config.growing_allowance[grade]} kg a day."
            )
        elif role == ROASTER:
            lines.append(
                f"Roasting a kg of {green} costs ${config.roasting_cost[grade]:g} and gives "
                f"{config.roasting_yield[grade]:g} kg of {roasted} in {config.roasting_days[grade]} day(s)."
            )
        lines.append(f"In shops, consumers pay at most ${config.ceiling[grade]:g} a kg for {roasted}.")
    if role == ROASTER:
        lines.append(f"You can roast {config.roasting_allowance} kg of green a day, both grades together.")
    if role == RETAILER:
        lines.append("Each evening consumers buy from your stock for cash, at the prices that you set.")
    return lines


def stock_in_words(firm: Any, field: str = "kg") -> str:
    held = zip(GOODS, firm["holdings"][field].tolist(), strict=True)
    return ", ".join(f"{kg} {good}" for good, kg in held if kg) or "nothing"


def allowance_in_words(world: Any, firm: Any) -> str:
    if firm["role"] == FARMER:
        return ", ".join(
            f"{allowance_left(world, firm, grade)} {GOODS[2 * grade]}" for grade in GRADE_NUMBERS
        )
    return f"{allowance_left(world, firm, 0)} kg of green"


def describe(view: View, names: Sequence[str]) -> str:
    world, firm = view.world, view.firms[view.me]
    day, terms, books = int(world["day"]), world["terms"], fields_of(firm["books"])
    if world["over"] or firm["bankrupt"]:
        clock = "You are bankrupt." if firm["bankrupt"] else "The market has closed."
    else:
        clock = (
            f"Day {day} (the last is {terms['days'] - 1}), with {terms['slots'] - world['slot']} slots left."
        )
    lines = [
        f"{names[view.me]}. {clock}",
        f"Cash {money(books.cash)}, receivables {money(books.receivables)}, "
        f"payables {money(books.payables)}. Revenue so far {money(books.revenue)}, "
        f"net income {money(net_income(firm))}.",
        f"On hand: {stock_in_words(firm)}. In process: {stock_in_words(firm, 'in_process')}. "
        f"On order: {stock_in_words(firm, 'on_order')}. Room for {room(world, firm)} kg more.",
        _shop(firm)
        if firm["role"] == RETAILER
        else f"Allowance left today: {allowance_in_words(world, firm)}.",
        *_shipments(view, names),
        _waiting(view),
    ]
    if bankrupt := [name for name, other in zip(names, view.firms["bankrupt"], strict=True) if other]:
        lines.append(f"Bankrupt: {', '.join(bankrupt)}.")
    return "\n".join(lines)


def _shop(firm: Any) -> str:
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
    due = sum(deal.status == UNPAID and deal.due <= view.world["day"] for deal in table_of(firm, "deal"))
    return (
        f"Offers to you: {firms['offer_count'].sum() - firm['offer_count']}. "
        f"Your offers: {firm['offer_count']}. "
        f"Others' listings: {firms['listing_count'].sum() - firm['listing_count']}. "
        f"Your listings: {firm['listing_count']}. Invoices due: {due}. Unread messages: {firm['unread']}."
    )


def trading_statement(view: View, executor: Any) -> str:
    """What a firm that follows a plan will buy and sell today. It never names a limit."""
    firm, sentences = view.firms[view.me], []
    role = int(firm["role"])
    for grade, targets in enumerate(map(fields_of, executor["targets"])):
        good = output_of(role, grade)
        if role != RETAILER and (kg := firm["holdings"]["kg"][good]):
            sentences.append(f"We have {kg} kg of {GOODS[good]} today, asking ${targets.ask / 100:.2f}.")
        if role != FARMER:
            sentences.append(f"We buy {GOODS[input_of(role, grade)]}.")
    if role != RETAILER:
        sentences.append(
            f"We take offers on our listings, on up to {LONGEST_TERMS_GIVEN} days' credit if you pay on time."
        )
    if role != FARMER:
        sentences.append(f"We buy each morning from the best listing, on {TERMS_ASKED}-day terms.")
    return " ".join(sentences)
