"""A variant's records choose its kernels, at any depth, and leave the original's alone."""

import numpy as np
import pytest

from market_core import compiled
from market_core.compiled import dtype_of, kernel, overridable
from market_core.jit import cache
from market_core.jit.variants import Variant


class Till:
    cash: int


class TaxedTill(Till):
    tax: int


def test_each_record_gets_its_own_rule(monkeypatch):
    monkeypatch.setattr(compiled, "enable_cache", lambda dispatcher: None)
    variant = Variant("taxed")
    variant.add_record(dtype_of(TaxedTill))

    @overridable
    def takings(till):
        return till.cash

    @kernel
    def total(tills):
        return takings(tills[0]) + takings(tills[1])

    variant.overrides(takings)(lambda till: till.cash - till.tax)
    assert total(np.array([(5, 1), (7, 2)], dtype_of(TaxedTill))) == 9
    assert total(np.array([(5,), (7,)], dtype_of(Till))) == 12
    with pytest.raises(TypeError, match="total is not overridable"):
        variant.overrides(total)(lambda tills: 0)


def test_an_edit_to_an_override_outdates_only_the_variants_cache(monkeypatch):
    def digests(override):
        sources = {"shop.day": b"from shop.till import takings", "shop.till": b"", "shop.taxed": override}
        monkeypatch.setattr(cache, "_source", sources.get)
        return [cache.sources_digest.__wrapped__("shop.day", each) for each in (None, variant)]

    variant = Variant("taxed")
    variant.modules["shop.till"].add("shop.taxed")
    before, after = digests(b"1"), digests(b"2")
    assert before[0] == after[0] and before[1] != after[1]
