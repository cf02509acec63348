"""What `marketzoo bench coffee2` measures: the same as for coffee, at half its speed or more."""

from collections.abc import Iterator

from coffee_env.v2.control.baselines import HeuristicPolicy2
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding
from marketzoo.markets.coffee.bench import measured


def findings(bench: Bench) -> Iterator[Finding]:
    return measured(bench, HeuristicPolicy2, 0.5)
