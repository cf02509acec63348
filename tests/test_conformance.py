"""Every built-in market, and the manual's example, keeps the contract."""

import pytest

from market_core import find_market
from market_core.conformance import CHECKS
from market_core.registry import BUILT_IN


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("name", [*BUILT_IN, "py:examples.lemonade:lemonade"])
def test_conformance(name, check):
    check(find_market(name))
