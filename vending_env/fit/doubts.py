"""Rows that look like sales and are none, and prices that may not mean what they were read as."""

from collections import defaultdict
from dataclasses import replace
from math import isclose
from statistics import median

from market_core import UserError
from market_files.notices import warn
from market_files.totals import TOTAL
from vending_env.fit.sales_log import LogFormat, Sale, SalesLog

OUTLYING = 100
SLIP = f"the quantity is {OUTLYING} times the product's usual one, or more"


def vetted(log: SalesLog, layout: LogFormat) -> SalesLog:
    log = _without(log, _unnamed_totals(log), TOTAL)
    log = _without(log, _slips(log), SLIP)
    grows = _grows_with_quantity(log)
    if grows is not None and grows != log.has_line_totals:
        doubt = (
            f"{log.sheet.headings['price']!r} {'grows' if grows else 'does not grow'} with the quantity. "
            "Name it with --total if it is a row's total, or with --price if it is one unit's price."
        )
        if not (layout.price or layout.total):
            raise UserError(doubt)
        warn(doubt)  # the user has said which it is
    return log


def _without(log: SalesLog, rows: set[int], reason: str) -> SalesLog:
    if not rows:
        return log
    kept = [row for row in range(len(log.sales)) if row not in rows]
    lines = sorted([*log.skipped.get(reason, ()), *(log.lines[row] for row in rows)])
    return replace(
        log,
        sales=[log.sales[row] for row in kept],
        lines=[log.lines[row] for row in kept],
        skipped=log.skipped | {reason: lines},
    )


def _as_written(log: SalesLog, sale: Sale) -> float:
    return sale.price * (sale.units if log.has_line_totals else 1)


def _rows_by_product(log: SalesLog) -> list[list[int]]:
    rows = defaultdict(list)
    for row, sale in enumerate(log.sales):
        rows[sale.product].append(row)
    return list(rows.values())


def _unnamed_totals(log: SalesLog) -> set[int]:
    """Totals under any name, wherever they stand, hold half of the units and money in under half the rows."""
    products = _rows_by_product(log)
    rows = set(max(products, key=lambda rows: sum(log.sales[row].units for row in rows)))
    own, rest = [log.sales[row] for row in rows], [s for row, s in enumerate(log.sales) if row not in rows]
    if len(products) < 3 or len(own) >= len(rest) or sum(s.units for s in own) != sum(s.units for s in rest):
        return set()
    sums = sum(s.price * s.units for s in rest), sum(_as_written(log, s) for s in rest)
    if any(isclose(sum(_as_written(log, s) for s in own), each) for each in sums):
        return rows
    warn(f"{own[0].product!r} sells as many units as all the rest, but for other money, so it counts.")
    return set()


def _slips(log: SalesLog) -> set[int]:
    slips: set[int] = set()
    for rows in _rows_by_product(log):
        usual = median(log.sales[row].units for row in rows)
        slips.update(row for row in rows if log.sales[row].units >= OUTLYING * usual)
    return slips


def _grows_with_quantity(log: SalesLog) -> bool | None:
    """Of the amount as written, or None if no product was sold in two quantities.

    Each larger sale is set beside its product's smallest, and votes for the nearer of the two readings.
    """
    votes = []
    for rows in _rows_by_product(log):
        sales = [(log.sales[row].units, _as_written(log, log.sales[row])) for row in rows]
        fewest = min(units for units, _ in sales)
        usual = median(amount for units, amount in sales if units == fewest)
        votes += [amount / usual > (units / fewest) ** 0.5 for units, amount in sales if units > fewest]
    return 2 * sum(votes) > len(votes) if votes else None
