"""Spaces that Gymnasium lacks: text in any language, and an empty space that can be flattened."""

import string
from typing import Any

import numpy as np
from gymnasium import spaces


class AnyText(spaces.Text):
    """Holds any Unicode string up to a length. Samples are ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " .,?")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def __repr__(self) -> str:
        return f"AnyText({self.max_length})"


class EmptyDict(spaces.Dict):
    """The arguments of a tool that has none."""


class EmptyTuple(spaces.Tuple):  # type: ignore[type-arg]  # Gymnasium 1.2, which RLlib needs, takes none
    """A list with nothing in the action space."""


for _kind in (EmptyDict, EmptyTuple):
    spaces.flatten_space.register(_kind, lambda space: spaces.Box(0, 1, (0,), np.int8))
    spaces.flatten.register(_kind, lambda space, member: np.zeros(0, np.int8))
    spaces.unflatten.register(_kind, lambda space, array: space.sample())
