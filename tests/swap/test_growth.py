"""The largest pool costs in step with its rankings, which have people × people entries."""

import tracemalloc

import numpy as np
import pytest

from swap_env import SPEC, SwapConfig
from swap_env.interview.people import SimulatedPerson
from swap_env.rules.pool import people
from swap_env.rules.pool.estimators import _quantile


def test_a_floor_of_300_is_set_up_and_scored_in_little_memory():
    import scipy.optimize  # noqa: F401 (so that its import is not counted)

    tracemalloc.start()
    try:
        market = SPEC.build(people=300)
        market.reset(0)
        market.scores()
        assert tracemalloc.get_traced_memory()[1] < 60e6  # all 13 million pairs at once take 108 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("share", [0.5, 0.61, 0.999, 1])
def test_the_quantile_by_parts_is_that_of_the_whole(share):
    generator = np.random.default_rng(0)
    parts = [generator.normal(size, size, size).round() for size in (1, 2, 30, 7, 100)]
    assert _quantile(lambda: map(np.copy, parts), share) == pytest.approx(
        np.quantile(np.concatenate(parts), share)
    )


def test_simulated_people_share_one_ranking_of_the_pool(monkeypatch):
    ranks_of, calls = people.ranks_of, []
    monkeypatch.setattr(
        people, "ranks_of", lambda *given, **named: calls.append(1) or ranks_of(*given, **named)
    )
    pool = people.pool_of(SwapConfig(people=30), 0)
    answers = [SimulatedPerson(pool, person).answer("Safe?") for person in range(30)]
    assert len(calls) == 1 and sum("safe" in answer for answer in answers) == 15
