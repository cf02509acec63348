"""Two players compared on the seeds that both played."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from marketzoo.intervals import Estimate, over_seeds

BySeed = Mapping[int, float]


@dataclass(frozen=True)
class Lead:
    """One player's figure less another's, seed by seed."""

    mean: Estimate
    deviation: float | None
    wins: int
    seeds: int
    p_value: float
    """The chance of so many wins or more for a player that is no better: a one-sided sign test."""
    losses: int


def lead_of(own: BySeed, rival: BySeed) -> Lead | None:
    """None if they share no seed."""
    from scipy.stats import binom  # slow to import

    differences = np.array([value - rival[seed] for seed, value in own.items() if seed in rival])
    if not len(differences):
        return None
    wins = int((differences > 0).sum())
    return Lead(
        over_seeds(differences),
        float(differences.std(ddof=1)) if len(differences) > 1 else None,
        wins,
        len(differences),
        float(binom.sf(wins - 1, np.count_nonzero(differences), 0.5)),
        int((differences < 0).sum()),
    )
