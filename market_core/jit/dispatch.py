"""Fewer compiles, and a word to the user while they last."""

import sys
from typing import Any

import numba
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
            translated[kinds] = _translate(dispatcher, kinds)
        name = dispatcher.py_func.__name__
        return make_concrete_template(name, name, [translated[kinds].signature]), pysig, kinds, {}

    dispatcher.get_call_template = call_template
    dispatcher.get_overload = lambda kinds: translated[tuple(kinds)].fndesc


def _widened(kind: Any) -> Any:
    """Compile once for 64-bit numbers, and not again for each constant and narrow field passed in."""
    if isinstance(kind, numba.types.Integer) and kind.signed:
        return numba.int64
    return numba.float64 if isinstance(kind, numba.types.Float) else kind


def _translate(dispatcher: Any, kinds: Any) -> Any:
    flags, target = compiler.Flags(), dispatcher.targetctx
    dispatcher.targetdescr.options.parse_as_flags(flags, dispatcher.targetoptions)
    flags.no_compile = flags.no_cpython_wrapper = True
    function = dispatcher._compiler._get_implementation(kinds, {})
    library = _LinkOnly(target.codegen(), function.__qualname__)
    result = compiler.compile_extra(dispatcher.typingctx, target, function, kinds, None, flags, {}, library)
    target.insert_user_function(result.fndesc, result.fndesc, [library])
    return result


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
            print(f"Compiling {package}; this takes up to a minute, once.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
