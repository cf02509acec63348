"""What `marketzoo bench swap` measures, and its targets at the default settings."""

from collections.abc import Iterator

from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding
from marketzoo.bench.workloads import zero_plans


def findings(bench: Bench) -> Iterator[Finding]:
    people = bench.settings.get("people", 115)
    yield bench.episode(f"a floor of {people} agents", 100_000, people=people)
    yield bench.vector(32, zero_plans(bench.spec, bench.settings), at_least=0.04, people=12)
