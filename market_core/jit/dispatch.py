"""Fewer compiles, and a word to the user while they last."""

import platform
import sys
from typing import Any

import numba
from llvmlite.binding import Linkage, set_option
from numba.core import compiler, event
from numba.core.codegen import JITCodeLibrary
from numba.core.typing.templates import make_concrete_template


def link_inner_calls(dispatcher: Any) -> None:
    """A kernel that another calls is only translated, and LLVM optimises it inside the one that Python calls.

    Numba would optimise it, and make machine code for it, again at each level of the calls above it.
    """
    translated: dict[Any, Any] = {}

    def call_template(given: Any, keywords: Any) -> Any:
        pysig, kinds = dispatcher._compiler.fold_argument_types(tuple(map(_widened, given)), keywords)
        if (kinds := tuple(kinds)) not in translated:
            translated[kinds] = _compile(dispatcher, kinds, _LinkOnly)
        name = dispatcher.py_func.__name__
        return make_concrete_template(name, name, [translated[kinds].signature]), pysig, kinds, {}

    dispatcher._compiler._compile_core = lambda kinds, _: _compile(dispatcher, kinds, _Whole)
    dispatcher.get_call_template = call_template
    dispatcher.get_overload = lambda kinds: translated[tuple(kinds)].fndesc


def _widened(kind: Any) -> Any:
    """Compile once for 64-bit numbers, and not again for each constant and narrow field passed in."""
    if isinstance(kind, numba.types.Integer) and kind.signed:
        return numba.int64
    return numba.float64 if isinstance(kind, numba.types.Float) else kind


def _compile(dispatcher: Any, kinds: Any, library_class: type) -> Any:
    flags, target = compiler.Flags(), dispatcher.targetctx
    dispatcher.targetdescr.options.parse_as_flags(flags, dispatcher.targetoptions)
    flags.no_compile = flags.no_cpython_wrapper = is_inner = library_class is _LinkOnly
    function = dispatcher._compiler._get_implementation(kinds, {})
    library = library_class(target.codegen(), function.__qualname__)
    library.enable_object_caching()
    result = compiler.compile_extra(dispatcher.typingctx, target, function, kinds, None, flags, {}, library)
    if is_inner:
        target.insert_user_function(result.fndesc, result.fndesc, [library])
    return result


class _Whole(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Numba's first pass only prunes reference counts, and kernels have none."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        """On x86, LLVM would turn conditional moves into branches, which a market's figures defeat."""
        _let_moves_become_branches(False)
        try:
            super()._finalize_final_module()
        finally:
            _let_moves_become_branches(True)


def _let_moves_become_branches(allowed: bool) -> None:
    if platform.machine() in ("x86_64", "AMD64"):
        set_option("", f"-x86-cmov-converter={allowed:d}")


class _LinkOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def announce_compiles(module: str) -> None:
    _Announcer.packages.add(module.partition(".")[0])


class _Announcer(event.Listener):
    """Says why nothing seems to happen, once for each market that has to be compiled."""

    packages: set[str] = set()  # noqa: RUF012
    announced: set[str] = {"market_core"}  # noqa: RUF012

    def on_start(self, started: Any) -> None:
        package = started.data["dispatcher"].py_func.__module__.partition(".")[0]
        if package in self.packages - self.announced:
            self.announced.add(package)
            print(f"Compiling {package}; this takes about half a minute, once.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
