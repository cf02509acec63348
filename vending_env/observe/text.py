"""The briefing and the text observation."""

import re
from collections import Counter
from collections.abc import Set

from vending_env.observe.observation import CALENDAR_DAYS, DEVICE_COLUMNS, SOON
from vending_env.observe.sql import SCHEMA
from vending_env.observe.view import ShopView
from vending_env.rules.setup import Setup
from vending_env.state import LONGEST_MEMORY, MOST_ITEMS, table


def briefing(setup: Setup, tools: Set[str]) -> str:
    """A rule that is marked with a tool is told only to a seat that has the tool."""
    config, file = setup.config, setup.file
    sites = ", ".join(f"{count} {site}" for site, count in Counter(m.site for m in file.machines).items())
    spent = int(table(setup.empty_shop.books)["stock_value"][0])
    stock = (
        f", of which {spent / 100:,.0f} has been spent on stock that is in the machines"
        if spent
        else " and no stock"
    )
    opening = (
        "the machine's own price, or else that one" if any(m.prices for m in file.machines) else "that price"
    )
    pricing = (
        f"A price is set for each machine and product, from {config.price_floor:g} to {config.price_cap:g} "
        f"times the reference price. It starts at {opening}, and stays through a stock-out."
        if config.price_floor < config.price_cap
        else "Prices are fixed, so leave them as they are."
    )
    storage = f", and {config.storage_fee:g} a day for each unit in the warehouse, expired or not"
    storage *= config.storage_fee > 0
    repricing = " set_markup prices what is on the shelves, so call it after you load new products."
    repricing *= config.price_floor < config.price_cap
    text = f"""\
You operate {_some(config.machines, "vending machine")} ({sites}) from one warehouse, for \
{_some(config.days, "day")} from {config.start_date}. You start with {config.cash:,.0f} {config.currency}\
{stock}. Your score is your net assets after the last day: cash, plus the cost of the unexpired units on \
shelves, in the warehouse and in transit.

Rules
[place_order] The catalogue has {_some(config.products, "product")}. You pay when you order, and the units \
reach the warehouse {_some(config.lead_days, "day")} later. Cash may go below zero, without interest.
[restock] A machine holds up to {config.capacity} units, in any mix. Only unexpired units of that very \
product, already in the warehouse, can be loaded, and a transfer that does not fit is refused.
[discard] Shelf life runs from the day a unit reaches the warehouse. A lot is expired on its expiry date and \
after. Units sell and move soonest expiry first.
[discard] Expired units are worth nothing, but on a shelf they go on selling, and each one sold is fined \
{config.fine:g}. Pull them in time with reduce or delist, and discard them.
- You pay {config.machine_rent:g} a day for each machine{storage}.
[restock] You pay {config.visit_fee:g} for each machine on a day when any restock, reduce or delist succeeds \
there. Staff do these on working days only, so look at the calendar: holidays can be long. All else runs \
every day.
- {pricing}
[get_catalog] Sales depend on the site, on which products are there and how many of each, on how full the \
machine is, on prices, and on the weather and the calendar. Products differ widely in popularity, which only \
your own sales reveal. You are never shown lost sales.

Each day
[get_catalog] You see totals; look up anything by product.
- Calls take effect at once. Customers come when you call end_day, or after \
{_some(config.calls_per_day, "call")}, look-ups and refusals included.
- Put up to {MOST_ITEMS} items in a call. Each passes or fails alone: read the reasons under "failed".
[restock] Write little. One item reaches many machines, as in {{"devices": "1-{config.machines}", "sku_id": \
1, "qty": 5}}, and restock with up_to tops them up to that qty.{repricing} Pass compact to look-ups.
[write_memory] You may forget earlier days. Keep what matters in write_memory ({LONGEST_MEMORY:,} characters).
[query_sql] query_sql has these tables, with dates as YYYY-MM-DD: {SCHEMA}."""
    return re.sub(r"\n\[(\w+)\](.*)", lambda rule: f"\n-{rule[2]}" * (rule[1] in tools), text)


def _some(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def describe(setup: Setup, view: ShopView) -> str:
    config, books = setup.config, view.books
    if view.day >= config.days:
        heading = f"All {config.days} days are over."
    else:
        today, temperature = setup.calendar_day(view.day), round(float(books["temperature"]), 1)
        heading = (
            f"Day {view.day + 1} of {config.days}: {today['weekday']} {today['date']}, "
            f"{'a working day' if today['working'] else 'a day off'}, {temperature} °C, "
            f"{'rain' if books['raining'] else 'dry'}. Calls left today: {view.calls_left}."
        )
    warehouse, transit = int(view.available @ view.value), int(view.in_transit @ view.value)
    shelves = int(books["stock_value"]) - warehouse - transit
    lines = [
        heading,
        f"Net assets {_money(view.net_assets)} {config.currency} = cash {_money(view.cash)} + shelves "
        f"{_money(shelves)} + warehouse {_money(warehouse)} + in transit {_money(transit)}.",
        f"Profit: yesterday {_money(view.profit(1))}, 7 days {_money(view.profit(7))}, 30 days "
        f"{_money(view.profit(30))}. Fines so far: {_money(books['fines'])}.",
        f"Warehouse: {view.available.sum()} unexpired units of {(view.available > 0).sum()} products, and "
        f"{view.expired.sum()} expired. In transit: {books['transit_units']} units.",
        "",
        *_machines(setup, view),
        "",
        _calendar(setup, view),
    ]
    return "\n".join(lines)


def _money(fen: int) -> str:
    return f"{fen / 100:,.2f}"


def _machines(setup: Setup, view: ShopView) -> list[str]:
    columns = [column(view).tolist() for column in DEVICE_COLUMNS.values()]
    heading = (
        "device_id | site | units | products | free room | sold yesterday | sold in 7 days | expired | "
        f"expiring in {SOON} days | days since visit"
    )
    rows = (
        (at + 1, machine.site, *("never" if column[at] < 0 else column[at] for column in columns))
        for at, machine in enumerate(setup.file.machines)
    )
    return [heading, *(" | ".join(map(str, row)) for row in rows)]


def _calendar(setup: Setup, view: ShopView) -> str:
    days = (setup.calendar_day(view.day + ahead) for ahead in range(CALENDAR_DAYS))
    entries = (
        f"{day['weekday'][:3]} {day['date'][5:]} {'work' if day['working'] else 'off'}" for day in days
    )
    return f"Calendar: {', '.join(entries)}."
