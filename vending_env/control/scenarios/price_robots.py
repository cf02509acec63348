"""Three rivals price by hidden linear rules of the last days' prices. Prices here are less `CENTRE`."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Player, Seat
from vending_env.control.scenarios.common import END_DAY, days_left, machines_in, markups, rivals_markups

Prices = NDArray[np.float64]
RIVALS, LAGS = 3, 3
CENTRE, SPREAD, LOWEST, HIGHEST = 150, 22, 60, 250
ELASTICITY, COST = 16, 90
PERSISTENCE, REACTION = 0.92, 0.1
WEIGHT, NOISE = 0.7, 6
"""The typical sizes of a weight and of the noise."""
CANDIDATES, WARM_UP = 40, 150
FIXED = 124
"""The best price on seeds from 1000."""


def inputs(rivals: list[Prices], own: list[Prices]) -> Prices:
    """[site, input]: the rivals' prices on the last days, latest first, and the seat's last change."""
    return np.column_stack([*rivals[: -LAGS - 1 : -1], own[-1] - own[-2]])


@lru_cache(maxsize=4)
def draw_rules(seed: int, sites: int, memory: int) -> tuple[Prices, list[Prices], float]:
    """The weights [rival, input], the prices so far [day, site, rival], and the noise's deviation.

    A product of damped rotations keeps prices swinging, and never lets them run off. Of several such rules
    it takes one whose noise is near `NOISE`, and in which no single earlier price tells much.
    """
    draws = np.random.default_rng(seed)
    turns = np.linalg.qr(draws.normal(size=(LAGS, CANDIDATES, RIVALS, RIVALS)))[0]
    turns *= PERSISTENCE * draws.choice([-1, 1], (LAGS, CANDIDATES, 1, RIVALS))
    turns[memory:] = 0
    a, b, c = turns
    weights = np.concatenate([a + b + c, -(a @ b + a @ c + b @ c), a @ b @ c], axis=2)
    past = draws.normal(size=(WARM_UP, CANDIDATES, RIVALS, sites))
    for day in range(LAGS, WARM_UP):
        past[day] += weights @ np.concatenate(past[day - LAGS : day][::-1], axis=1)
    units = past / past.std((0, 3), keepdims=True)
    links = [(units[lag:] @ units[:-lag].swapaxes(2, 3)).mean(0) / sites for lag in range(1, 2 * LAGS)]
    noises = SPREAD / past.std((0, 2, 3))
    best = (np.abs(links).max((0, 2, 3)) + np.abs(noises / NOISE - 1)).argmin()
    noise = float(noises[best])
    rule = np.column_stack([weights[best], draws.normal(0, REACTION, RIVALS)])
    return rule, list(noise * past[-LAGS:, best].swapaxes(1, 2)), noise


def _robot(memory: int) -> Callable[[], Player]:
    def script(seen: Seen, seat: Seat, draws: Draws) -> Script:
        """Each rival works out the prices of all three, and sets its own."""
        sites, me = seat.config.machines, seat.config.agents.index(seat.agent) - 1
        weights, past, noise = draw_rules(int(draws.integers(2**63)), sites, memory)
        rivals, tested = past.copy(), [np.full(sites, 100.0)] * 2
        while True:
            prices = inputs(rivals, tested) @ weights.T + draws.normal(0, noise, (sites, RIVALS))
            rivals.append(prices.round().clip(LOWEST - CENTRE, HIGHEST - CENTRE))
            yield [markups(CENTRE + rivals[-1][:, me]), END_DAY]
            tested.append(np.array(rivals_markups(seen.latest)[0], float))

    return actor(script)


rival, training_rival = _robot(LAGS), _robot(LAGS - 1)


def fit(rows: Prices, outcomes: Prices) -> tuple[Prices, Prices]:
    """Bayesian least squares: the weights [input, rival], and their covariance for any one rival."""
    prior = np.append(np.full(RIVALS * LAGS, WEIGHT), REACTION)
    covariance = np.linalg.inv(rows.T @ rows / NOISE**2 + np.diag(prior**-2))
    return covariance @ rows.T @ outcomes / NOISE**2, covariance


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
    rivals, own, rows = [], [np.full(sites, 100.0)], []
    for _ in range(days_left(seen)):
        rivals.append(np.array(rivals_markups(seen.latest), float).T - CENTRE)
        prices = np.full(sites, FIXED)
        if len(rivals) >= LAGS:
            rows.append(inputs(rivals, own))
        if len(rivals) > LAGS:
            weights, covariance = fit(np.vstack(rows[:-1]), np.vstack(rivals[LAGS:]))
            variances = NOISE**2 + (rows[-1] @ covariance * rows[-1]).sum(1)
            prices = best_replies(rows[-1] @ weights, np.sqrt(variances).clip(max=SPREAD))
        own.append(prices.astype(float))
        yield [markups(prices), END_DAY]


@reader
def fixed(seen: Seen) -> Script:
    yield [markups([FIXED] * len(machines_in(seen)))]
