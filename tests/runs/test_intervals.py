"""How often the intervals hold the truth, in seeded simulations with normal scores."""

import numpy as np
import pytest

from marketzoo.intervals import Estimate, estimate, interquartile_mean
from marketzoo.markets.vending.gate import outcome_of
from marketzoo.stats.paired import lead_of
from marketzoo.stats.suites import Results, scaled

TRIALS = 6000
"""A coverage of 95% is then measured to within 0.3%."""
usual_seeds = pytest.mark.parametrize("seeds", [5, 10, 20])


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.mark.parametrize("statistic", [np.mean, interquartile_mean])
@pytest.mark.parametrize("seeds", [2, 4, 5, 7, 8, 10, 20, 50])
def test_a_mean_or_a_trimmed_mean_is_covered(seeds, statistic):
    assert 0.94 <= coverage((estimate(each, statistic) for each in normal(TRIALS, seeds)), 0) <= 0.96


@usual_seeds
def test_the_gate_seldom_passes_an_equal_player(seeds):
    leads = (lead_of(dict(enumerate(own)), dict(enumerate(rule))) for own, rule in normal(TRIALS, 2, seeds))
    assert 0.02 <= np.mean([outcome_of(lead) == "pass" for lead in leads]) <= 0.03


@usual_seeds
def test_a_scenarios_score_and_a_suites_are_covered(seeds):
    """The three players share each seed's luck. The last scenario lies far under the lowest score."""
    means = np.array([[160, 100, 200], [-10, 0, 50], [-300, 0, 50]])[..., None]
    spreads = np.array([[20, 5, 25], [20, 0, 15], [20, 0, 5]])[..., None]
    tables = means + spreads * normal(TRIALS // 2, 3, 3, seeds) + 30 * normal(TRIALS // 2, 3, 1, seeds)
    found = [
        scaled(
            {
                name: Results(*(dict(enumerate(row)) for row in three))
                for name, three in zip("abc", table, strict=True)
            },
            -1,
        )
        for table in tables.tolist()
    ]
    assert 0.94 <= coverage((each.scenarios["a"].score for each in found), 0.6) <= 0.96
    assert 0.94 <= coverage((each.score for each in found), (0.6 - 0.2 - 1) / 3) <= 0.96


def test_any_other_statistic_gets_about_the_same_interval_by_resampling():
    values = normal(10)
    resampled, exact = estimate(values, np.average), estimate(values)
    assert (resampled.low, resampled.high) == pytest.approx((exact.low, exact.high), abs=0.03)


def test_a_bare_estimate_has_an_interval_from_two_values_on():
    assert estimate([3]) == Estimate(3, None, None)
    assert estimate([1, 3]).high == pytest.approx(2 + 12.706, abs=1e-3)
