"""Fewer compiles, and a word to the user while they last."""

import sys
from typing import Any

import numba
from numba.core import event


def widen_numbers(dispatcher: Any) -> None:
    """Compile once for 64-bit numbers, and not again for each constant and narrow field passed in."""
    template_for = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        if isinstance(kind, numba.types.Integer) and kind.signed:
            return numba.int64
        return numba.float64 if isinstance(kind, numba.types.Float) else kind

    dispatcher.get_call_template = lambda args, keywords: template_for(tuple(map(widened, args)), keywords)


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
