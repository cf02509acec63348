"""Faster code for a package whose kernels keep two promises that Numba can't assume.

No index is negative, so none has to be wrapped around. Memory is read and written under one name, so a write
to one field leaves all the others in their registers.
"""

import copy
import operator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core.cpu import CPUContext

_PACKAGES: set[str] = set()


def compile_strictly(package: str) -> None:
    """`NUMBA_BOUNDSCHECK=1` then reports a negative index as well."""
    _PACKAGES.add(package)


def _is_strict(dispatcher: Any) -> bool:
    return dispatcher.py_func.__module__.partition(".")[0] in _PACKAGES


def context_for(dispatcher: Any) -> Any:
    if not _is_strict(dispatcher):
        return dispatcher.targetctx
    context = copy.copy(dispatcher.targetctx)
    context.__class__, context.cached_internal_func = _StrictContext, {}
    return context


def keep_loops_scalar(dispatcher: Any) -> None:
    """A rule's loops are short and read records, and vector instructions only slow those down."""
    compile_core = dispatcher._compiler._compile_core

    def compile_scalar(*arguments: Any) -> Any:
        config: Any = numba.config
        before = config.LOOP_VECTORIZE
        config.LOOP_VECTORIZE = before and not _is_strict(dispatcher)  # Numba compiles under a lock
        try:
            return compile_core(*arguments)
        finally:
            config.LOOP_VECTORIZE = before

    dispatcher._compiler._compile_core = compile_scalar


class _StrictContext(CPUContext):  # type: ignore[misc]
    def post_lowering(self, module: Any, library: Any) -> None:
        super().post_lowering(module, library)
        for function in module.functions:
            _keep_loops_rolled(function)

    def get_function(self, function: Any, signature: Any, **keywords: Any) -> Any:
        operation = getattr(function, "typing_key", None)
        if operation not in (operator.getitem, operator.setitem) or not _indexes_an_array(
            *signature.args[:2]
        ):
            return super().get_function(function, signature, **keywords)
        array, index, *value = signature.args
        unwrapped = super().get_function(operation, signature.replace(args=(array, types.uintp, *value)))

        def lower(builder: Any, arguments: Any, **keywords: Any) -> Any:
            widened = self.cast(builder, arguments[1], index, types.intp)
            result = unwrapped(builder, (arguments[0], widened, *arguments[2:]), **keywords)
            if array.ndim == 1:
                _name_access(builder, array.dtype, "[]", ir.StoreInstr if value else ir.LoadInstr)
            return result

        return lower

    def get_getattr(self, owner: Any, field: str) -> Any:
        read = super().get_getattr(owner, field)

        def lower(context: Any, builder: Any, *arguments: Any) -> Any:
            result = read(context, builder, *arguments)
            _name_access(builder, owner.typeof(field), field, ir.LoadInstr)
            return result

        return lower if isinstance(owner, types.Record) else read

    def get_setattr(self, field: str, signature: Any) -> Any:
        write, owner = super().get_setattr(field, signature), signature.args[0]

        def lower(builder: Any, arguments: Any) -> None:
            write(builder, arguments)
            _name_access(builder, owner.typeof(field), field, ir.StoreInstr)

        return lower if isinstance(owner, types.Record) else write


def _keep_loops_rolled(function: Any) -> None:
    """A table has a few rows, and unrolling a loop over it only adds branches that are hard to predict."""
    module, earlier = function.module, set()
    for block in function.blocks:
        earlier.add(block.name)
        for target in block.terminator.operands:
            if isinstance(target, ir.Block) and target.name in earlier:
                loop = module.add_metadata([f"{function.name} {target.name}"])
                loop.operands = loop, module.add_metadata(["llvm.loop.unroll.runtime.disable"])
                block.terminator.set_metadata("llvm.loop", loop)


def _indexes_an_array(array: Any, index: Any) -> bool:
    return isinstance(array, types.Array) and isinstance(index, types.Integer)


def _name_access(builder: Any, kind: Any, name: str, access: type[Any]) -> None:
    """Tell LLVM that the latest load or store of a number overlaps none of another name or type."""
    if isinstance(kind, types.Number | types.Boolean):
        node, offset = builder.module.add_metadata, ir.IntType(64)(0)
        tag = node([f"{name} {kind}", node(["strict"]), offset])
        latest = next(each for each in reversed(builder.block.instructions) if isinstance(each, access))
        latest.set_metadata("tbaa", node([tag, tag, offset]))
