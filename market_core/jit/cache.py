"""When a compiled kernel is out of date."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

CORE_KERNELS = (
    "market_core.compiled",
    "market_core.draws",
    "market_core.seeds",
    "market_core.jit.intrinsics",
)


def key_on_sources(dispatcher: Any, module: str) -> None:
    """Numba's own stamp misses edits to a function or constant in another file."""
    dispatcher._cache._cache_file._source_stamp = sources_digest(module)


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
