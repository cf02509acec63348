"""The plan for one wake."""

from typing import NamedTuple

import numpy as np


class Plan(NamedTuple):
    """Each entry runs from -1 to 1."""

    reach: float
    """Of the books that it prefers to its own, it takes the best alone (-1), the top half (0) or any (1)."""
    openness: float
    """Of those, it asks on the board for none (-1) or all (0 and up)."""
    length: float
    """It proposes nothing (-1), swaps alone (-2/3), or cycles of up to 4 (0) or 7 (1)."""
    resale: float
    """The weight of other people's demand for a book, beside its own score."""
    care: float
    """The weight of what a deal seems to bring the others, beside its own gain."""

    def rounded(self) -> "Plan":
        """To float32, like every plan that reaches an executor."""
        return Plan(*np.array(self, np.float32).tolist())


PLAN_NAMES = Plan._fields
