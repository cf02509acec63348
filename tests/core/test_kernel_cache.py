"""A kernel runs whatever state its cache is in."""

import pytest
from numba import config
from numba.core.caching import CacheImpl

from market_core.compiled import kernel
from market_core.jit import cache

pytestmark = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")


def double(number):
    return 2 * number


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(config, "CACHE_LOCATOR_CLASSES", "", raising=False)
    monkeypatch.setattr(cache, "sources_digest", lambda module: "unchanged")
    monkeypatch.setattr(double, "__module__", "market_core.compiled")
    cache._say_there_is_no_cache.cache_clear()


def test_with_nowhere_to_write_kernels_run_and_one_line_says_how_to_get_a_cache(monkeypatch, capsys):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert [kernel(double)(21), kernel(double)(4)] == [42, 8]
    assert capsys.readouterr().err.count("NUMBA_CACHE_DIR") == 1


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_cache_that_was_cut_short_is_made_again(tmp_path, files, kept):
    kernel(double)(1)
    (file,) = tmp_path.rglob(files)
    file.write_bytes(file.read_bytes()[:kept])
    assert kernel(double)(21) == 42
    again = kernel(double)
    assert again(4) == 8 and again.stats.cache_hits
