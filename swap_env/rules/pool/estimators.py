"""The ways in which an agent comes by its estimate of its person's ranking."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from swap_env.config import SwapConfig
from swap_env.rules.pool.people import Pool, hidden_stream
from swap_env.rules.pool.rankings import values_of
from swap_env.rules.pool.ranks import Ranks, Values, leads, ordered_pairs, ranks_of, scores_of

TIE_BREAK = 1e-6


def estimates(config: SwapConfig, pool: Pool, truth: Ranks, seed: int) -> Ranks:
    noise = hidden_stream(config, seed, "estimates").standard_normal(truth.shape)
    match config.estimator:
        case "truth":
            return truth
        case "random":
            values = noise
        case "popularity":
            values = np.array([crowd.mean(axis=0) for crowd in pool.crowds()])
        case "collaborative":
            values = np.array([_among_fans(crowd, book) for book, crowd in enumerate(pool.crowds())])
        case "noisy" | "interview":
            values = _noisy(config, truth, noise)
    if config.estimator == "interview" and config.interviews:
        for agent, order in config.interviews.estimates.items():
            values[config.agents.index(agent)] = values_of(order, config.people)
    return ranks_of(values, config.own_book_last)


def _among_fans(crowd: Values, brought: int) -> Values:
    """The mean ratings of the half of the crowd who most like the book that the person brought."""
    fans = crowd[:, brought] >= np.median(crowd[:, brought])
    return np.asarray(crowd[fans].mean(axis=0))


def _noisy(config: SwapConfig, truth: Ranks, noise: Values) -> Values:
    """Noise, with just enough of the truth added to put the set share of the floor's pairs in order."""
    signal = scores_of(truth)

    def thresholds() -> Iterator[Values]:
        for people, pairs in ordered_pairs(truth, config.own_book_last):
            if len(lead := leads(signal[people])[pairs]):
                yield -leads(noise[people])[pairs] / lead

    # A pair comes right once the truth has more than a certain weight, so the weight wanted is a quantile.
    return (_quantile(thresholds, config.agreement) + TIE_BREAK) * signal + noise


def _quantile(parts: Callable[[], Iterator[Values]], share: float) -> float:
    """Of all the parts together, without holding them all: it lies among the parts' own quantiles."""
    low, high, sizes = math.inf, -math.inf, []
    for part in parts():
        place = share * (len(part) - 1)
        first, last = math.floor(place), math.ceil(place)
        part.partition([first, last])
        low, high = min(low, part[first]), max(high, part[last])
        sizes.append(len(part))
    if len(sizes) < 2:
        return float(np.interp(place, (first, first + 1), (low, high))) if sizes else 0.0
    below, kept = 0, []
    for part in parts():
        below += int(np.count_nonzero(part < low))
        kept.append(part[(low <= part) & (part <= high)])
    middle = np.sort(np.concatenate(kept))
    return float(np.interp(share * (sum(sizes) - 1) - below, np.arange(len(middle)), middle))
