"""Processor instructions for kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

__all__ = ["prefetch", "trailing_zeros"]

CACHE_LINE = 64


def _prefetch(typing_context: Any, record: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        for offset in range(0, size.literal_value, CACHE_LINE):
            builder.call(hint, [builder.gep(start, [word(offset)]), word(0), word(2), word(1)])

    return types.void(record, size), generate


prefetch = intrinsic(prefer_literal=True)(_prefetch)
"""`prefetch(record, size)` in a kernel fetches `size` bytes, a constant, from the record's start, ahead of
time. A thousand worlds don't fit in the processor's cache."""
