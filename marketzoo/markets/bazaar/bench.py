"""What `marketzoo bench bazaar` measures, and its targets at the default settings."""

from collections.abc import Iterator

from marketzoo.bench import workloads
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding, rate_of


def findings(bench: Bench) -> Iterator[Finding]:
    yield bench.vector(8, workloads.zero_plans(bench.spec, bench.settings), at_least=0.002, traders=30)
    traders = bench.spec.build(**bench.settings).config.traders
    small = bench.episode(f"a market of {traders} traders", 250_000)
    yield small
    large = workloads.episodes(bench.spec, bench.settings | {"traders": 10 * traders})
    seconds = 1 / rate_of(large)
    yield Finding(f"{10 * traders:,} traders", seconds, "s", small.value, f"s for {traders}", at_most=15)
