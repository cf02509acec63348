"""How well a fit predicts: a world fitted without the last four weeks, against those weeks."""

from dataclasses import dataclass

import numpy as np
import pandas

from vending_env.fit.fitting import fit_world
from vending_env.fit.panel import RECENT_DAYS, Counts, Figures, Panel, panel_of
from vending_env.fit.place import Place
from vending_env.fit.volume import kinds_of_day


@dataclass(frozen=True)
class Forecast:
    """One machine's units on each of the last 28 days."""

    machine: str
    sold: Counts
    world: Figures
    previous_mean: float

    def error_of(self, prediction: Figures | float) -> float:
        return float(np.abs(self.sold - prediction).mean())


def hold_out(sales: pandas.DataFrame, panel: Panel, place: Place) -> list[Forecast]:
    """For the machines that sold in both of the last two spans of four weeks. None, if the log is shorter."""
    cut = panel.days - RECENT_DAYS
    if cut < RECENT_DAYS:
        return []
    earlier = panel_of(sales[sales.day < panel.date(cut)])
    expected = dict(zip(earlier.machines, fit_world(earlier, place).expected, strict=True))
    kinds = kinds_of_day(place.country, panel.date(cut), RECENT_DAYS)
    forecasts = []
    for number, name in enumerate(panel.machines):
        sold = panel.units[number, cut:]
        previous = panel.units[number, max(cut - RECENT_DAYS, panel.service(number)[0]) : cut]
        if sold.any() and previous.any():
            forecasts.append(Forecast(name, sold, expected[name][kinds], float(previous.mean())))
    return forecasts
