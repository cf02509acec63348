"""What every env does at the two ends of an episode: its seed, its reset options, and its final scores."""

import secrets
import warnings
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from market_core.calls import Json
from market_core.errors import brief
from market_core.market import Market
from market_core.seeds import Seeds, checked_seed, next_seed


def seed_to_play(given: int | None, previous: int | None) -> int:
    """Without a seed, an env's first episode is drawn from the system, and each later one from the last."""
    if given is not None:
        return checked_seed(given)
    return next_seed(secrets.randbits(62) if previous is None else previous)


def checked_seeds(seeds: ArrayLike) -> Seeds:
    given = np.array(seeds, object, ndmin=1)  # left to itself, NumPy makes floats of large and small together
    return np.array([checked_seed(seed) for seed in given.tolist()], np.uint64)


def check_options(options: Json | None, known: Collection[str] = ()) -> None:
    """A warning and not an error, because PettingZoo's own tests pass an unknown option."""
    if ignored := [name for name in options or () if name not in known]:
        advice = "A market's settings are keywords of the env itself."
        warnings.warn(f"reset() ignores the options {brief(ignored)}. {advice}", stacklevel=3)


def score_names(market: Market[Any]) -> tuple[str, ...]:
    """The scores that are single numbers from the start, which infos can hold."""
    scores = (pair for own in market.scores().values() for pair in own.items())
    return tuple(dict.fromkeys(name for name, value in scores if isinstance(value, int | float)))


def as_numbers(scores: Json, names: Sequence[str]) -> list[float]:
    return [float(scores.get(name) or 0) for name in names]
