"""Every registered market, and the manual's example, keeps the contract."""

import pytest

import examples.lemonade  # noqa: F401
import marketzoo  # noqa: F401
from market_core.conformance import CHECKS
from market_core.registry import MARKETS


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("name", sorted(MARKETS))
def test_conformance(name, check):
    check(MARKETS[name])
