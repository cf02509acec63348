"""What `marketzoo bench coffee` measures, and its targets at the default settings."""

from collections.abc import Iterator

from coffee_env.control.baselines import HeuristicPolicy
from marketzoo.bench.footprint import added_megabytes
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding


def findings(bench: Bench) -> Iterator[Finding]:
    return measured(bench, HeuristicPolicy, 1)


def measured(bench: Bench, policy: type[HeuristicPolicy], share: float) -> Iterator[Finding]:
    """`share` is of the first version's targets for speed, and it divides that for memory."""
    config = bench.spec.build(**bench.settings).config
    yield bench.vector(1024, policy(config, bench.spec.seat), at_least=5 * share)
    yield bench.vector(128, policy(config, bench.spec.seat), at_least=3 * share)
    yield bench.vector(1024, None, at_least=5 * share)
    yield from bench.aec(at_least=share, with_players=1.5 * share)
    yield Finding(
        "memory for 1,024 worlds",
        added_megabytes(bench.spec, 1024, bench.settings),
        "MB",
        at_most=300 / share,
    )
    yield from bench.starts()
