"""Keeping compiled kernels on disk, and knowing when one is out of date."""

import hashlib
import multiprocessing
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

CORE_KERNELS = (
    "market_core.compiled",
    "market_core.draws",
    "market_core.seeds",
    "market_core.jit.intrinsics",
)

NO_CACHE = (
    "Warning: compiled code can't be saved here, so every start compiles it again. "
    "Set NUMBA_CACHE_DIR to a folder that can be written."
)


def enable_cache(dispatcher: Any) -> None:
    """A cache only saves time, so one that is missing, full or damaged never stops a program."""
    try:
        kept = FunctionCache(dispatcher.py_func)
    except (RuntimeError, OSError):
        _say_there_is_no_cache()
        return
    # Numba's own stamp misses edits to a function or constant in another file.
    stamp = sources_digest(dispatcher.py_func.__module__)
    kept._cache_file = _CacheFile(kept.cache_path, kept._impl.filename_base, stamp)
    dispatcher._cache = kept


class _CacheFile(IndexDataCacheFile):  # type: ignore[misc]
    """What can't be read is compiled again, and written over. Damaged pickles raise errors of any kind."""

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}

    def load(self, key: Any) -> Any:
        with suppress(Exception):
            return super().load(key)
        return None

    def save(self, key: Any, data: Any) -> None:
        try:
            super().save(key, data)
        except OSError:
            _say_there_is_no_cache()


@cache
def _say_there_is_no_cache() -> None:
    if multiprocessing.current_process().name == "MainProcess":  # and not again for each worker
        print(NO_CACHE, file=sys.stderr)


@cache
def sources_digest(module: str) -> str:
    """A hash of a module, of all that it imports from its package at any depth, and of the core's kernels."""
    package = module.partition(".")[0]
    imports = re.compile(rf"^from ({package}(?:\.\w+)*) import (\([^)]*\)|.*)".encode(), re.MULTILINE)
    sources: dict[str, bytes] = {}
    waiting = [module, *CORE_KERNELS]
    while waiting:
        name = waiting.pop()
        path = _source_path(name)
        if name not in sources and path.is_file():
            sources[name] = path.read_bytes()
            if not name.startswith("market_core."):
                for parent, names in imports.findall(sources[name]):
                    waiting += [
                        parent.decode(),
                        *(f"{parent.decode()}.{n}" for n in re.findall(r"\w+", names.decode())),
                    ]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


def _source_path(module: str) -> Path:
    package, *parts = module.split(".")
    top = Path(sys.modules[package].__file__ or "")
    return top.parent.joinpath(*parts).with_suffix(".py") if parts else top.with_name(f"{package}.py")
