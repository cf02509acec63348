"""A caterer's limit for a job is a hidden linear rule of the job's figures. Only its yes or no is seen."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr

from market_agents.scenario_players import Draws, Script, Seen, actor, reader, view_actor
from market_core import Call, Player, Seat
from vending_env.control.scenarios.common import (
    END_DAY,
    Figures,
    days_left,
    draw_figures,
    figures_in,
    order,
    post_figures,
)
from vending_env.observe.view import View
from vending_env.state import table

JOBS, FIGURES = 12, 10
COST, MEAN, SPREAD, NOISE = 100, 140, 30, 3
FACTORS = np.geomspace(2, 20, FIGURES)
"""The deviations of the hidden factors that the figures mix."""
FIXED = 138
"""The best price on seeds from 1000."""


def draw_jobs(rounds: int, factors: Figures, draws: Draws) -> tuple[Figures, Figures]:
    """The figures [round, job, figure] and the limits [round, job]."""
    figures, weights = draw_figures((rounds, JOBS), factors, SPREAD, 1, draws)
    return figures, figures @ weights[:, 0] + draws.normal(MEAN, NOISE, (rounds, JOBS))


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    yield [order(range(1, JOBS + 1), seat.config.days // 2)]


def _caterer(factors: Figures) -> Callable[[], Player]:
    def choose(view: View, seat: Seat, draws: Draws) -> Call | None:
        """Every second day it answers the last round's offers, and then posts the next round's jobs."""
        figures, limits = draw_jobs(seat.config.days // 2, factors, draws)
        for offer in view.open_offers:
            offers = table(view.shop.offers)
            first = offers["number"][offers["is_live"] & (offers["product"] == offer["product"])].min()
            is_bid = offer["is_sale"] and offer["units"] == 1 and offer["number"] == first
            wins = is_bid and offer["price"] <= 100 * limits[view.day // 2 - 1, offer["product"]]
            return Call("accept_offer" if wins else "reject_offer", {"offer_id": int(offer["number"])})
        if view.day % 2 == 0 or view.books["messages_today"]:
            return None
        return post_figures(figures[view.day // 2])

    return view_actor(choose)


caterer, training_caterer = _caterer(FACTORS), _caterer(np.repeat([3.0, 12.0], FIGURES // 2))


def belief(jobs: Figures, bids: Figures, wins: NDArray[np.bool_]) -> tuple[Figures, Figures]:
    """The weights' mean and covariance after the first jobs' answers, kept normal from one to the next."""
    count = jobs.shape[1]
    mean = np.zeros(count)
    covariance = SPREAD**2 / count * np.linalg.inv(jobs.T @ jobs / len(jobs) + np.eye(count))
    for job, bid, sign in zip(jobs, bids, np.where(wins, 1, -1), strict=False):
        deviation = np.sqrt(job @ covariance @ job + NOISE**2)
        margin, step = sign * (MEAN + job @ mean - bid) / deviation, covariance @ job / deviation
        surprise = np.exp(-(margin**2) / 2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
        mean = mean + sign * surprise * step
        covariance = covariance - surprise * (surprise + margin) * np.outer(step, step)
    return mean, covariance


def _offers(prices: Any) -> list[Call]:
    terms = {"to": "operator_2", "side": "sell", "qty": 1}
    offers = (terms | {"sku_id": job, "price": int(price)} for job, price in enumerate(prices, 1))
    return [*(Call("make_offer", offer) for offer in offers), END_DAY]


@reader
def reference(seen: Seen) -> Script:
    """Bids what earns most today under its belief, by Bayesian probit regression."""
    jobs, bids, wins = np.zeros((0, FIGURES)), np.zeros(0), np.zeros(0, bool)
    prices = np.arange(COST + 1, MEAN + 5 * SPREAD)
    for _ in range(days_left(seen) // 2):
        new = figures_in(seen)
        jobs = np.vstack([jobs, new])
        mean, covariance = belief(jobs, bids, wins)
        deviations = np.sqrt((new @ covariance * new).sum(1) + NOISE**2)
        chances = ndtr(((MEAN + new @ mean)[:, None] - prices) / deviations[:, None])
        bids = np.append(bids, prices[((prices - COST) * chances).argmax(1)])
        yield _offers(bids[-JOBS:])
        sold = re.findall(r"sell \| (\d+) .* delivered", seen.latest)
        wins = np.append(wins, np.isin(np.arange(1, JOBS + 1), list(map(int, sold))))


@reader
def fixed(seen: Seen) -> Script:
    for _ in range(days_left(seen) // 2):
        yield _offers([FIXED] * JOBS)
