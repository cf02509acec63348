"""Profit, sales, stock-outs and waste from a record's ledgers, by machine, by product and by day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from market_core import History, Json, Link, Table
from market_core.errors import NotRecorded
from market_core.presentation import Cell
from vending_env.analysis import rivalry
from vending_env.state import OPERATORS

Figures = NDArray[np.float64]

COSTS = ("cost_of_sales", "fines", "waste", "visit_fees", "rent", "storage")
MONEY = ("profit", "revenue", *COSTS, "trading")
HEADINGS = {"sold": "units sold", "stock_outs": "stock-outs", "empty": "days empty"}
FLEET, WAREHOUSE = "The fleet", "warehouse"
BEFORE_FEES = "A product's profit is before visit fees, rent and storage."
NOTES = {
    "machine": "A stock-out is a product that sold its last unit in a machine on a day. Waste is the cost of "
    "units that expired or were discarded, and is booked where they were.",
    "product": f"{BEFORE_FEES} Those that neither sold nor spoiled are left out.",
}
NO_LEDGER = "This record holds no accounts by machine and product."


@dataclass(frozen=True)
class Breakdown:
    seat: str
    kind: str
    names: Sequence[str]
    figures: Mapping[str, Figures]
    """Each by row and day. The least profitable row is first."""


def names(history: History) -> dict[str, dict[int, str]]:
    """A record of format 1 has names only if it was played in a world file."""
    world, found = history.config.get("world"), {}
    for argument, kind, word in ("device_id", "machines", "Machine"), ("sku_id", "products", "Product"):
        if history.opening:
            called = history.opening[kind]
        elif world:
            called = [entry["name"] for entry in world[kind]]
        else:
            called = [f"{word} {number + 1}" for number in range(history.config[kind])]
        found[argument] = dict(enumerate(called, 1))
    return found


def labelled(name: str, number: int) -> str:
    """With the id that calls use, which also tells namesakes apart."""
    return name if name.endswith(f" {number}") else f"{name} (#{number})"


def days_in(history: History, seat: str) -> list[Json]:
    """With rivals, each operator's figures stand under its name."""
    return [day["operators"][seat] if "operators" in day else day for day in history.days if day]


def titled(title: str, seat: str) -> str:
    return title if seat == OPERATORS[0] else f"{title} ({seat})"


def has_ledgers(history: History) -> bool:
    return bool(history.days) and all("ledger" in day or "operators" in day for day in history.days)


def by_machine(history: History, seat: str = OPERATORS[0]) -> Breakdown:
    """The warehouse is a row too, so that the rows add up to the fleet's totals."""
    days = days_in(history, seat)
    ledgers = [day["ledger"] for day in days]
    figures = {
        name: np.array([each["machines"][name] for each in ledgers]).T for name in ledgers[0]["machines"]
    }
    figures["empty"] = np.array([day["fill"] for day in days]).T == 0
    figures["rent"] = np.full(figures["sold"].shape, round(100 * history.config["machine_rent"]))
    in_warehouse = {
        "waste": [sum(each["products"]["waste"]) - sum(each["machines"]["waste"]) for each in ledgers],
        **{name: [each[name] for each in ledgers] for name in ("storage", "trading") if name in ledgers[0]},
    }
    figures = dict.fromkeys(in_warehouse, np.zeros(figures["sold"].shape)) | figures
    nothing = [0] * len(ledgers)
    figures = {name: np.vstack([rows, in_warehouse.get(name, nothing)]) for name, rows in figures.items()}
    labels = [labelled(name, number) for number, name in names(history)["device_id"].items()]
    return _breakdown(seat, "machine", [*labels, WAREHOUSE], figures)


def by_product(history: History, seat: str = OPERATORS[0]) -> Breakdown:
    ledgers = [day["ledger"]["products"] for day in days_in(history, seat)]
    ids = sorted({sku_id for each in ledgers for sku_id in each["sku_id"]})
    figures = {name: np.zeros((len(ids), len(ledgers))) for name in ledgers[0] if name != "sku_id"}
    for day, each in enumerate(ledgers):
        rows = np.searchsorted(ids, each["sku_id"])
        for name, values in figures.items():
            values[rows, day] = each[name]
    called = names(history)["sku_id"]
    return _breakdown(seat, "product", [labelled(called[sku_id], sku_id) for sku_id in ids], figures)


def _breakdown(seat: str, kind: str, labels: Sequence[str], figures: Mapping[str, Figures]) -> Breakdown:
    profit = figures["revenue"] + figures.get("trading", 0) - sum(figures.get(name, 0) for name in COSTS)
    order, known = np.argsort(profit.sum(axis=1), kind="stable"), {"profit": profit, **figures}
    ordered = {n: known[n][order] / (100 if n in MONEY else 1) for n in (*MONEY, *HEADINGS) if n in known}
    return Breakdown(seat, kind, [labels[row] for row in order], ordered)


def tables(history: History) -> list[Table]:
    if not history.days:
        return []
    if not has_ledgers(history):
        raise NotRecorded(NO_LEDGER)
    seats = OPERATORS[: history.config.get("operators", 1)]
    return [*rivalry.tables(history), *(table for seat in seats for table in _accounts(history, seat))]


def _accounts(history: History, seat: str) -> list[Table]:
    both = by_machine(history, seat), by_product(history, seat)
    money = history.config["currency"]
    headings = {name: HEADINGS.get(name) or f"{name.replace('_', ' ')} ({money})" for name in both[0].figures}
    return [
        Table(
            titled(FLEET, seat),
            ["summed over", *headings.values()],
            [_sums(part, headings) for part in both],
            BEFORE_FEES,
        ),
        *(_totals(part, [headings[name] for name in part.figures]) for part in both),
        *(_daily(part, [headings[name] for name in part.figures]) for part in both),
    ]


def _sums(part: Breakdown, headings: Mapping[str, str]) -> list[Cell]:
    """Each leads to the rows that add most to it. Profit leads to the losses, which come first anyway."""
    links = {
        name: Link(
            round(rows.sum().item(), 2),
            titled(f"By {part.kind}", part.seat),
            largest=headings[name] * (name != "profit"),
        )
        for name, rows in part.figures.items()
    }
    return [f"{part.kind}s", *map(links.get, headings)]


def days_of(seat: str, kind: str, name: str) -> Link:
    """From a machine or a product to each of its days."""
    return Link(name, titled(f"By {kind} and day", seat), {kind: name})


def _totals(part: Breakdown, headings: Sequence[str]) -> Table:
    sums = np.array([rows.sum(axis=1) for rows in part.figures.values()]).T.round(2).tolist()
    worst_days = [int(days.argmin()) if days.min() < 0 else None for days in part.figures["profit"]]
    rows: list[list[Cell]] = [
        [days_of(part.seat, part.kind, name), *figures, worst]
        for name, figures, worst in zip(part.names, sums, worst_days, strict=True)
    ]
    return Table(
        titled(f"By {part.kind}", part.seat), [part.kind, *headings, "worst day"], rows, NOTES[part.kind]
    )


def _daily(part: Breakdown, headings: Sequence[str]) -> Table:
    cube = np.stack(list(part.figures.values()), axis=-1)
    busy = cube.any(axis=-1)
    places = zip(np.argwhere(busy).tolist(), cube[busy].tolist(), strict=True)
    rows: list[list[Cell]] = [[part.names[row], day, *figures] for (row, day), figures in places]
    return Table(titled(f"By {part.kind} and day", part.seat), [part.kind, "day", *headings], rows)
