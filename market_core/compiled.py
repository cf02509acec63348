"""Numba for rules: a typed decorator with a safe cache, and records declared as annotated classes."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]


class Array(Protocol[T]):
    """An array as a kernel sees it. In a record, give its length: `Annotated[Array[int], 4]`."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...


def dtype_of(kind: Any) -> np.dtype[Any]:
    """The aligned dtype of an annotated class, whose fields are numbers, records and arrays of them."""
    if get_origin(kind) is Annotated:
        inner, detail = get_args(kind)
        if get_origin(inner) is Array:
            return np.dtype((dtype_of(get_args(inner)[0]), (detail,)))
        return cast(np.dtype[Any], np.dtype(detail))
    if kind in (int, float, bool):
        return np.dtype({int: np.int64, float: np.float64, bool: np.bool_}[kind])
    fields = get_type_hints(kind, include_extras=True)
    return np.dtype([(name, dtype_of(field)) for name, field in fields.items()], align=True)


def kernel(function: F) -> F:
    """Compile a function that creates no array. Inlined and without reference counts, calling it is free."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: F) -> F:
    """Compile a function that creates arrays. A plain `kernel` can't call it."""
    return _compile(function, _nrt=True)


def _compile(function: F, **options: Any) -> F:
    dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    if not numba.config.DISABLE_JIT:
        # Numba's own stamp misses edits to a function or constant in another file.
        dispatcher._cache._cache_file._source_stamp = _sources_digest(function.__module__)
        _widen_numbers(dispatcher)
        _Announcer.packages.add(function.__module__.partition(".")[0])
    return cast(F, dispatcher)


def _widen_numbers(dispatcher: Any) -> None:
    """Compile once for 64-bit numbers, and not again for each constant and narrow field passed in."""
    template_for = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        if isinstance(kind, numba.types.Integer) and kind.signed:
            return numba.int64
        return numba.float64 if isinstance(kind, numba.types.Float) else kind

    dispatcher.get_call_template = lambda args, keywords: template_for(tuple(map(widened, args)), keywords)


@cache
def _sources_digest(module: str) -> str:
    """A hash of a module, of all that it imports from its package at any depth, and of the core's kernels."""
    package = module.partition(".")[0]
    imports = re.compile(rf"^from ({package}(?:\.\w+)*) import (\([^)]*\)|.*)".encode(), re.MULTILINE)
    sources: dict[str, bytes] = {}
    waiting = [module, __name__, "market_core.draws", "market_core.seeds"]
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


class _Announcer(event.Listener):
    """Says why nothing seems to happen, once for each market that has to be compiled."""

    packages: set[str] = set()  # noqa: RUF012
    announced: set[str] = {"market_core"}  # noqa: RUF012

    def on_start(self, started: Any) -> None:
        package = started.data["dispatcher"].py_func.__module__.partition(".")[0]
        if package in self.packages - self.announced:
            self.announced.add(package)
            print(f"Compiling {package}; this takes up to a minute, once.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
