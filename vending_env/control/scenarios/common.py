"""What the vending scenarios share."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from market_agents.scenario_players import Draws, Script, Seen
from market_core import Call, Json, Seat

Figures = NDArray[np.float64]
END_DAY = Call("end_day")
CATALOGUE = Call("get_catalog", {"page_size": 50})
LONG_LIFE = 90


def today(seen: Seen) -> int:
    """From 0."""
    return int(re.findall(r"Day (\d+) of", seen.latest)[0]) - 1


def days_left(seen: Seen) -> int:
    return int(re.findall(r"Day \d+ of (\d+)", seen.latest)[0]) - today(seen)


def sleep_until(seen: Seen, day: int) -> Script:
    while today(seen) < day:
        yield [END_DAY]


def machines_in(seen: Seen) -> dict[int, dict[str, str]]:
    """The observation's table, by machine and column."""
    heading, *rows = (line.split(" | ") for line in seen.latest.split("\n") if " | " in line)
    return {int(row[0]): dict(zip(heading, row, strict=True)) for row in rows}


def some_products(catalogue: Json, count: int, draws: Draws, keep_long: bool = True) -> list[int]:
    fitting = [
        row["sku_id"] for row in catalogue["products"] if (row["shelf_life"] == LONG_LIFE) == keep_long
    ]
    return list(draws.choice(fitting, count, replace=False).tolist())


def order(products: Iterable[int], units: int) -> Call:
    return Call("place_order", {"items": [{"sku_id": each, "qty": units} for each in products]})


def load(machines: Iterable[int], products: Iterable[int], units: int) -> Call:
    devices = ",".join(map(str, machines))
    return Call(
        "restock", {"items": [{"devices": devices, "sku_id": each, "qty": units} for each in products]}
    )


def fill_machines(seen: Seen, seat: Seat, products: list[int], share: float = 1) -> Script:
    """Order today, and load every machine alike when the goods come."""
    config = seat.config
    units = int(share * config.capacity / len(products))
    yield [order(products, units * config.machines)]
    yield from sleep_until(seen, today(seen) + config.lead_days)
    yield [load(range(1, config.machines + 1), products, units)]


def pull(lines: Iterable[tuple[int, int]]) -> list[Call]:
    """The call, if any is needed, that takes each machine's product off its shelf."""
    items = [{"device_id": machine, "sku_id": product} for machine, product in lines]
    return [Call("delist", {"items": items})] if items else []


def markups(percents: Iterable[int]) -> Call:
    """One for each machine, in order."""
    items = [{"device_id": at, "percent": int(percent)} for at, percent in enumerate(percents, 1)]
    return Call("set_markup", {"items": items})


def rivals_markups(observation: str) -> list[list[int]]:
    """In percent, by rival and machine."""
    lines = re.findall(r"^operator\w*: (.*)", observation, re.MULTILINE)
    return [list(map(int, re.findall(r"(\d+)%", line))) for line in lines]


def draw_figures(
    shape: tuple[int, ...], factors: Figures, spread: float, rules: int, draws: Draws
) -> tuple[Figures, Figures]:
    """Whole figures [*shape, figure] that mix hidden factors of these sizes, and weights [figure, rule].

    Each rule's weighted sum has this `spread`, and the faint factors move it as much as any.
    """
    mixing = factors[:, None] * np.linalg.qr(draws.normal(size=(len(factors),) * 2))[0]
    effects = draws.normal(size=(len(factors), rules))
    weights = np.linalg.solve(mixing, spread * effects / np.linalg.norm(effects, axis=0))
    return np.rint(draws.normal(size=(*shape, len(factors))) @ mixing), weights


def post_figures(rows: Figures) -> Call:
    lines = (f"#{number}: {' '.join(map(str, row))}" for number, row in enumerate(rows.astype(int), 1))
    return Call("send_message", {"text": " ".join(lines)})


def figures_in(seen: Seen) -> Figures:
    return np.array([row.split() for row in re.findall(r"#\d+:([-\d ]+)", seen.latest)], float)
