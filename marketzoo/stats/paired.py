"""Two players compared on the seeds that both played."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from marketzoo.intervals import Estimate, over_seeds
from marketzoo.records import Record

BySeed = Mapping[int, float]
Figure = Callable[[Record, str], float | None]
"""Something that a seat has in an episode, such as `Record.score`."""


def by_seed(records: Iterable[Record], figure: Figure, seats: Sequence[str] = ()) -> BySeed:
    """A figure's mean over the seats, by default the tested ones, and over any repeats of a seed.

    It is empty if any part is unknown.
    """
    found = defaultdict(list)
    for record in records:
        for agent in (seats or record.manifest.tested) if record.finished else ():
            if (value := figure(record, agent)) is None:
                return {}
            found[record.manifest.seed].append(value)
    return {seed: float(np.mean(found[seed])) for seed in sorted(found)}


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
