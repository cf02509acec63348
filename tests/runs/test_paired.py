import pytest

from marketzoo.stats.paired import lead_of


def test_a_lead_has_a_deviation_from_two_shared_seeds_on():
    assert lead_of({0: 5, 1: 9}, {1: 4, 2: 0}).deviation is None
    assert lead_of({0: 5, 1: 9}, {0: 4, 1: 4}).deviation == pytest.approx(8**0.5)


def test_the_sign_test_leaves_out_ties():
    lead = lead_of(dict(enumerate([1, 1, 1, 0, -1])), dict.fromkeys(range(5), 0))
    assert (lead.wins, lead.losses, lead.seeds) == (3, 1, 5)
    assert lead.p_value == pytest.approx(5 / 16)
