"""Kernels that are written once, and compiled and cached for each set of kernels that they call."""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any

from numba import types
from numba.extending import typeof_impl

from market_core.compiled import kernel
from market_core.jit.cache import enable_cache, sources_digest
from market_core.jit.variants import variant_of

ENGINE_KERNELS = ("market_core.engine.threads", "market_core.engine.tables", "market_core.jit.addresses")


class Constants:
    """To a kernel its attributes are constants, as a module's are, so the kernels among them are inlined."""

    def __repr__(self) -> str:
        """It names the compiled code, so it is short, and the same in every process."""
        parts = [type(self).__name__, *(_name_of(value) for value in vars(self).values())]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]

    def modules(self) -> Iterator[str]:
        """Those that its kernels are in."""
        yield type(self).__module__
        for value in vars(self).values():
            if isinstance(value, Constants):
                yield from value.modules()
            elif hasattr(value, "py_func"):
                yield value.__module__


def _name_of(value: Any) -> str:
    return f"{value.__module__}.{value.__qualname__}" if hasattr(value, "py_func") else repr(value)


typeof_impl.register(Constants, lambda constants, context: types.Module(constants))


def bind(function: Any, constants: Constants, beside: Any, kind: Any = None) -> Callable[..., Any]:
    """`function` with `constants` as its first argument, cached as if it stood `beside` that kernel.

    `kind` is the type of any records that it works on but is not given, since they may ask for a variant.
    """

    def bound(*arguments: Any) -> Any:
        return function(constants, *arguments)

    bound.__module__, bound.__qualname__ = beside.__module__, f"{function.__name__}_{constants!r}"
    bound.__code__ = bound.__code__.replace(co_filename=beside.py_func.__code__.co_filename)
    modules, compiled = sorted({function.__module__, *ENGINE_KERNELS, *constants.modules()}), kernel(bound)
    enable_cache(compiled, "".join(sources_digest(module, variant_of([kind])) for module in modules))
    return compiled
