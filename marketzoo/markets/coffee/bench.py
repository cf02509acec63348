"""What `marketzoo bench coffee` measures, and its targets at the default settings."""

from collections.abc import Iterator

from coffee_env.control.baselines import HeuristicPolicy
from marketzoo.bench.footprint import added_megabytes
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding


def findings(bench: Bench) -> Iterator[Finding]:
    config = bench.spec.build(**bench.settings).config
    yield bench.vector(1024, HeuristicPolicy(config, bench.spec.seat), at_least=5)
    yield from bench.aec(at_least=1)
    yield Finding(
        "memory for 1,024 worlds", added_megabytes(bench.spec, 1024, bench.settings), "MB", at_most=300
    )
    yield from bench.starts()
