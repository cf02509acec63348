"""Too many worlds are refused before they are made, with the memory that they need."""

import re
import tracemalloc

import gymnasium
import pytest

import marketzoo  # noqa: F401
from market_core import UserError, find_market, memory


@pytest.fixture(autouse=True)
def _small_machine(monkeypatch):
    monkeypatch.setattr(memory, "most_bytes", lambda: 1e8)


def gigabytes_needed(market, size, **settings):
    with pytest.raises(UserError, match=f"{size:,} worlds need about") as refusal:
        gymnasium.make_vec(f"marketzoo/{market}-v0", size, **settings)
    return float(re.search(r"([0-9.]+) GB", str(refusal.value))[1])


def test_compiled_worlds():
    market = find_market("coffee").build()
    market.reset(0)
    gigabytes_needed("Coffee", 65_536)
    tracemalloc.start()
    needed, most_used = gigabytes_needed("Coffee", 65_536), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert needed == pytest.approx(65_536 * market.firms.nbytes / 1e9, rel=0.2)
    assert most_used < 1e7


def test_larger_worlds_need_more():
    assert gigabytes_needed("Bazaar", 65_536, traders=8) > gigabytes_needed("Bazaar", 65_536, traders=4) > 0.1
