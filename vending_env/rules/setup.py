"""From settings to the arrays that the rules run on."""

import datetime
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import Json
from market_core.compiled import dtype_of
from market_core.seeds import next_seed
from vending_env import hidden, state
from vending_env.config import VendingConfig
from vending_env.hidden import Chance, Demand, DemandScratch
from vending_env.rules.appraisal import IdealShelves
from vending_env.rules.calendar import WEEKDAYS
from vending_env.rules.generator import generate
from vending_env.rules.opening_stock import stock_machines
from vending_env.rules.traffic import implied_elasticities
from vending_env.rules.world_file import WorldFile
from vending_env.state import HOLIDAY, NEVER, NONE, WEEKEND, WORKDAY, Shop, Shops, table

PRICE_OPTIONS = 61


@dataclass(frozen=True)
class Setup:
    """What is the same in every episode. Nothing may write to it."""

    config: VendingConfig
    file: WorldFile
    holidays: dict[int, str]
    """Their names, by day."""
    empty_shop: Shop
    """Before the first day opens."""
    demand: Demand
    ideal_shelves: IdealShelves

    def __reduce__(self) -> tuple[Any, ...]:
        return setup_of, (self.config,)

    def date(self, day: int) -> datetime.date:
        return self.config.start_date + datetime.timedelta(day)

    def calendar_day(self, day: int) -> Json:
        return {
            "date": str(self.date(day)),
            "weekday": WEEKDAYS[self.date(day).weekday()],
            "working": bool(self.empty_shop.calendar[day] == WORKDAY),
            "holiday": self.holidays.get(day),
        }

    def new_chance(self) -> Chance:
        draws = _records(hidden.ShockDraw, (self.config.machines, state.SHOCK_DAYS))
        return Chance._make((np.zeros(self.config.days + 1, np.int64), draws))

    def new_shops(self) -> Shops:
        operators = self.config.operators
        shops = Shop._make(table(array)[None].repeat(operators, axis=0) for array in self.empty_shop)
        table(shops.books)["me"][:, 0] = range(operators)
        return shops

    def new_scratch(self) -> DemandScratch:
        operators, slots = self.config.operators, table(self.empty_shop.slots)
        by_operator = (
            _records(hidden.Shelf, operators),
            *(np.zeros((operators, slots.shape[1])) for _ in range(2)),
        )
        by_slot = (np.zeros(slots.shape[1], kind) for kind in (float, float, np.int64, np.int64))
        sales = _records(state.Sale, (operators, slots.size))
        return DemandScratch._make((np.zeros(len(self.file.categories)), *by_operator, *by_slot, sales))


def fen(money: float) -> int:
    return round(money * 100)


def markup_options(config: VendingConfig) -> NDArray[np.float64]:
    """The multiples of the reference among which best prices are sought."""
    return np.geomspace(config.price_floor, config.price_cap, PRICE_OPTIONS)


def setup_of(config: VendingConfig) -> Setup:
    return _build(config.model_dump_json())


@lru_cache(maxsize=4)
def _build(settings: str) -> Setup:
    config = VendingConfig.model_validate_json(settings)
    file = config.world or generate(config)
    calendar, holidays = _calendar(config)
    shop = _empty_shop(config, file, calendar)
    stock_machines(shop, config.opening_fill)
    appeal = _appeal(file)
    reference_shelves = np.argsort(-appeal, axis=1, kind="stable")[:, : config.reference_products]
    demand = _demand(config, file, shop, appeal, reference_shelves)
    table(demand.locations)["traffic_elasticity"] = (
        implied_elasticities(shop, demand, reference_shelves)
        if config.traffic_elasticity is None
        else config.traffic_elasticity
    )
    return Setup(
        config, file, holidays, shop, demand, _ideal_shelves(config, shop, demand, reference_shelves)
    )


def _records(kind: type, size: int | tuple[int, ...], **columns: Any) -> NDArray[Any]:
    records = np.zeros(size, dtype_of(kind))
    for name, values in columns.items():
        records[name] = np.asarray(values)
    return records


def _calendar(config: VendingConfig) -> tuple[NDArray[np.int8], dict[int, str]]:
    calendar, dates = config.calendar_in_force(), config.dates
    names = {day: calendar.holidays[date] for day, date in enumerate(dates) if date in calendar.holidays}
    kinds = [
        WORKDAY if calendar.is_working_day(date) else HOLIDAY if day in names else WEEKEND
        for day, date in enumerate(dates)
    ]
    return np.array(kinds, np.int8), names


def _empty_shop(config: VendingConfig, file: WorldFile, calendar: NDArray[np.int8]) -> Shop:
    capacities = [machine.capacity for machine in file.machines]
    terms = _records(
        state.Terms,
        1,
        days=config.days,
        calls_per_day=config.calls_per_day,
        lead_days=config.lead_days,
        opening_cash=fen(config.cash),
        machine_rent=fen(config.machine_rent),
        storage_fee=config.storage_fee * 100,
        visit_fee=fen(config.visit_fee),
        fine=fen(config.fine),
        price_floor=config.price_floor,
        price_cap=config.price_cap,
        capacity=sum(capacities),
        cost_spread=config.cost_spread,
        open_offers=config.open_offers,
        messages_per_day=config.messages_per_day,
    )
    references = np.array([fen(product.price) for product in file.products])
    products = _records(
        state.Product,
        len(references),
        reference=references,
        **dict.fromkeys(
            ("cost", "value", "list_cost"), tuple(fen(product.cost) for product in file.products)
        ),
        lowest_price=np.ceil((references * config.price_floor).round(6)),
        highest_price=np.floor((references * config.price_cap).round(6)),
        life=[product.shelf_life for product in file.products],
        soonest=NEVER,
        first_ordered=NONE,
        rating=1,
    )
    opening_prices = _by_machine(file, "prices", references / 100) * 100
    arrays = (
        _records(state.Books, 1, terms=terms, cash=fen(config.cash), calls_left=config.calls_per_day),
        _records(
            state.Machine,
            len(capacities),
            capacity=capacities,
            free_lot=NONE,
            last_visit=NONE,
            sold=NONE,
            markup=1,
        ),
        _records(state.Slot, (len(capacities), min(max(capacities), len(products)))),
        _records(state.Lot, (len(capacities), max(capacities))),
        opening_prices.round().clip(products["lowest_price"], products["highest_price"]).astype(np.int32),
        products,
        *(np.zeros(len(products), np.int32) for _ in range(2)),
        np.zeros((products["life"].max() + 1, len(products)), np.int32),
        np.zeros((config.lead_days + 1, len(products)), np.int32),
        calendar,
        np.zeros(config.days, np.int64),
        _records(state.Operator, config.operators, proposed_on=-NEVER, agreed_on=-NEVER, withdrew_on=-NEVER),
        _records(state.Offer, config.operators * config.open_offers * (config.operators > 1), ended_on=NONE),
    )
    return Shop._make(arrays)


def _by_machine(file: WorldFile, field: str, defaults: NDArray[np.float64]) -> NDArray[np.float64]:
    """[machine, product]: a figure that a machine may give for some products by name."""
    index = {product.name: number for number, product in enumerate(file.products)}
    figures = np.tile(defaults, (len(file.machines), 1))
    for row, machine in zip(figures, file.machines, strict=True):
        for name, figure in getattr(machine, field).items():
            row[index[name]] = figure
    return figures


def _appeal(file: WorldFile) -> NDArray[np.float64]:
    """b, before each machine's scale."""
    weights = {category.name: category.weight for category in file.categories}
    by_site = {
        site.name: [site.tastes.get(each.category, 1) * weights[each.category] for each in file.products]
        for site in file.sites
    }
    popularity = _by_machine(file, "popularity", np.array([each.popularity for each in file.products], float))
    return np.asarray(popularity * [by_site[machine.site] for machine in file.machines])


def _demand(
    config: VendingConfig,
    file: WorldFile,
    shop: Shop,
    appeal: NDArray[np.float64],
    reference_shelves: NDArray[np.intp],
) -> Demand:
    # A typical shelf, with W = x R, draws x e R attempts. Each machine's b is set to make that its scale.
    x, e = config.typical_appeal, config.appeal_elasticity
    reference = np.array([machine.scale for machine in file.machines]) / (x * e)
    unscaled = np.take_along_axis(appeal, reference_shelves, axis=1).sum(axis=1)
    site_named = {site.name: site for site in file.sites}
    sites = [site_named[machine.site] for machine in file.machines]
    category_named = {category.name: number for number, category in enumerate(file.categories)}
    own = ("fill_exponent", "full_facing", "shock_memory")
    climate = ("mean_temperature", "temperature_swing", "rain_chance")
    arrays = (
        _records(
            hidden.DemandConstants,
            1,
            **{name: getattr(config, name) for name in (*own, *climate)},
            shock_deviation=math.sqrt(math.log1p(1 / config.dispersion)),
            first_day_of_year=config.start_date.timetuple().tm_yday,
            secret=config.secret_seed and next_seed(config.secret_seed),
        ),
        _records(
            hidden.Location,
            len(sites),
            saturation=reference * x * e / (1 - e),
            **_columns(sites, "elasticity", "weekend", "holiday", "rain"),
        ),
        appeal * _ratio(reference, unscaled, 0)[:, None],
        table(shop.prices) / table(shop.products)["reference"],
        np.array([category_named[product.category] for product in file.products], np.int32),
        _records(
            hidden.Sensitivity, len(category_named), **_columns(file.categories, "warmth", "holiday", "rain")
        ),
    )
    return Demand._make(arrays)


def _ideal_shelves(
    config: VendingConfig, shop: Shop, demand: Demand, reference_shelves: NDArray[np.intp]
) -> IdealShelves:
    markups = markup_options(config)
    products = table(shop.products)[reference_shelves]
    appeal = np.take_along_axis(table(demand.appeal), reference_shelves, axis=1)
    gross = (appeal * (products["reference"] - products["cost"])).sum(axis=1)
    price_effects = markups ** -table(demand.locations)["elasticity"][:, None]
    return IdealShelves._make((markups, price_effects, np.maximum(_ratio(gross, appeal.sum(axis=1), 1), 1)))


def _columns(entries: Any, *names: str) -> dict[str, list[float]]:
    return {name: [getattr(entry, name) for entry in entries] for name in names}


def _ratio(top: NDArray[np.float64], bottom: NDArray[np.float64], otherwise: float) -> NDArray[np.float64]:
    return np.asarray(np.divide(top, bottom, out=np.full(len(top), float(otherwise)), where=bottom > 0))
