"""A second version of a compiled market, which shares the first's kernels and replaces some of them.

Numba compiles a kernel once for each type of record that it is given, and the choice is made then. So neither
version pays for the other, when it compiles or when it runs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, TypeVar

from numba import from_dtype, types

F = TypeVar("F", bound=Callable[..., Any])

_VARIANTS: dict[Any, "Variant"] = {}


class Variant:
    """A kernel that is given any of its records, or arrays or tuples of them, runs as this variant."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.replacements: dict[Any, Any] = {}
        self.modules: dict[str, set[str]] = defaultdict(set)
        """For each module, those that replace a kernel of its own."""

    def add_record(self, dtype: Any) -> None:
        _VARIANTS[from_dtype(dtype)] = self

    def overrides(self, original: Any) -> Callable[[F], F]:
        """Mark a function that takes the place of an `overridable` kernel. Callers name the original."""

        def register(function: F) -> F:
            if not getattr(original, "is_overridable", False):
                raise TypeError(f"{original.__name__} is not overridable.")
            self.replacements[original.__qualname__, original.__module__] = function
            self.modules[original.__module__].add(function.__module__)
            return function

        return register


def variant_of(kinds: Iterable[Any]) -> Variant | None:
    """The variant that a kernel's argument types ask for."""
    for kind in kinds:
        kind = kind.dtype if isinstance(kind, types.Array) else kind
        if kind in _VARIANTS:
            return _VARIANTS[kind]
        if isinstance(kind, types.BaseTuple) and (variant := variant_of(kind)):
            return variant
    return None


def compile_variants(dispatcher: Any) -> None:
    original = dispatcher.py_func

    def implementation(kinds: Any, keywords: Any) -> Any:
        if not (variant := variant_of(kinds)):
            return original
        chosen = variant.replacements.get((original.__qualname__, original.__module__), original)
        # Numba's symbols are unique only within a process, so two cached versions could share one.
        renamed = FunctionType(
            chosen.__code__, chosen.__globals__, None, chosen.__defaults__, chosen.__closure__
        )
        renamed.__qualname__ = f"{chosen.__qualname__}_{variant.name}"
        return renamed

    dispatcher._compiler._get_implementation = implementation
