"""How much each product is liked: its share of sales while on offer, shrunk toward its category.

It is a choice model fitted by minorisation (Hunter, 2004), with gamma priors (Caron and Doucet, 2012).
"""

from dataclasses import dataclass

import numpy as np

from vending_env.fit.panel import RECENT_DAYS, Counts, Figures, Panel

CATEGORY_PRIOR = 2.0
"""A product is taken to be like its category, with the weight of this many units sold."""
PRODUCT_PRIOR = 5.0
"""Likewise, a machine's customers are taken to like a product as much as everyone does."""
ROUNDS = 60


@dataclass(frozen=True)
class Appeal:
    """At the prices that were charged, with the mean product at 1."""

    categories: Figures
    products: Figures
    listings: Figures


def fit_appeal(panel: Panel) -> Appeal:
    listings, offered = panel.listings, _days_on_offer(panel)
    sold = _sums(listings.product, listings.units)
    products = np.ones(len(sold))
    for _ in range(ROUNDS):
        chances = _sums(listings.product, _chances(panel, offered, products[listings.product]))
        categories = _sums(panel.category_of, sold) / _sums(panel.category_of, chances)
        products = _shrunk(sold, chances, categories[panel.category_of], CATEGORY_PRIOR)
        categories, products = categories / products.mean(), products / products.mean()
    local = everywhere = products[listings.product]
    for _ in range(ROUNDS if len(panel.machines) > 1 else 0):
        local = _shrunk(listings.units, _chances(panel, offered, local), everywhere, PRODUCT_PRIOR)
    return Appeal(categories, products, local)


def _sums(groups: Counts, values: Figures | Counts) -> Figures:
    return np.asarray(np.bincount(groups, values), np.float64)


def _shrunk(sold: Figures | Counts, chances: Figures, prior: Figures, weight: float) -> Figures:
    return np.asarray((sold + weight) / (chances + weight / prior))


def _days_on_offer(panel: Panel) -> tuple[Counts, Counts]:
    """A log shows no shelves. A listing is taken to last one usual gap before and after its sales."""
    listings = panel.listings
    gaps = (listings.last_day - listings.first_day) // np.maximum(listings.days_sold - 1, 1)
    margin = np.where(listings.days_sold > 1, np.minimum(gaps - 1, RECENT_DAYS), RECENT_DAYS)
    return np.maximum(listings.first_day - margin, 0), np.minimum(listings.last_day + margin + 1, panel.days)


def _chances(panel: Panel, offered: tuple[Counts, Counts], appeal: Figures) -> Figures:
    """What each listing would have sold for each unit of appeal, against the rest of its shelf."""
    machine, (opens, closes) = panel.listings.machine, offered
    changes = np.zeros((len(panel.machines), panel.days + 1))
    np.add.at(changes, (machine, opens), appeal)
    np.add.at(changes, (machine, closes), -appeal)
    shelves = changes.cumsum(axis=1)[:, :-1]
    daily = np.divide(panel.units, shelves, out=np.zeros_like(shelves), where=panel.units > 0)
    so_far = np.pad(daily.cumsum(axis=1), ((0, 0), (1, 0)))
    return np.asarray(so_far[machine, closes] - so_far[machine, opens])
