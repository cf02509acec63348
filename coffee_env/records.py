"""The dtypes by which the shared code tells the market's versions apart."""

from typing import Any, NamedTuple

import numpy as np


class Records(NamedTuple):
    world: np.dtype[Any]
    firm: np.dtype[Any]
    summary: np.dtype[Any]
    features: np.dtype[Any]
    observation: np.dtype[Any]
    plan: np.dtype[Any]
    executor: np.dtype[Any]
