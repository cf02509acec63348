"""Three rivals price by hidden linear rules of yesterday's prices. Prices here are less `CENTRE`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Player, Seat
from vending_env.control.scenarios.common import END_DAY, days_left, machines_in, markups, rivals_markups

Prices = NDArray[np.float64]
RIVALS = 3
CENTRE, SPREAD, LOWEST, HIGHEST = 150, 22, 60, 250
ELASTICITY, COST = 16, 90
PERSISTENCE = 0.97
WEIGHT, REACTION, NOISE = 0.2, 0.1, 5
"""The sizes of a weight on a rival's price, of one on the seat's change of price, and of the noise."""
FIXED = 124
"""The best price on seeds from 1000."""


def inputs(rivals: Prices, own: list[Prices]) -> Prices:
    """[site, input]: the rivals' prices [site, rival] from each site onwards, and the seat's last change."""
    return np.column_stack(
        [*(np.roll(rivals, -ahead, axis=0) for ahead in range(len(rivals))), own[-1] - own[-2]]
    )


def draw_rules(draws: Draws, sites: int, is_mirrored: bool) -> Prices:
    """The weights [input, rival]. They make a damped rotation, so prices keep swinging and never run off."""
    weights = draws.normal(size=(sites, RIVALS, RIVALS))
    if is_mirrored:
        weights += weights[-np.arange(sites)]
    left, _, right = np.linalg.svd(np.fft.fft(weights, axis=0))
    rotation = np.fft.ifft(left @ right, axis=0).real.reshape(-1, RIVALS)
    return np.vstack([PERSISTENCE * rotation, draws.normal(0, REACTION, RIVALS)])


def _robot(is_mirrored: bool) -> Callable[[], Player]:
    def script(seen: Seen, seat: Seat, draws: Draws) -> Script:
        """Each rival works out the prices of all three, and sets its own."""
        sites, me = seat.config.machines, seat.config.agents.index(seat.agent) - 1
        weights, tested = draw_rules(draws, sites, is_mirrored), [np.full(sites, 100.0)] * 2
        rivals = draws.normal(0, SPREAD, (sites, RIVALS))
        while True:
            rivals = draws.normal(inputs(rivals, tested) @ weights, NOISE).round()
            rivals = rivals.clip(LOWEST - CENTRE, HIGHEST - CENTRE)
            yield [markups(CENTRE + rivals[:, me]), END_DAY]
            tested.append(np.array(rivals_markups(seen.latest)[0], float))

    return actor(script)


rival, training_rival = _robot(is_mirrored=False), _robot(is_mirrored=True)


def fit(rows: Prices, outcomes: Prices) -> tuple[Prices, Prices]:
    """Bayesian least squares: the weights [input, rival], and their covariance for any one rival."""
    prior = np.append(np.full(rows.shape[1] - 1, WEIGHT), REACTION)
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
    rivals, own, rows = [], [np.full(sites, 100.0)] * 2, []
    for _ in range(days_left(seen)):
        rivals.append(np.array(rivals_markups(seen.latest), float).T - CENTRE)
        rows.append(inputs(rivals[-1], own))
        prices = np.full(sites, FIXED)
        if len(rivals) > 1:
            weights, covariance = fit(np.vstack(rows[:-1]), np.vstack(rivals[1:]))
            variances = NOISE**2 + (rows[-1] @ covariance * rows[-1]).sum(1)
            prices = best_replies(rows[-1] @ weights, np.sqrt(variances).clip(max=SPREAD))
        own.append(prices.astype(float))
        yield [markups(prices), END_DAY]


@reader
def fixed(seen: Seen) -> Script:
    yield [markups([FIXED] * len(machines_in(seen)))]
