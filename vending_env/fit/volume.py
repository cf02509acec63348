"""How much each machine sells: on each kind of day, how unevenly, and the scale that reproduces it."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import brentq
from scipy.special import pdtr, pdtrc

from market_core import UserError
from vending_env.config import VendingConfig
from vending_env.fit.panel import Counts, Figures, Panel
from vending_env.rules.setup import Setup, setup_of
from vending_env.rules.world_file import LARGEST_CAPACITY
from vending_env.state import HOLIDAY, WEEK, WEEKEND, WORKDAY, table

PAPER = VendingConfig()
KINDS_OF_DAY = len({WORKDAY, WEEKEND, HOLIDAY})
PRIOR_DAYS = 1.0
"""A weekend day is taken to be like any day, and a holiday like a weekend day, with this weight."""
STRONGEST_EFFECT = 3.0
DISPERSIONS = (0.2, 1000.0)
DAYS_OF_COVER = 2
_SHOCKS, _SHOCK_WEIGHTS = hermegauss(24)


def kinds_of_day(country: str, start: date, days: int) -> Counts:
    bare = VendingConfig.checked(
        {"country": country, "start_date": start, "days": days, "machines": 1, "products": 1}
    )
    return table(setup_of(bare).empty_shop.calendar)[:days].astype(np.int64)


def daily_rates(units: Counts, kinds: Counts) -> Figures:
    """One machine's mean units on each kind of day."""
    days, sold = np.bincount(kinds, minlength=KINDS_OF_DAY), np.bincount(kinds, units, KINDS_OF_DAY)
    rates = (sold + PRIOR_DAYS * units.mean()) / (days + PRIOR_DAYS)
    rates[HOLIDAY] = (sold[HOLIDAY] + PRIOR_DAYS * rates[WEEKEND]) / (days[HOLIDAY] + PRIOR_DAYS)
    return np.asarray(rates)


def fit_dispersion(panel: Panel, kinds: Counts) -> float:
    """By moments: a day's units have variance μ + μ² / dispersion, about the mean for that kind of day."""
    excess = squares = 0.0
    for machine in range(len(panel.machines)):
        units, own_kinds = panel.units[machine, panel.service(machine)], kinds[panel.service(machine)]
        means = daily_rates(units, own_kinds)[own_kinds]
        excess += ((units - means) ** 2 - means).sum()
        squares += (means**2).sum()
    return float(np.clip(squares / excess if excess > 0 else np.inf, *DISPERSIONS))


def last_shelf(panel: Panel, machine: int) -> tuple[Counts, Counts]:
    """Its last four weeks' products, and the units of each: a full facing, or more of a fast seller."""
    listings, own = panel.listings, panel.last_range(machine)
    pace = listings.units[own] / np.maximum(listings.last_day[own] - listings.first_day[own] + 1, WEEK)
    pace *= panel.volume(machine) / pace.sum()
    return listings.product[own], np.maximum(PAPER.full_facing, DAYS_OF_COVER * pace).astype(np.int64)


@dataclass(frozen=True)
class Shelf:
    """A shelf that is refilled every day, under the market's demand formula with the machine's scale at 1."""

    units: Counts
    weights: Figures
    saturation: float
    shock_deviation: float

    @classmethod
    def of(cls, setup: Setup, machine: int, products: Counts, units: Counts) -> "Shelf":
        location, scale = table(setup.demand.locations)[machine], setup.file.machines[machine].scale
        shop = setup.empty_shop
        markups = table(shop.prices)[machine, products] / table(shop.products)["reference"][products]
        fill = min(1, units.sum() / setup.file.machines[machine].capacity) ** setup.config.fill_exponent
        weights = table(setup.demand.appeal)[machine, products] * fill * markups ** -location["elasticity"]
        shock_deviation = table(setup.demand.law)["shock_deviation"][0]
        return cls(units, weights / scale, location["saturation"] / scale, shock_deviation)

    def expected_sales(self, scale: float, effects: Figures) -> Figures:
        """Units a day, for each multiplier of appeal."""
        weights = effects[:, None] * self.weights
        attempts = scale * weights * self.saturation / (self.saturation + weights.sum(axis=1, keepdims=True))
        shocks = np.exp(self.shock_deviation * _SHOCKS - self.shock_deviation**2 / 2)
        means = attempts[..., None] * shocks
        stock = self.units[:, None]
        capped = means * pdtr(stock - 1, means) + stock * pdtrc(stock, means)  # E min(Poisson, stock)
        return np.asarray(capped.sum(axis=1) @ _SHOCK_WEIGHTS / _SHOCK_WEIGHTS.sum())

    def effects_for(self, rates: Figures) -> Figures:
        """The multipliers of appeal that set the kinds of day in these proportions, as far as any can."""
        ratios, appeal = rates / rates[WORKDAY], self.weights.sum()
        headroom = self.saturation + appeal * (1 - ratios)
        wanted = ratios * self.saturation
        return np.asarray(wanted / np.maximum(headroom, wanted / STRONGEST_EFFECT))

    def scale_for(self, name: str, volume: float, effects: Figures, kinds: Counts) -> float:
        """The scale at which it sells this volume a day, over these days."""

        def surplus(scale: float) -> float:
            return float(self.expected_sales(scale, effects)[kinds].mean() - volume)

        if surplus(LARGEST_CAPACITY) < 0:
            raise too_busy(name, volume)
        return float(brentq(surplus, 0, LARGEST_CAPACITY))


def too_busy(name: str, volume: float) -> UserError:
    return UserError(
        f"{name!r} sells {volume:,.0f} units a day, too many for a machine that holds at most "
        f"{LARGEST_CAPACITY:,}. If the log covers several machines, name their column with --machine."
    )
