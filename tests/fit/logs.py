"""Sales logs drawn from known parameters, and a way to play a fitted shelf."""

import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas

from market_core import Call

OLD_WORLD = Path(__file__).parents[1] / "release/0.1.0/world.json"
START = date(2023, 1, 2)  # a Monday
HEADER = ("date", "machine", "product", "category", "price", "quantity")
DISPERSION = 4
VOLUMES = {"Depot": (14, 3), "Mall": (5, 5)}
"""Units a day, on weekdays and at weekends."""
SHARES = {"Cola": 0.3, "Water": 0.2, "Tea": 0.1, **{f"Bar {number}": 0.04 for number in range(10)}}


def price_of(machine, product):
    return 2.5 if (machine, product) == ("Mall", "Cola") else 1.25 if "Bar" in product else 2.0


def draw_rows(days=364, seed=0):
    generator, rows = np.random.default_rng(seed), []
    for day in (START + timedelta(offset) for offset in range(days)):
        for machine, volumes in VOLUMES.items():
            mean = volumes[day.weekday() >= 5] * generator.gamma(DISPERSION, 1 / DISPERSION)
            for product, share in SHARES.items():
                if units := generator.poisson(mean * share):
                    category = "snack" if "Bar" in product else "drink"
                    rows.append((day, machine, product, category, price_of(machine, product), units))
    return rows


def sales_of(rows):
    return pandas.DataFrame(rows, columns=["day", "machine", "product", "category", "price", "units"])


def write_log(path, rows, header=HEADER, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def refilled_volumes(market, shelves, seed, units=5):
    """Each machine's units a day, when its `shelves[device_id]` are topped up on every working day."""

    def play(tool, items):
        for start in range(0, len(items), 100):
            result = market.play({"operator": Call(tool, {"items": items[start : start + 100]})})["operator"]
            assert result["ok"] and not result["failed"], result

    market.reset(seed)
    sold, first_day = 0, None
    skus = sorted(set().union(*shelves.values()))
    while market.awake():
        view = market.view("operator")
        stock = {sku: int(view.available[sku - 1] + view.in_transit[sku - 1]) for sku in skus}
        play("place_order", [{"sku_id": sku, "qty": 200} for sku in skus if stock[sku] < 100])
        if view.working_day and view.available.any():
            first_day = first_day or view.day
            held = {device: view.shelf(device) for device in shelves}
            gaps = [(at, sku, units - held[at].get(sku, 0)) for at in shelves for sku in shelves[at]]
            play("restock", [{"device_id": at, "sku_id": sku, "qty": gap} for at, sku, gap in gaps if gap])
        market.play({"operator": Call("end_day")})
        sold += market.view("operator").sold(1)
    return sold / (market.day - first_day)
