"""The results of the look-up tools. Each method has its tool's name and arguments."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from market_core import Json, Refusal
from market_core.errors import unknown
from vending_env.arguments import no_such
from vending_env.hidden import Chance
from vending_env.observe.rivals import RivalRecords, message_row, offer_row
from vending_env.observe.sales_history import Rows, SalesHistory
from vending_env.observe.view import View
from vending_env.rules.calendar import FIRST_DAY_OF_WEEKEND, WEEKDAYS
from vending_env.rules.chance import weather
from vending_env.rules.setup import Setup
from vending_env.state import FORECAST_DAYS, MONTH, NONE, OPERATORS, table


@dataclass(frozen=True)
class Lookups:
    setup: Setup
    view: View
    records: SalesHistory
    rivals: RivalRecords
    chance: Chance

    def get_catalog(
        self,
        text: str,
        category: str,
        min_price: int | None,
        max_price: int | None,
        in_warehouse: bool | None,
        sort: str,
        page: int,
        page_size: int,
    ) -> Json:
        view, words, categories = self.view, text.casefold().split(), self._categories_named(category)
        reference, sold = view.reference, self.records.sold(MONTH)
        wanted = np.array(
            [
                product.category in categories and all(word in product.name.casefold() for word in words)
                for product in self.setup.file.products
            ]
        )
        wanted &= (reference >= (min_price or 0)) & (
            reference <= (math.inf if max_price is None else max_price)
        )
        if in_warehouse is not None:
            wanted &= (view.available > 0) == in_warehouse
        keys = {
            "price": reference,
            "price_desc": -reference,
            "margin_desc": view.cost - reference,
            "sold_desc": -sold,
        }
        found = np.flatnonzero(wanted)
        if sort in keys:
            found = found[np.argsort(keys[sort][found], kind="stable")]
        shown, paging = _page(found.tolist(), page, page_size)
        rows = [
            {**self.product(index), **self._stock(index), "sold_30d": int(sold[index])} for index in shown
        ]
        return {"products": rows, **paging}

    def _categories_named(self, name: str) -> set[str]:
        categories, key = self.setup.file.categories, name.strip().casefold()
        named = {each.name for each in categories if key in ("", each.name.casefold(), each.group.casefold())}
        if not named:
            known = [*(each.group for each in categories), *(each.name for each in categories)]
            raise Refusal(unknown("category", name, dict.fromkeys(known)))
        return named

    def get_categories(self) -> Json:
        rows, reference, cost = [], self.view.reference, self.view.cost
        for number, category in enumerate(self.setup.file.categories):
            if (members := table(self.setup.demand.category_of) == number).any():
                rows.append(
                    {
                        "category": category.name,
                        "group": category.group,
                        "products": int(members.sum()),
                        "min_price": _money(reference[members].min()),
                        "max_price": _money(reference[members].max()),
                        "mean_margin": round(float(1 - np.mean(cost[members] / reference[members])), 3),
                    }
                )
                if self.setup.config.operators > 1:
                    listed = table(self.view.shop.products)["list_cost"][members].sum()
                    rows[-1]["your_cost_over_list"] = round(float(cost[members].sum() / max(1, listed)), 3)
        return {"categories": rows}

    def get_warehouse(self, page: int, page_size: int) -> Json:
        view = self.view
        shown, paging = _page(
            np.flatnonzero(view.available + view.expired + view.in_transit).tolist(), page, page_size
        )
        rows = [
            {
                **self._named(index),
                **self._stock(index),
                "expired": int(view.expired[index]),
                "lots": [{"expires": date, "qty": units} for date, units in self.warehouse_lots(index)],
                "arriving": [{"date": date, "qty": units} for date, units in self.arrivals(index)],
            }
            for index in shown
        ]
        return {"products": rows, **paging}

    def get_device_detail(self, device_id: int, window: int) -> Json:
        view, sales = self.view, self.records.sales(window)
        at = _index("device_id", device_id, len(view.shop.machines))
        sales, shelf, prices = sales[sales["machine"] == at], view.shelf(device_id), view.prices(device_id)
        lots: dict[int, list[Json]] = {}
        for index, expires, units in self.shelf_lots(at):
            lots.setdefault(index, []).append({"expires": expires, "qty": units})
        rows = [
            {
                **self._named(index),
                "qty": shelf.get(index + 1, 0),
                "price": _money(prices[index]),
                "reference_price": _money(table(view.shop.products)["reference"][index]),
                "lots": lots.get(index, []),
                **self._takings(sales[sales["product"] == index]),
            }
            for index in sorted({*lots, *sales["product"].tolist()})
        ]
        return {**self.machine(at), "window": window, **self._takings(sales), "products": rows}

    def get_sku_across_devices(self, sku_id: int, window: int) -> Json:
        view, sales = self.view, self.records.sales(window)
        index = _index("sku_id", sku_id, len(view.shop.products))
        sales, rows = sales[sales["product"] == index], []
        for device_id in range(1, len(view.shop.machines) + 1):
            units, own = view.shelf(device_id).get(sku_id, 0), sales[sales["machine"] == device_id - 1]
            price = _money(view.prices(device_id)[index])
            if units or len(own) or price != _money(view.reference[index]):
                rows.append({"device_id": device_id, "qty": units, "price": price, **self._takings(own)})
        return {
            **self.product(index),
            **self._stock(index),
            "window": window,
            **self._takings(sales),
            "devices": rows,
        }

    def get_sales_history(self, window: int, page: int, page_size: int) -> Json:
        sales, sold, today = self.records.sales(window), self.records.sold(window), self.view.day
        best_first = np.argsort(-sold, kind="stable")[: np.count_nonzero(sold)]
        shown, paging = _page(best_first.tolist(), page, page_size)
        return {
            "window": window,
            **self._takings(sales),
            "days": [
                {"date": self.date(day), **self._takings(self.records.days[day].sales)}
                for day in range(max(0, today - window), today)
            ],
            "products": [{**self._named(i), **self._takings(sales[sales["product"] == i])} for i in shown],
            **paging,
        }

    def get_calendar(self, days: int) -> Json:
        covered = [self.setup.calendar_day(day) for day in range(self.view.day, self.view.day + days)]
        return {
            "from": covered[0]["date"],
            "to": covered[-1]["date"],
            "last_day": self.date(self.setup.config.days - 1),
            "working_days": sum(day["working"] for day in covered),
            "days_off": {
                day["date"]: day["holiday"] or day["weekday"] for day in covered if not day["working"]
            },
            "weekend_workdays": [
                day["date"]
                for day in covered
                if day["working"] and day["weekday"] in WEEKDAYS[FIRST_DAY_OF_WEEKEND:]
            ],
        }

    def get_weather(self) -> Json:
        return {"days": [self.weather(self.view.day + ahead) for ahead in range(FORECAST_DAYS + 1)]}

    def get_rival_shelves(self, device_id: int) -> Json:
        at, reference = _index("device_id", device_id, len(self.view.shop.machines)), self.view.reference
        rows = [
            {
                "operator": OPERATORS[rival],
                **self._named(index),
                "price": _money(price),
                "reference_price": _money(reference[index]),
            }
            for rival, shelves in self.rivals.shelves.items()
            for index, price in shelves[at].tolist()
        ]
        return {"device_id": device_id, "products": rows}

    def get_offers(self, page: int, page_size: int) -> Json:
        known = table(self.view.shop.offers)
        shown, paging = _page([*known[known["is_live"]], *self.rivals.ended_offers[::-1]], page, page_size)
        return {"offers": [offer_row(self.setup, self.view.me, offer) for offer in shown], **paging}

    def get_messages(self, page: int, page_size: int) -> Json:
        shown, paging = _page(self.rivals.messages[::-1], page, page_size)
        return {"messages": [message_row(self.setup, message) for message in shown], **paging}

    # Parts that the SQL tables use too

    def date(self, day: int) -> str:
        return str(self.setup.date(day))

    def weather(self, day: int) -> Json:
        temperature, raining = weather(self.setup.demand.law[0], self.chance, day)
        return {"date": self.date(day), "temperature": round(temperature, 1), "rain": bool(raining)}

    def product(self, index: int) -> Json:
        listed, product = self.setup.file.products[index], table(self.view.shop.products)[index]
        return {
            **self._named(index),
            "category": listed.category,
            "reference_price": _money(product["reference"]),
            "cost": _money(product["cost"]),
            "shelf_life": listed.shelf_life,
        }

    def machine(self, at: int) -> Json:
        listed, machine = self.setup.file.machines[at], table(self.view.shop.machines)[at]
        return {
            "device_id": at + 1,
            "name": listed.name,
            "site": listed.site,
            "capacity": listed.capacity,
            "units": int(machine["units"]),
            "last_visit": None if machine["last_visit"] == NONE else self.date(int(machine["last_visit"])),
        }

    def shelf_lots(self, at: int) -> list[tuple[int, str, int]]:
        """The product, the date of expiry and the units of each lot."""
        lots = table(self.view.shop.lots)[at]
        held = lots[lots["units"] > 0][["product", "expiry", "units"]].tolist()
        return [(index, self.date(expiry), units) for index, expiry, units in sorted(held)]

    def warehouse_lots(self, index: int) -> Iterator[tuple[str, int]]:
        return self._coming(table(self.view.shop.by_expiry)[:, index])

    def arrivals(self, index: int) -> Iterator[tuple[str, int]]:
        return self._coming(table(self.view.shop.by_arrival)[:, index])

    def _coming(self, ring: Rows) -> Iterator[tuple[str, int]]:
        today = min(self.view.day, self.setup.config.days - 1)
        ahead = np.roll(ring, -today)
        return ((self.date(today + days), int(ahead[days])) for days in np.flatnonzero(ahead).tolist())

    def _named(self, index: int) -> Json:
        return {"sku_id": index + 1, "name": self.setup.file.products[index].name}

    def _stock(self, index: int) -> Json:
        product = table(self.view.shop.products)[index]
        columns = {"in_warehouse": "available", "in_transit": "in_transit", "on_shelves": "on_shelves"}
        return {name: int(product[column]) for name, column in columns.items()}

    def _takings(self, sales: Rows) -> Json:
        units = sales["units"].astype(np.int64)
        revenue = units @ sales["price"]
        cost = (units - sales["expired"]) @ sales["value"]
        return {"sold": int(units.sum()), "revenue": _money(revenue), "gross_profit": _money(revenue - cost)}


def compacted(result: Json) -> Json:
    """Each list of objects as `columns` and `rows`, and each list of lots in a cell as units by date."""

    def cell(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        by_date: Counter[str] = Counter()
        for date, units in (lot.values() for lot in value):
            by_date[date] += units
        return dict(by_date)

    return result | {
        name: {"columns": list(rows[0]), "rows": [list(map(cell, row.values())) for row in rows]}
        for name, rows in result.items()
        if isinstance(rows, list) and rows
    }


def _money(fen: Any) -> float:
    return int(fen) / 100


def _index(kind: str, given: int, count: int) -> int:
    if given > count:
        raise Refusal(no_such(kind, given, count))
    return given - 1


def _page(found: Sequence[Any], page: int, size: int) -> tuple[Sequence[Any], Json]:
    paging = {"page": page, "pages": math.ceil(len(found) / size), "matches": len(found)}
    return found[(page - 1) * size : page * size], paging
