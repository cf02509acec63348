"""Warnings of sales that may not mean what they were read as."""

from collections import defaultdict
from statistics import median

from market_files.notices import listed, warn
from vending_env.fit.sales_log import SalesLog

OUTLYING = 100
"""A row with this many times its product's usual quantity is likely a slip."""


def question(log: SalesLog) -> None:
    _question_prices(log)
    _question_units(log)


def _question_prices(log: SalesLog) -> None:
    column, grows = repr(log.sheet.headings["price"]), _grows_with_quantity(log)
    if grows and not log.has_line_totals:
        warn(f"The price in {column} grows with the quantity. If it is a row's total, name it with --total.")
    elif log.has_line_totals and grows is False:
        warn(f"{column} does not grow with the quantity. If it is one unit's price, name it with --price.")


def _grows_with_quantity(log: SalesLog) -> bool | None:
    """Of the amount as written, or None if no product was sold in two quantities.

    Each larger sale is set beside its product's smallest, and votes for the nearer of the two readings.
    """
    by_product = defaultdict(list)
    for sale in log.sales:
        by_product[sale.product].append((sale.units, sale.price * (sale.units if log.has_line_totals else 1)))
    votes = []
    for rows in by_product.values():
        fewest = min(units for units, _ in rows)
        usual = median(amount for units, amount in rows if units == fewest)
        votes += [amount / usual > (units / fewest) ** 0.5 for units, amount in rows if units > fewest]
    return 2 * sum(votes) > len(votes) if votes else None


def _question_units(log: SalesLog) -> None:
    """Totals under any name, wherever they stand, hold half of the units in less than half of the rows."""
    sales, units = log.sales, defaultdict(list)
    for sale in sales:
        units[sale.product].append(sale.units)
    name, own = max(units.items(), key=lambda each: sum(each[1]))
    if len(units) > 2 and 2 * sum(own) == sum(sale.units for sale in sales) and 2 * len(own) < len(sales):
        warn(f"{name!r} sells just as much as all the rest together. If its rows are totals, delete them.")
    most = {name: OUTLYING * median(own) for name, own in units.items()}
    if odd := [line for line, sale in zip(log.lines, sales, strict=True) if sale.units >= most[sale.product]]:
        warn(f"The quantity is {OUTLYING} times the product's usual one, or more, on {listed(odd)}.")
