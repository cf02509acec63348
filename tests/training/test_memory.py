"""Too many worlds are refused, with the memory that they need."""

import re

import gymnasium
import pytest

import marketzoo  # noqa: F401
from market_core import UserError, find_market
from market_wrappers import worlds


def gigabytes_needed(market, size, **settings):
    with pytest.raises(UserError, match=f"{size:,} worlds need about") as refusal:
        gymnasium.make_vec(f"marketzoo/{market}-v0", size, **settings)
    return float(re.search(r"([0-9.]+) GB", str(refusal.value))[1])


def test_arrays_that_can_not_be_had(monkeypatch):
    build = worlds.Worlds._build
    market = find_market("coffee").build()
    market.reset(0)
    each = market.firms.nbytes

    def capped(self, population, size, threads):
        if size > 1000:
            raise MemoryError
        return build(self, population, size, threads)

    monkeypatch.setattr(worlds.Worlds, "_build", capped)
    assert gigabytes_needed("Coffee", 65_536) == pytest.approx(65_536 * each / 1e9, rel=0.2)


def test_plain_python_worlds_are_refused_before_they_fill_the_memory(monkeypatch):
    monkeypatch.setattr(worlds, "most_bytes", lambda: 1e8)
    assert gigabytes_needed("Swap", 65_536, people=8) > gigabytes_needed("Swap", 65_536, people=4) > 0.1
