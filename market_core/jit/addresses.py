"""Memory by its address, for the engine, which keeps each world as one row of bytes."""

from itertools import count
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from market_core.jit.intrinsics import fetch_lines

OWN, SHARED, SCRATCH = range(3)
"""A table's home: its world, the one copy for all worlds with those settings, or the thread."""


def home_of(field: str, parents: int) -> int:
    return {"shared": SHARED, "scratch": SCRATCH}.get(field, parents)


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, cgutils.voidptr_t)


def _frame_at(typing_context: Any, kind: Any, own: Any, shared: Any, scratch: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        homes = [_pointer(builder, address) for address in arguments[1:]]
        header, places = builder.bitcast(homes[SHARED], ir.PointerType(cgutils.intp_t)), count()

        def read() -> Any:
            return builder.load(builder.gep(header, [cgutils.intp_t(next(places))]))

        def build(kind: Any, home: int) -> Any:
            if isinstance(kind, types.BaseNamedTuple):
                parts = [
                    build(part, home_of(name, home)) for name, part in zip(kind.fields, kind, strict=True)
                ]
                return context.make_tuple(builder, kind, parts)
            array = context.make_array(kind)(context, builder)
            data = builder.bitcast(builder.gep(homes[home], [read()]), array.data.type)
            shape = [read() for _ in range(kind.ndim)]
            strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            return populate_array(array, data, shape, strides, strides[-1], None)._getvalue()

        return build(kind.instance_type, OWN)

    return kind.instance_type(kind, types.int64, types.int64, types.int64), generate


frame_at = intrinsic(_frame_at)
"""`frame_at(kind, own, shared, scratch)` gives a named tuple of arrays from the addresses of the three homes.
At `shared` is a header with each array's place in its home, and its shape."""


def _copy_bytes(typing_context: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *(_pointer(builder, end) for end in arguments[:2]), arguments[2], 1)

    return types.void(types.int64, types.int64, types.int64), generate


copy_bytes = intrinsic(_copy_bytes)


def _prefetch_at(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fetch_lines(builder, _pointer(builder, arguments[0]), [0])

    return types.void(types.int64), generate


prefetch_at = intrinsic(_prefetch_at)


def _address_of(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.int64(array), generate


address_of = intrinsic(_address_of)
