"""What `marketzoo bench swap` measures, and its targets at the default settings."""

from collections.abc import Iterator

import numpy as np

from market_core import Floats
from marketzoo.bench.measures import Bench
from marketzoo.bench.timing import Finding
from swap_env.control.plan import PLAN_NAMES


def findings(bench: Bench) -> Iterator[Finding]:
    people = bench.settings.get("people", 115)
    yield bench.episode(f"a floor of {people} agents", 100_000, people=people)
    yield bench.vector(32, _middle_plans, at_least=0.04, people=12)


def _middle_plans(summaries: Floats) -> Floats:
    return np.zeros((len(summaries), len(PLAN_NAMES)), np.float32)
