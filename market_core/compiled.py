"""Numba for rules: a typed decorator with a safe cache, and records declared as annotated classes."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np

from market_core.jit.cache import enable_cache
from market_core.jit.dispatch import announce_compiles, link_inner_calls
from market_core.jit.variants import compile_variants

__all__ = ["Array", "Float32", "Int8", "Int16", "Int32", "dtype_of", "kernel"]

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", covariant=True)

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]


class Array(Protocol[T]):
    """An array as a kernel sees it. In a record, give its length: `Annotated[Array[int], 4]`."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: Any, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...


@cache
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


def kernel(function: F, inline: bool = True) -> F:
    """Compile a function that creates no array. Inlined and without reference counts, calling it is free."""
    options: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(_nrt=False, forceinline=inline, **options)(function)
    if not numba.config.DISABLE_JIT:
        enable_cache(dispatcher)
        link_inner_calls(dispatcher)
        compile_variants(dispatcher)
        announce_compiles(function.__module__)
    return cast(F, dispatcher)


def long_kernel(function: F) -> F:
    """A `kernel` that is long, and called from several places. It is compiled once, and not into each."""
    return kernel(function, inline=False)


def overridable(function: F) -> F:
    """A `kernel` that another version of the market may replace. See `jit/variants.py`."""
    compiled: Any = kernel(function)
    compiled.is_overridable = True
    return cast(F, compiled)
