"""`query_sql`: a throwaway SQLite database that holds the operator's own records and nothing else."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from market_core import Refusal
from market_core.calls import Json
from vending_env.lookups import Lookups
from vending_env.rules import operations as ops
from vending_env.tools import MOST_SQL_ROWS

Row = Iterable[Any]

MOST_STEPS = 10_000_000
"""Of SQLite's virtual machine. Counting work, and not time, makes a query end the same way in a replay."""
STEPS_PER_CHECK = 1_000
STEPS_PER_DATE = 50
MOST_CHARACTERS = 100_000
LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 2_000,
    sqlite3.SQLITE_LIMIT_COLUMN: 60,
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 100,
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
}
DATE_FUNCTIONS = ("date", "datetime", "julianday", "strftime")
FUNCTIONS = frozenset(
    {
        *DATE_FUNCTIONS,
        *("count", "sum", "total", "avg", "min", "max", "group_concat"),
        *(
            "abs",
            "round",
            "sign",
            "ceil",
            "ceiling",
            "floor",
            "sqrt",
            "pow",
            "power",
            "exp",
            "ln",
            "log",
            "mod",
        ),
        *("coalesce", "ifnull", "iif", "nullif", "typeof"),
        *("length", "lower", "upper", "substr", "substring", "instr", "replace", "like", "glob"),
        *("row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"),
        *("lag", "lead", "first_value", "last_value", "nth_value"),
    }
)
"""None reads the clock or draws at random, and none does unbounded work in one step."""


def _products(lookups: Lookups) -> Iterator[Row]:
    return (lookups.product(index).values() for index in range(len(lookups.view.shop.products)))


def _devices(lookups: Lookups) -> Iterator[Row]:
    return (lookups.machine(at).values() for at in range(len(lookups.view.shop.machines)))


def _shelves(lookups: Lookups) -> Iterator[Row]:
    for at in range(len(lookups.view.shop.machines)):
        prices = (lookups.view.prices(at + 1) / 100).tolist()
        for index, expires, units in lookups.shelf_lots(at):
            yield at + 1, index + 1, units, prices[index], expires


def _warehouse(lookups: Lookups) -> Iterator[Row]:
    available, expired = lookups.view.available, lookups.view.expired
    for index in np.flatnonzero(available + expired).tolist():
        if expired[index]:
            yield index + 1, int(expired[index]), None, True
        for expires, units in lookups.warehouse_lots(index):
            yield index + 1, units, expires, False


def _sales(lookups: Lookups) -> Iterator[Row]:
    costs = lookups.view.cost.tolist()
    for number, day in enumerate(lookups.records.days):
        date = lookups.date(number)
        for at, index, units, expired, price in day.sales.tolist():
            gross = units * price - (units - expired) * costs[index]
            yield date, at + 1, index + 1, units, price / 100, units * price / 100, gross / 100, expired


def _done(lookups: Lookups, *tools: int) -> Iterator[tuple[int, int, int, int, int]]:
    for day, items in lookups.records.operations:
        if len(items) and items["tool"][0] in tools:
            yield from (
                (day, tool, at + 1, index + 1, amount) for tool, at, index, amount, *_ in items.tolist()
            )


def _orders(lookups: Lookups) -> Iterator[Row]:
    costs, lead_days = lookups.view.cost.tolist(), lookups.world.config.lead_days
    for day, _, _, sku, units in _done(lookups, ops.PLACE_ORDER):
        yield lookups.date(day), sku, units, units * costs[sku - 1] / 100, lookups.date(day + lead_days)


def _movements(lookups: Lookups) -> Iterator[Row]:
    for day, tool, device, sku, units in _done(lookups, ops.RESTOCK, ops.REDUCE, ops.DELIST, ops.DISCARD):
        yield lookups.date(day), ops.TOOL_NAMES[tool], None if tool == ops.DISCARD else device, sku, units


def _price_changes(lookups: Lookups) -> Iterator[Row]:
    for day, _, device, sku, price in _done(lookups, ops.ADJUST_PRICE):
        yield lookups.date(day), device, sku, price / 100


def _days(lookups: Lookups) -> Iterator[Row]:
    for number, day in enumerate(lookups.records.days):
        facts = lookups.calendar_day(number) | lookups.weather(number)
        yield *facts.values(), day.gross_profit / 100, day.net_assets / 100


TABLES: dict[str, tuple[str, Callable[[Lookups], Iterator[Row]]]] = {
    "products": ("sku_id, name, category, reference_price, cost, shelf_life", _products),
    "devices": ("device_id, name, site, capacity, units, last_visit", _devices),
    "shelves": ("device_id, sku_id, qty, price, expires", _shelves),
    "warehouse": ("sku_id, qty, expires, expired", _warehouse),
    "orders": ("date, sku_id, qty, paid, arrives", _orders),
    "movements": ("date, tool, device_id, sku_id, qty", _movements),
    "price_changes": ("date, device_id, sku_id, price", _price_changes),
    "sales": ("date, device_id, sku_id, qty, price, revenue, gross_profit, expired_qty", _sales),
    "days": ("date, weekday, working, holiday, temperature, rain, gross_profit, net_assets", _days),
}
SCHEMA = "; ".join(f"{name}({columns})" for name, (columns, _) in TABLES.items())


class _Guard:
    """Lets a query read and compute, and counts its work."""

    def __init__(self, today: str, calculator: sqlite3.Connection) -> None:
        self.today, self.calculator = today, calculator
        self.steps = 0
        self.tables: set[str] = set()
        self.objection = ""

    def authorize(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            self.tables.add((first or "").lower())
        elif action == sqlite3.SQLITE_FUNCTION:
            if (second or "").lower() not in FUNCTIONS:
                self.objection = f"{second}() is not available. These are: {', '.join(sorted(FUNCTIONS))}."
        elif action not in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            self.objection = f"Only SELECT is allowed. The tables are: {SCHEMA}."
        return sqlite3.SQLITE_DENY if self.objection else sqlite3.SQLITE_OK

    def is_spent(self) -> bool:
        self.steps += STEPS_PER_CHECK
        if self.steps > MOST_STEPS:
            self.objection = "The query needs too much work. Filter or aggregate before you join."
        return self.steps > MOST_STEPS

    def dated(self, function: str, *arguments: Any) -> Any:
        """One of SQLite's date functions, with the market's today for 'now', and no time zones."""
        self.steps += STEPS_PER_DATE
        if len(arguments) == (function == "strftime"):
            arguments = (*arguments, "now")
        words = {"now": self.today, "localtime": "+0 days", "utc": "+0 days"}
        values = [words.get(each.lower(), each) if isinstance(each, str) else each for each in arguments]
        return self.calculator.execute(
            f"SELECT {function}({','.join('?' * len(values))})", values
        ).fetchone()[0]


def query_sql(lookups: Lookups, sql: str) -> Json:
    with closing(sqlite3.connect(":memory:")) as database, closing(sqlite3.connect(":memory:")) as calculator:
        guard = _Guard(lookups.date(lookups.view.day), calculator)
        for name, (columns, _) in TABLES.items():
            database.execute(f"CREATE TABLE {name}({columns})")
        for function in DATE_FUNCTIONS:
            database.create_function(function, -1, partial(guard.dated, function), deterministic=True)
        try:
            database.set_authorizer(guard.authorize)
            database.execute(f"EXPLAIN {sql}").close()  # runs nothing, but tells which tables to fill
            database.set_authorizer(None)
            _fill(database, lookups, guard.tables)
            database.set_authorizer(guard.authorize)
            database.set_progress_handler(guard.is_spent, STEPS_PER_CHECK)
            return _result(database.execute(sql))
        except (sqlite3.Error, ValueError) as error:
            raise Refusal(guard.objection or f"SQLite says: {error}. The tables are: {SCHEMA}.") from None


def _fill(database: sqlite3.Connection, lookups: Lookups, wanted: set[str]) -> None:
    for name, (columns, rows) in TABLES.items():
        if name in wanted:
            blanks = ",".join("?" * len(columns.split(",")))
            database.executemany(f"INSERT INTO {name} VALUES ({blanks})", map(tuple, rows(lookups)))
    database.commit()
    database.execute("PRAGMA query_only = ON")
    for limit, value in LIMITS.items():
        database.setlimit(limit, value)


def _result(cursor: sqlite3.Cursor) -> Json:
    rows: list[Sequence[Any]] = []
    characters, truncated = 0, False
    for row in cursor:
        cells = [_plain(cell) for cell in row]
        characters += len(str(cells))
        if truncated := len(rows) == MOST_SQL_ROWS or characters > MOST_CHARACTERS:
            break
        rows.append(cells)
    return {
        "columns": [column[0] for column in cursor.description or ()],
        "rows": rows,
        "truncated": truncated,
    }


def _plain(cell: Any) -> Any:
    if isinstance(cell, float):
        return round(cell, 6) if math.isfinite(cell) else None
    return cell.hex() if isinstance(cell, bytes) else cell
