"""Memory for tables that stay mostly empty."""

import math
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE = 2**25
"""Bytes."""


def sparse_zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """`np.zeros`, but only the pages that are used take memory. NumPy would ask for huge ones."""
    size = math.prod(shape) * dtype.itemsize
    if size < LARGE:
        return np.zeros(shape, dtype)
    try:
        return np.ndarray(shape, dtype, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))  # a fork gets its own
    except OSError as error:
        raise MemoryError(f"There is no room for {size:,} bytes.") from error
