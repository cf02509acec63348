"""What `marketzoo bench vending` measures, and its targets at the default settings."""

from collections.abc import Iterator

from marketzoo.bench.footprint import added_megabytes
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding, rate_of
from marketzoo.bench.workloads import VectorSteps, zero_plans


def findings(bench: Bench) -> Iterator[Finding]:
    """The zero plan is the critical-ratio rule at reference prices."""
    small = bench.vector(256, zero_plans(bench.spec, bench.settings), at_least=0.35)
    yield small
    machines = bench.spec.build(**bench.settings).config.machines
    larger = bench.settings | {"machines": 10 * machines}
    rate = rate_of(VectorSteps(bench.spec, 256, zero_plans(bench.spec, larger), bench.threads, larger))
    unit = f"µs/day for {machines}"
    yield Finding(f"{10 * machines} machines", 1e6 / rate, "µs/day", 1e6 / small.value, unit, at_most=12)
    yield Finding(
        "memory for a world", added_megabytes(bench.spec, 256, bench.settings) / 255, "MB", at_most=2
    )
    yield from bench.starts()
