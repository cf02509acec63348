"""Rows that look like sales and are none, and names and prices that may not mean what they were read as."""

from math import isclose

import pandas

from market_core import UserError
from market_files.notices import warn
from market_files.totals import TOTAL
from vending_env.fit.dates import LONGEST_LOG
from vending_env.fit.sales_log import LogFormat, SalesLog

OUTLYING = 100
SLIP = f"the quantity is {OUTLYING} times the product's usual one, or more"
SLOT = r"^[A-Z]?[0-9]{1,3} ?[-:.] | ?[(\[#][A-Z]?[0-9]{1,3}[)\]]?$"


def vetted(log: SalesLog, layout: LogFormat) -> SalesLog:
    days, units = log.sales.day, log.sales.units
    if days.max() - days.min() > LONGEST_LOG:
        raise UserError(
            f"{log.sheet.name} runs from {days.min()} (line {days.idxmin()}) to {days.max()} (line "
            f"{days.idxmax()}). A log may span ten years: correct the date, or remove the oldest rows."
        )
    slips = units >= OUTLYING * units.groupby(log.sales["product"]).transform("median")
    log = log.without({TOTAL: log.sales["product"] == _name_of_totals(log.sales), SLIP: slips})
    names = log.sales["product"].drop_duplicates().sort_values()
    if len(twins := names[names.str.replace(SLOT, "", regex=True).duplicated()]):
        warn(f"{twins.iloc[0]!r} counts as a product of its own. If its number is a slot, take that out.")
    grows = _grows_with_quantity(log.sales)
    if grows is not None and grows != log.has_line_totals:
        doubt = (
            f"{log.sheet.headings['price']!r} {'grows' if grows else 'does not grow'} with the quantity. "
            "Name it with --total if it is a row's total, or with --price if it is one unit's price."
        )
        if not (layout.price or layout.total):
            raise UserError(doubt)
        warn(doubt)  # the user has said which it is
    return log


def _name_of_totals(sales: pandas.DataFrame) -> str | None:
    """Totals under any name, wherever they stand, hold half of the units and money in under half the rows."""
    name: str = sales.groupby("product").units.sum().idxmax()
    own, rest = sales[sales["product"] == name], sales[sales["product"] != name]
    if rest["product"].nunique() < 2 or len(own) >= len(rest) or own.units.sum() != rest.units.sum():
        return None
    if any(isclose(own.amount.sum(), money.sum()) for money in (rest.price * rest.units, rest.amount)):
        return name
    warn(f"{name!r} sells as many units as all the rest, but for other money, so it counts.")
    return None


def _grows_with_quantity(sales: pandas.DataFrame) -> bool | None:
    """Of the amount as written, or None if no product was sold in two quantities.

    Each larger sale is set beside its product's smallest, and votes for the nearer of the two readings.
    """
    multiple = sales.units / sales.groupby("product").units.transform("min")
    usual = sales.amount.where(multiple == 1).groupby(sales["product"]).transform("median")
    votes = (sales.amount / usual > multiple**0.5)[multiple > 1]
    return bool(votes.mean() > 0.5) if len(votes) else None
