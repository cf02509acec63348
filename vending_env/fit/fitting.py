"""From sales to a world file: what a log shows is fitted, and the rest is assumed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vending_env.config import VendingConfig
from vending_env.fit.panel import RECENT_DAYS, Counts, Figures, Panel
from vending_env.fit.place import Place
from vending_env.fit.popularity import Appeal, fit_appeal
from vending_env.fit.volume import (
    KINDS_OF_DAY,
    PAPER,
    Shelf,
    daily_rates,
    fit_dispersion,
    kinds_of_day,
    last_shelf,
    too_busy,
)
from vending_env.rules.setup import setup_of
from vending_env.rules.world_file import LARGEST_CAPACITY, Site, WorldFile
from vending_env.state import HOLIDAY, WEEKEND

PAPER_PRICE = 5.0
"""The paper's fees are carried over in proportion to the log's mean price over this."""
COST_SHARE = 0.5
ELASTICITY = Site(name="any").elasticity
FITTED = (
    *("start_date", "categories.weight", "products.price", "products.popularity"),
    *("machines.scale", "machines.prices", "machines.popularity"),
)
FITTED_FROM_FOUR_WEEKS = ("dispersion", "sites.weekend")


@dataclass(frozen=True)
class Fit:
    world: WorldFile
    expected: Figures
    """[machine, kind of day]: what its last shelf sells in that world."""


def fit_world(panel: Panel, place: Place) -> Fit:
    """Each machine's scale is set so that its last shelf, refilled daily, sells its mean daily units."""
    kinds = kinds_of_day(place.country, panel.start, panel.days)
    shelves = [last_shelf(panel, machine) for machine in range(len(panel.machines))]
    draft = _draft(panel, place, kinds, [int(units.sum()) for _, units in shelves])
    unscaled = setup_of(VendingConfig(world=WorldFile.checked(draft)))

    expected = []
    for number, (machine, site) in enumerate(zip(draft["machines"], draft["sites"], strict=True)):
        shelf, service = Shelf.of(unscaled, number, *shelves[number]), panel.service(number)
        effects = np.ones(KINDS_OF_DAY)
        if panel.days >= RECENT_DAYS:
            effects = shelf.effects_for(daily_rates(panel.units[number, service], kinds[service]))
        site |= {"weekend": _rounded(effects[WEEKEND]), "holiday": _rounded(effects[HOLIDAY])}
        scale = shelf.scale_for(machine["name"], panel.volume(number), effects, kinds[service])
        machine["scale"] = _rounded(scale)
        expected.append(shelf.expected_sales(scale, effects))
    return Fit(WorldFile.checked(draft), np.array(expected))


def _draft(panel: Panel, place: Place, kinds: Counts, shelf_units: list[int]) -> dict[str, Any]:
    """The whole world, with every scale at 1 and every day alike. Each machine is a site of its own."""
    appeal, references = fit_appeal(panel), _reference_prices(panel)
    is_long = panel.days >= RECENT_DAYS
    fitted = [*FITTED, *FITTED_FROM_FOUR_WEEKS * is_long, *["sites.holiday"] * (is_long and HOLIDAY in kinds)]
    return {
        **vars(place),
        **_fees(panel),
        "start_date": panel.date(panel.days),
        "dispersion": _rounded(fit_dispersion(panel, kinds)) if is_long else PAPER.dispersion,
        "traffic_elasticity": None,
        "basis": dict.fromkeys(fitted, "fitted"),
        "sites": [{"name": name} for name in panel.machines],
        "categories": [
            {"name": name, "weight": _rounded(weight)}
            for name, weight in zip(panel.categories, appeal.categories, strict=True)
        ],
        "machines": [
            _machine(panel, number, units, appeal, references) for number, units in enumerate(shelf_units)
        ],
        "products": [
            {
                "name": name,
                "category": panel.categories[category],
                "price": price,
                "cost": max(0.01, round(price * COST_SHARE, 2)),
                "popularity": _rounded(liked / appeal.categories[category]),
            }
            for name, category, price, liked in zip(
                panel.products, panel.category_of, references.tolist(), appeal.products, strict=True
            )
        ],
    }


def _reference_prices(panel: Panel) -> Figures:
    """Each product's price in the machine that has sold the most of it."""
    listings = panel.listings
    references = np.zeros(len(panel.products))
    for listing in np.argsort(listings.units, kind="stable"):
        references[listings.product[listing]] = listings.price[listing]
    return references


def _machine(
    panel: Panel, number: int, shelf_units: int, appeal: Appeal, references: Figures
) -> dict[str, Any]:
    name, listings = panel.machines[number], panel.listings
    if shelf_units > LARGEST_CAPACITY:
        raise too_busy(name, panel.volume(number))
    prices, popularity = {}, {}
    for listing in np.flatnonzero(listings.machine == number):
        product, price = listings.product[listing], float(listings.price[listing])
        markup = np.clip(price / references[product], PAPER.price_floor, PAPER.price_cap)
        at_reference = appeal.listings[listing] * markup**ELASTICITY
        if price != references[product]:
            prices[panel.products[product]] = price
        if len(panel.machines) > 1:
            category = appeal.categories[panel.category_of[product]]
            popularity[panel.products[product]] = _rounded(at_reference / category)
    capacity = max(PAPER.capacity, shelf_units)
    return {
        "name": name,
        "site": name,
        "scale": 1,
        "capacity": capacity,
        "prices": prices,
        "popularity": popularity,
    }


def _fees(panel: Panel) -> dict[str, float]:
    level = np.average(panel.listings.price, weights=panel.listings.units) / PAPER_PRICE
    fees = {name: getattr(PAPER, name) for name in ("machine_rent", "storage_fee", "visit_fee", "fine")}
    fees["cash"] = PAPER.cash * len(panel.machines) / PAPER.machines
    return {name: min(_rounded(fee * level, digits=2), _highest(name)) for name, fee in fees.items()}


def _highest(figure: str) -> float:
    return float(WorldFile.model_json_schema()["properties"][figure]["maximum"])


def _rounded(figure: float, digits: int = 4) -> float:
    return float(f"{figure:.{digits}g}")
