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

from market_core.jit.variants import Variant, variant_of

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


def enable_cache(dispatcher: Any, others: str = "") -> None:
    """A cache only saves time, so one that is missing, full or damaged never stops a program.

    `others` is a digest of any sources that the kernel's module does not lead to.
    """
    try:
        dispatcher._cache = _Cache(dispatcher.py_func, others)
    except (RuntimeError, OSError):
        _say_there_is_no_cache()


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own stamp misses edits in another file. Each variant has its own files and its own stamp."""

    def __init__(self, function: Any, others: str) -> None:
        super().__init__(function)
        self._stamp = sources_digest(function.__module__)  # now, before an edit can outdate what was imported
        self._others = others + _file_digest(function.__code__.co_filename)

    def _index_key(self, kinds: Any, codegen: Any) -> Any:
        """Numba's own would pickle a bound kernel's constants, which pickle differently in each process."""
        return kinds, codegen.magic_tuple()

    def _choose_file(self, kinds: Any) -> None:
        name, stamp = self._impl.filename_base, self._stamp
        if variant := variant_of(kinds):
            name, stamp = f"{name}.{variant.name}", sources_digest(self._py_func.__module__, variant)
        self._cache_file = _CacheFile(self.cache_path, name, stamp + self._others)

    def load_overload(self, kinds: Any, context: Any) -> Any:
        self._choose_file(kinds)
        return super().load_overload(kinds, context)

    def save_overload(self, kinds: Any, data: Any) -> None:
        self._choose_file(kinds)
        super().save_overload(kinds, data)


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
def sources_digest(module: str, variant: Variant | None = None) -> str:
    """A hash of a module, of all that it imports from its package at any depth, and of the core's kernels.

    For a variant, a module brings in those that override its kernels too.
    """
    package = module.partition(".")[0]
    imports = re.compile(rf"^from ({package}(?:\.\w+)*) import (\([^)]*\)|.*)".encode(), re.MULTILINE)
    sources: dict[str, bytes] = {}
    waiting = [module, *CORE_KERNELS]
    while waiting:
        name = waiting.pop()
        if name not in sources and (source := _source(name)) is not None:
            sources[name] = source
            waiting += variant.modules.get(name, ()) if variant else ()
            if not name.startswith("market_core."):
                for parent, names in imports.findall(sources[name]):
                    waiting += [
                        parent.decode(),
                        *(f"{parent.decode()}.{n}" for n in re.findall(r"\w+", names.decode())),
                    ]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


@cache
def _file_digest(file: str) -> str:
    """A hash of a file and of those beside it that it imports, for a script or a module outside a package."""
    sources, waiting = {}, [Path(file)]
    while waiting:
        path = waiting.pop()
        sources[path] = source = path.read_bytes()
        names = re.findall(rb"^(?:from|import) (\w+)\s", source, re.MULTILINE)
        beside = (path.with_name(f"{name.decode()}.py") for name in names)
        waiting += [each for each in beside if each not in sources and each.is_file()]
    return hashlib.sha256(b"".join(sources.values())).hexdigest()


@cache
def _source(module: str) -> bytes | None:
    package, *parts = module.split(".")
    top = Path(getattr(sys.modules[package], "__file__", None) or package)
    path = top.parent.joinpath(*parts).with_suffix(".py") if parts else top.with_name(f"{package}.py")
    return path.read_bytes() if path.is_file() else None
