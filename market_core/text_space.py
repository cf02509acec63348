"""A `Text` space for real language: Gymnasium's own holds no spaces, accents or empty string."""

import string
from typing import Any

from gymnasium import spaces


class AnyText(spaces.Text):
    """Holds any Unicode string up to a length. Samples are ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " .,?")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def __repr__(self) -> str:
        return f"AnyText({self.max_length})"
