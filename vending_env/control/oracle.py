"""A player that is told the demand parameters, to show the headroom. It foresees no customer."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from market_core import Call, Floats, Json, Seat, UserError
from vending_env.control.plan import (
    FLEET_SIZE,
    MACHINE_SIZE,
    MARGIN,
    MARKUP,
    SERVICE,
    VISITS,
    VISITS_REACH,
    entry_for,
)
from vending_env.control.planners import Planner
from vending_env.observe.view import View
from vending_env.rules.setup import Setup, markup_options
from vending_env.state import MOST_UNITS, NONE, WEEK, copy_of, table

Figures = NDArray[np.float64]

SHORTLIST = 100
SHELF = 25
"""The products on the shelf that it has in mind when it sets prices and visits."""
SERVICE_ENTRY, MARGIN_ENTRY = 0.25, 0.6
"""Volume saturates, so it ranks by about the square of the margin."""
TYPICAL_FILL = 0.7
SOLD_BETWEEN_VISITS = 0.35
"""The share of a machine's capacity."""


def secrets_of(setup: Setup) -> Json:
    """The true demand, and the catalogue that it is weighed against. Money is in fen."""
    products, locations = table(setup.empty_shop.products), table(setup.demand.locations)
    return {
        "appeal": table(setup.demand.appeal).tolist(),
        "opening_markups": table(setup.demand.opening_markups).tolist(),
        **{name: locations[name].tolist() for name in ("saturation", "elasticity", "traffic_elasticity")},
        **{name: products[name].tolist() for name in ("reference", "cost", "highest_price")},
        "capacity": table(setup.empty_shop.machines)["capacity"].tolist(),
    }


class Oracle(Planner):
    """Runs the rule's routine with each product's true appeal for its rating, and tries nothing out."""

    reads = frozenset({"view", "secrets"})

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        if seat.secrets is None:
            raise UserError(
                'The oracle was handed no secrets. A player that plays through it must add "secrets" to its '
                "reads, and then counts as an oracle too."
            )
        self._truth = truth = {name: np.array(figures) for name, figures in seat.secrets.items()}
        appeal, margins = truth["appeal"].sum(axis=0), truth["highest_price"] - truth["cost"]
        self._ratings = appeal / max(appeal.mean(), 1e-9) + 1e-9
        self._shortlist = np.argsort(-self._ratings * margins * abs(margins), kind="stable")[:SHORTLIST]
        self._markups, volumes = self._best_markups()
        intervals = SOLD_BETWEEN_VISITS * truth["capacity"] / np.maximum(volumes, 1e-9)
        self._visits = (np.log(WEEK / intervals) / np.log(VISITS_REACH)).clip(-1, 1)

    def _best_markups(self) -> tuple[Figures, Figures]:
        """Each machine's most profitable markup, and the units a day that it then sells."""
        truth, shelf, markups = self._truth, self._shortlist[:SHELF], markup_options(self.config)
        appeal, saturation = truth["appeal"][:, shelf], truth["saturation"][:, None]
        effects = markups ** -truth["elasticity"][:, None] * TYPICAL_FILL**self.config.fill_exponent
        weights = appeal.sum(axis=1)[:, None] * effects  # [machine, markup]
        levels = np.outer((1 / truth["opening_markups"][:, shelf]).mean(axis=1), markups)
        traffic = levels ** -truth["traffic_elasticity"][:, None]
        rates = saturation / np.maximum(saturation + weights, 1e-9) * traffic
        gross = (
            np.outer(appeal @ truth["reference"][shelf], markups) - (appeal @ truth["cost"][shelf])[:, None]
        )
        best = np.argmax(rates * effects * gross, axis=1)
        return markups[best], (rates * weights)[np.arange(len(best)), best]

    def plan(self, view: View) -> Floats:
        plan, terms = super().plan(view), view.books["terms"]
        plan[[SERVICE, MARGIN]] = SERVICE_ENTRY, MARGIN_ENTRY
        machines = plan[FLEET_SIZE:][: len(self._markups) * MACHINE_SIZE].reshape(-1, MACHINE_SIZE)
        machines[:, MARKUP] = [entry_for(terms, markup) for markup in self._markups.tolist()]
        machines[:, VISITS] = self._visits
        return plan

    def calls(self, view: View) -> list[Call]:
        shop = copy_of(view.shop)
        products = table(shop.products)
        carried = np.union1d(np.flatnonzero(products["first_ordered"] != NONE), self._shortlist)
        table(shop.carried)[: len(carried)] = carried
        table(shop.books)["carried"] = len(carried)
        products["rating"], products["sold"] = self._ratings, MOST_UNITS  # as if long proven
        products["first_ordered"] = 0  # so that nothing is left to try
        return super().calls(replace(view, shop=shop))
