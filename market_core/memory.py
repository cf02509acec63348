"""Whether a batch of worlds fits in memory."""

import math
import os
import sys
import tracemalloc
from collections.abc import Callable

from market_core.errors import UserError

SAMPLE = 4


def check_room(worlds: int, bytes_each: float) -> None:
    if (needed := worlds * bytes_each) > most_bytes():
        raise UserError(f"{worlds:,} worlds need about {needed / 1e9:.1f} GB, and there is not that much.")


def measured_bytes(build: Callable[[int], object]) -> float:
    """What one more world takes, given a function that builds so many."""
    build(1)  # imports and caches are paid for once
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    before, _held = tracemalloc.get_traced_memory()[0], build(SAMPLE)
    used = tracemalloc.get_traced_memory()[0] - before
    if not was_tracing:
        tracemalloc.stop()
    return used / SAMPLE


def most_bytes() -> float:
    """The machine's memory, or the cap on this process if that is less."""
    if sys.platform == "win32":
        return math.inf
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return machine if cap == resource.RLIM_INFINITY else min(cap, machine)
