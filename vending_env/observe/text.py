"""The text observation."""

from vending_env.observe.observation import CALENDAR_DAYS, DEVICE_COLUMNS, SOON
from vending_env.observe.view import ShopView
from vending_env.rules.setup import Setup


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
