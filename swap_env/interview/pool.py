"""The people who are interviewed: those whom the floor draws for the same settings and seed."""

import numpy as np

from market_core.seeds import signed
from swap_env.config import SwapConfig
from swap_env.observe.scene import Scene
from swap_env.rules.pool.books import SUBJECTS
from swap_env.rules.pool.people import draw_people
from swap_env.rules.setup import blank_floor
from swap_env.state import table


class Pool:
    def __init__(self, config: SwapConfig, seed: int) -> None:
        floor, size = blank_floor(config), config.people
        draw_people(floor, signed(seed))
        self.books = Scene(config, floor).books
        self.places = table(floor.scratch.places)[:size]
        """[person, book]: what each truly thinks, lower for better."""
        subjects, _, tastes = np.split(table(floor.scratch.directions), [len(SUBJECTS), len(SUBJECTS) + size])
        self.tastes = None if config.given else tastes[:size] @ subjects.T
        """[person, subject]: how much a generated person likes each of `SUBJECTS`."""
        ranks = np.array([np.sort(own).searchsorted(own, side="right") for own in self.places])
        distances = np.square(ranks - ranks.mean(axis=0)).sum(axis=1)
        self.is_mainstream = distances <= np.median(distances)
        """Whether each person is in the half whose opinions are nearest to the pool's mean."""
