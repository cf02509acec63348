"""What `marketzoo bench vending` measures, and its targets at the default settings."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from market_agents.plans import Policy
from marketzoo.bench import workloads
from marketzoo.bench.footprint import added_megabytes
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding, rate_of


def findings(bench: Bench) -> Iterator[Finding]:
    def rule(settings: dict[str, Any]) -> Policy:
        """The zero plan is the critical-ratio rule at reference prices."""
        size = len(bench.spec.build(**settings).plan_names)
        return lambda summaries: np.zeros((len(summaries), size))

    small = bench.vector(256, rule(bench.settings), at_least=0.3)
    yield small
    machines = bench.spec.build(**bench.settings).config.machines
    larger = bench.settings | {"machines": 10 * machines}
    rate = rate_of(workloads.VectorDays(bench.spec, 256, rule(larger), bench.threads, larger))
    unit = f"µs/day for {machines}"
    yield Finding(f"{10 * machines} machines", 1e6 / rate, "µs/day", 1e6 / small.value, unit, at_most=12)
    yield Finding(
        "memory for a world", added_megabytes(bench.spec, 256, bench.settings) / 255, "MB", at_most=2
    )
    yield from bench.starts()
