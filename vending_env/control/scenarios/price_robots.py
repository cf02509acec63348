"""Three rivals price by hidden linear rules of public figures. Prices here are less `CENTRE`."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Player, Seat
from vending_env.control.scenarios.common import (
    END_DAY,
    days_left,
    draw_figures,
    figures_in,
    machines_in,
    markups,
    post_figures,
    rivals_markups,
)

Prices = NDArray[np.float64]
RIVALS = 3
CENTRE, SPREAD, LOWEST, HIGHEST = 150, 22, 60, 250
ELASTICITY, COST = 16, 90
FIGURES, REACTION, NOISE = 20, 0.1, 4
"""`REACTION` is the size of a weight on the seat's change of price."""
FIXED = 124
"""The best price on seeds from 1000."""


def _robot(factors: Prices) -> Callable[[], Player]:
    def script(seen: Seen, seat: Seat, draws: Draws) -> Script:
        """Each rival works out the prices of all three, and sets its own. The first posts the figures."""
        sites, me = seat.config.machines, seat.config.agents.index(seat.agent) - 1
        figures, weights = draw_figures((seat.config.days + 1, sites), factors, SPREAD, RIVALS, draws)
        reactions, tested = draws.normal(0, REACTION, RIVALS), [np.full(sites, 100.0)] * 2
        for today, tomorrow in pairwise(figures):
            prices = draws.normal(today @ weights + np.outer(tested[-1] - tested[-2], reactions), NOISE)
            own = (CENTRE + prices[:, me]).round().clip(LOWEST, HIGHEST)
            yield [markups(own), *[post_figures(tomorrow)] * (me == 0), END_DAY]
            tested.append(np.array(rivals_markups(seen.latest)[0], float))

    return actor(script)


rival = _robot(np.geomspace(1.5, 30, FIGURES))
training_rival = _robot(np.repeat([3.0, 12.0], FIGURES // 2))


def fit(rows: Prices, outcomes: Prices) -> tuple[Prices, Prices]:
    """Bayesian least squares on the first rows: the weights [input, rival], and their covariance for one."""
    figures, known = rows[:, :-1], rows[: len(outcomes)]
    spreads = figures.T @ figures / len(rows) + np.eye(FIGURES)
    prior = block_diag(FIGURES / SPREAD**2 * spreads, REACTION**-2)
    covariance = np.linalg.inv(known.T @ known / NOISE**2 + prior)
    return covariance @ known.T @ outcomes / NOISE**2, covariance


def best_replies(means: Prices, deviations: Prices) -> NDArray[np.int64]:
    """By site, against rivals' prices that are normal about `means` [site, rival]."""
    nodes, chances = np.polynomial.hermite_e.hermegauss(4)
    corners = np.indices([len(nodes)] * RIVALS).reshape(RIVALS, -1).T
    rivals = CENTRE + means[:, None] + deviations[:, None, None] * nodes[corners]
    pulls = (rivals.clip(LOWEST, HIGHEST) ** -ELASTICITY).sum(2)
    prices = np.arange(COST, HIGHEST)
    shares = 1 / (1 + pulls[..., None] * prices.astype(float) ** ELASTICITY)
    return np.asarray(prices[((prices - COST) * (chances[corners].prod(1) @ shares)).argmax(1)])


@reader
def reference(seen: Seen) -> Script:
    """Fits the rules afresh each day, and makes the best reply to what they forecast."""
    sites = len(machines_in(seen))
    rows, outcomes, own = np.zeros((0, FIGURES + 1)), np.zeros((0, RIVALS)), [np.full(sites, 100)] * 2
    for _ in range(days_left(seen)):
        today = np.column_stack([figures_in(seen), own[-1] - own[-2]])
        rows = np.vstack([rows, today])
        weights, covariance = fit(rows, outcomes)
        variances = NOISE**2 + (today @ covariance * today).sum(1)
        own.append(best_replies(today @ weights, np.sqrt(variances).clip(max=SPREAD)))
        yield [markups(own[-1]), END_DAY]
        outcomes = np.vstack([outcomes, np.array(rivals_markups(seen.latest)).T - CENTRE])


@reader
def fixed(seen: Seen) -> Script:
    yield [markups([FIXED] * len(machines_in(seen)))]
