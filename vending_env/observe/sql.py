"""`query_sql`: a throwaway SQLite database that holds the operator's own records and nothing else."""

import json
import re
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from market_core import Json, Refusal
from vending_env.observe import sql_worker
from vending_env.observe.lookups import Lookups
from vending_env.rules import operations as ops

Row = Iterable[Any]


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
    for number, day in enumerate(lookups.records.days):
        date = lookups.date(number)
        for at, index, units, expired, price, value, _ in day.sales.tolist():
            gross = units * price - (units - expired) * value
            yield date, at + 1, index + 1, units, price / 100, units * price / 100, gross / 100, expired


def _done(lookups: Lookups, *tools: int) -> Iterator[tuple[int, int, int, int, int]]:
    for day, items in lookups.records.operations:
        if len(items) and items["tool"][0] in tools:
            yield from (
                (day, tool, at + 1, index + 1, amount) for tool, at, index, amount, *_ in items.tolist()
            )


def _orders(lookups: Lookups) -> Iterator[Row]:
    costs, lead_days = lookups.view.cost.tolist(), lookups.setup.config.lead_days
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
        facts = lookups.setup.calendar_day(number) | lookups.weather(number)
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


def query_sql(lookups: Lookups, sql: str) -> Json:
    request = json.dumps({"sql": sql, "today": lookups.date(lookups.view.day), "schema": SCHEMA})
    worker = subprocess.run(
        [sys.executable, "-I", "-S", sql_worker.__file__],
        input=f"{request}\n".encode() + _database(lookups, sql),
        stdout=subprocess.PIPE,
        check=True,
        start_new_session=True,  # so that Ctrl-C lets the call finish
    )
    result: Json = json.loads(worker.stdout)
    if "error" in result:
        raise Refusal(result["error"])
    return result


def _database(lookups: Lookups, sql: str) -> bytes:
    """Only the tables that the query names get their rows."""
    words = set(re.findall(r"\w+", sql.lower()))
    with closing(sqlite3.connect(":memory:")) as database:
        for name, (columns, rows) in TABLES.items():
            database.execute(f"CREATE TABLE {name}({columns})")
            if name in words:
                blanks = ",".join("?" * len(columns.split(",")))
                database.executemany(f"INSERT INTO {name} VALUES ({blanks})", map(tuple, rows(lookups)))
        database.commit()
        return database.serialize()
