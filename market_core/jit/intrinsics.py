"""Processor instructions for kernels."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

__all__ = [
    "as_record",
    "atomic_add",
    "clear",
    "copy_all_but",
    "prefetch",
    "prefetch_item",
    "prefetch_rows",
    "trailing_zeros",
]

CACHE_LINE = 64


def fetch_lines(builder: Any, address: Any, offsets: Iterable[int]) -> None:
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    start = builder.bitcast(address, cgutils.voidptr_t)
    for offset in offsets:
        builder.call(hint, [builder.gep(start, [word(offset)]), word(0), word(2), word(1)])


def _prefetch(typing_context: Any, record: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        last = size.literal_value - 1  # a record need not start a line
        fetch_lines(builder, arguments[0], (*range(0, last, CACHE_LINE), last))

    return types.void(record, size), generate


prefetch = intrinsic(prefer_literal=True)(_prefetch)
"""`prefetch(record, size)` in a kernel fetches `size` bytes, a constant, from the record's start, ahead of
time. A thousand worlds don't fit in the processor's cache."""


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]]
    )


def _prefetch_item(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fetch_lines(builder, _address(context, builder, signature, arguments), [0])

    return types.void(array, types.intp), generate


prefetch_item = intrinsic(_prefetch_item)
"""`prefetch_item(array, index)` does the same for the start of one item of a contiguous array."""


def _prefetch_rows(typing_context: Any, array: Any, start: Any, stop: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        first, end = (builder.ptrtoint(builder.gep(data, [row]), cgutils.intp_t) for row in arguments[1:])
        line = builder.and_(first, cgutils.intp_t(-CACHE_LINE))
        with cgutils.for_range_slice(builder, line, end, cgutils.intp_t(CACHE_LINE)) as (address, _):
            fetch_lines(builder, builder.inttoptr(address, cgutils.voidptr_t), [0])

    return types.void(array, types.intp, types.intp), generate


prefetch_rows = intrinsic(_prefetch_rows)
"""`prefetch_rows(array, start, stop)` does so for a run of them. It is harmless to go past the end."""


def _clear(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], cgutils.intp_t(record.size), 0)

    return types.void(record), generate


clear = intrinsic(_clear)
"""`clear(record)` sets all of it to 0."""


def _copy_all_but(typing_context: Any, target: Any, source: Any, field: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind, first = source.dtype.fields[field.literal_value][:2]
        for start, stop in ((0, first), (first + kind.itemsize, source.size)):
            ends = [cgutils.pointer_add(builder, record, start) for record in arguments[:2]]
            cgutils.raw_memcpy(builder, *ends, cgutils.intp_t(stop - start), 1)

    return types.void(source, source, field), generate


copy_all_but = intrinsic(prefer_literal=True)(_copy_all_but)
"""`copy_all_but(target, source, "field")` copies a record, and leaves that field of the target as it is."""


def _as_record(typing_context: Any, numbers: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(numbers)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(like))

    return like(numbers, like), generate


as_record = intrinsic(_as_record)
"""`as_record(numbers, like)` sees a contiguous array as one record, of the same type as the record `like`."""


def _atomic_add(typing_context: Any, array: Any, index: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.atomic_rmw("add", address, arguments[2], "seq_cst")

    return types.int64(array, types.intp, types.int64), generate


atomic_add = intrinsic(_atomic_add)
"""`atomic_add(array, index, number)` changes one int64 of a contiguous array, and returns what it was."""
