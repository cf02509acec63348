"""Keyed random draws for kernels. `purpose` is a small constant of the market's choosing."""

import math

import numpy as np

from market_core import seeds
from market_core.compiled import kernel
from market_core.seeds import UNIT

__all__ = ["normal", "uniform"]

scramble = kernel(seeds.scramble)


@kernel
def uniform(seed: int, purpose: int, day: int, entity: int) -> float:
    bits = scramble(scramble(np.uint64(seed)) ^ np.uint64(purpose))
    bits = scramble(scramble(bits ^ np.uint64(day)) ^ np.uint64(entity))
    return float((bits >> np.uint64(11)) * UNIT)


@kernel
def normal(seed: int, purpose: int, day: int, entity: int) -> float:
    radius = math.sqrt(-2 * math.log(1 - uniform(seed, purpose, day, 2 * entity)))
    return radius * math.cos(2 * math.pi * uniform(seed, purpose, day, 2 * entity + 1))
