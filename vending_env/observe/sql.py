"""`query_sql`: a throwaway SQLite database that holds the operator's own records and nothing else."""

import math
import re
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from typing import Any

import numpy as np

from market_core import Json, Refusal
from vending_env.observe import sql_trial
from vending_env.observe.lookups import Lookups
from vending_env.rules import operations as ops

Row = Iterable[Any]

MOST_SQL_ROWS = 500
MOST_STEPS = 10_000_000
"""Of SQLite's virtual machine. Counting work, and not time, makes a query end the same way in a replay."""
STEPS_PER_CHECK = 1_000
STEPS_PER_CALL = 50
PAIRS_PER_STEP = 8
"""A search may compare each character of a text with each of a pattern."""
REMEMBERED_CALLS = 4_096
SHORT_QUERY = 100
"""So few characters can't compile to much."""
MOST_CHARACTERS = 100_000
LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 2_000,
    sqlite3.SQLITE_LIMIT_COLUMN: 60,
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 100,
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
}
DATE_FUNCTIONS = ("date", "datetime", "julianday", "strftime")
DATE_KEYWORDS = {"current_date": "date", "current_timestamp": "datetime"}
SEARCH_FUNCTIONS = ("like", "glob", "instr", "replace", "trim", "ltrim", "rtrim")
FUNCTIONS = frozenset(
    {
        *DATE_FUNCTIONS,
        *DATE_KEYWORDS,
        *SEARCH_FUNCTIONS,
        *("count", "sum", "total", "avg", "min", "max", "group_concat"),
        *("abs", "round", "sign", "ceil", "ceiling", "floor", "mod"),
        *("sqrt", "pow", "power", "exp", "ln", "log"),
        *("coalesce", "ifnull", "iif", "nullif", "typeof"),
        *("length", "lower", "upper", "substr", "substring"),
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
CREATE_TABLES = "; ".join(f"CREATE TABLE {name}({columns})" for name, (columns, _) in TABLES.items())


class _Guard:
    """Lets a query read and compute, and counts its work."""

    def __init__(self, today: str, calculator: sqlite3.Connection) -> None:
        self.today, self.calculator = today, calculator
        self.steps = 0
        self.objection = ""

    def watch(self, database: sqlite3.Connection) -> None:
        """From now on, dates and searches go through this guard. A repeated call is not charged again."""
        for functions, method in ((DATE_FUNCTIONS, self.dated), (SEARCH_FUNCTIONS, self.searched)):
            remembering = lru_cache(REMEMBERED_CALLS, typed=True)(method)
            for function in functions:
                database.create_function(function, -1, partial(remembering, function), deterministic=True)
        for keyword, function in DATE_KEYWORDS.items():
            database.create_function(keyword, 0, partial(self.dated, function), deterministic=True)
        for limit, value in LIMITS.items():
            database.setlimit(limit, value)
            self.calculator.setlimit(limit, value)
        database.set_authorizer(self.authorize)
        database.set_progress_handler(partial(self.spend, STEPS_PER_CHECK), STEPS_PER_CHECK)

    def authorize(self, action: int, _table: str | None, function: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_FUNCTION:
            if (function or "").lower() not in FUNCTIONS:
                self.objection = f"{function}() is not available. These are: {', '.join(sorted(FUNCTIONS))}."
        elif action not in (sqlite3.SQLITE_READ, sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            self.objection = f"Only SELECT is allowed. The tables are: {SCHEMA}."
        return sqlite3.SQLITE_DENY if self.objection else sqlite3.SQLITE_OK

    def spend(self, steps: int) -> bool:
        """Whether the query must now stop."""
        self.steps += steps
        if self.steps > MOST_STEPS:
            self.objection = "The query needs too much work. Filter or aggregate before you join."
        return self.steps > MOST_STEPS

    def dated(self, function: str, *arguments: Any) -> Any:
        """One of SQLite's date functions, with the market's today for 'now', and no time zones."""
        formats = int(function == "strftime")
        moment, *modifiers = arguments[formats:] or ["now"]
        if _word(moment) in ("now", "subsec", "subsecond"):
            moment = self.today
        modifiers = [each for each in modifiers if _word(each) not in ("localtime", "utc")]
        return self._call(function, [*arguments[:formats], moment, *modifiers], STEPS_PER_CALL)

    def searched(self, function: str, *arguments: Any) -> Any:
        pairs = math.prod(len(str(text)) for text in arguments[:2])
        return self._call(function, arguments, STEPS_PER_CALL + pairs // PAIRS_PER_STEP)

    def _call(self, function: str, arguments: Sequence[Any], steps: int) -> Any:
        if self.spend(steps):
            raise Refusal(self.objection)
        blanks = ",".join("?" * len(arguments))
        try:
            return self.calculator.execute(f"SELECT {function}({blanks})", arguments).fetchone()[0]
        except sqlite3.Error as error:
            self.objection = _complaint(error)  # SQLite passes on only that a function failed
            raise


def _word(value: Any) -> str:
    """As a date function reads it: a blob is text too, and text ends at a NUL."""
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    return text.partition("\0")[0].lower()


def _complaint(error: object) -> str:
    return f"SQLite says: {error}. The tables are: {SCHEMA}."


def query_sql(lookups: Lookups, sql: str) -> Json:
    with closing(sqlite3.connect(":memory:")) as database, closing(sqlite3.connect(":memory:")) as calculator:
        guard = _Guard(lookups.date(lookups.view.day), calculator)
        try:
            if len(sql) > SHORT_QUERY:
                _try_compiling(sql)
            _fill(database, lookups, sql)
            guard.watch(database)
            database.execute(f"EXPLAIN {sql}").close()  # refuses an empty query, and EXPLAIN itself
            return _result(database.execute(sql))
        except MemoryError:
            raise Refusal("The query is too complex. Use fewer levels of WITH and subqueries.") from None
        except (sqlite3.Error, ValueError) as error:
            raise Refusal(guard.objection or _complaint(error)) from None


def _try_compiling(sql: str) -> None:
    command = [sys.executable, "-I", "-S", sql_trial.__file__, CREATE_TABLES]
    # In a session of its own, so that Ctrl-C lets the call finish.
    trial = subprocess.run(
        command, input=sql.encode(), stdout=subprocess.PIPE, check=False, start_new_session=True
    )
    if trial.returncode == sql_trial.OUT_OF_MEMORY:
        raise MemoryError
    trial.check_returncode()
    if trial.stdout:
        raise Refusal(_complaint(trial.stdout.decode()))


def _fill(database: sqlite3.Connection, lookups: Lookups, sql: str) -> None:
    """Only the tables that the query names get their rows."""
    database.executescript(CREATE_TABLES)
    words = set(re.findall(r"\w+", sql.lower()))
    for name, (columns, rows) in TABLES.items():
        if name in words:
            blanks = ",".join("?" * len(columns.split(",")))
            database.executemany(f"INSERT INTO {name} VALUES ({blanks})", map(tuple, rows(lookups)))
    database.commit()
    database.execute("PRAGMA query_only = ON")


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
