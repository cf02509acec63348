"""Threads that share a batch's worlds. Worlds are independent, so who plays one changes nothing.

Each thread plays its own share, and then helps with the others', so one that starts late holds nobody up.
`concurrent.futures` is not used, because Ctrl-C can leave one of its locks held.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core.compiled import Array, kernel
from market_core.jit.intrinsics import atomic_add

BLOCK = 2
NEXT, STOP = range(2)
ROW = 16
"""Two cache lines, so that no threads write to the same one."""


@kernel
def take(shares: Array[Array[int]], thread: int) -> tuple[int, int]:
    """The start and stop of a few worlds that no other thread has taken. Both are 0 if there are none."""
    for turn in range(len(shares)):
        share = shares[(thread + turn) % len(shares)]
        first = atomic_add(share, NEXT, BLOCK)
        if first < share[STOP]:
            return first, min(first + BLOCK, share[STOP])
    return 0, 0


class Job:
    """One piece of work over `count` worlds.

    Each thread calls the kernel with the shares, its own number and the arguments. That works for as long as
    it can `take`.
    """

    def __init__(
        self, work: Callable[..., None], arguments: tuple[Any, ...], count: int, threads: int
    ) -> None:
        self._work, self._arguments, self._process = work, arguments, os.getpid()
        self._shares = _shares(count, threads).copy()
        self._busy = [Lock() for _ in range(threads - 1)]
        self._error: Exception | None = None

    def run(self) -> None:
        for thread in range(1, len(self._shares)):
            _helper(self._process, thread).wake(self)
        self._work(self._shares, 0, *self._arguments)
        if self._busy:
            self.stop()
        if self._error:
            raise self._error

    def stop(self) -> None:
        """Let no thread take more, and wait for those at work. A forked child has none of them."""
        self._shares[:, NEXT] = self._shares[:, STOP]
        for lock in self._busy if self._process == os.getpid() else ():
            with lock:
                pass

    def help(self, thread: int) -> None:
        with self._busy[thread - 1]:
            try:
                self._work(self._shares, thread, *self._arguments)
            except Exception as error:
                self._error = error


@lru_cache(maxsize=16)
def _shares(count: int, threads: int) -> NDArray[np.int64]:
    edges, shares = count * np.arange(threads + 1) // threads, np.zeros((threads, ROW), np.int64)
    shares[:, NEXT], shares[:, STOP] = edges[:-1], edges[1:]
    return shares


class _Helper:
    """A thread that sleeps between jobs."""

    def __init__(self, number: int) -> None:
        self._number, self._avoided = number, -1
        self._inbox: SimpleQueue[Job] = SimpleQueue()
        self._thread = Thread(target=self._serve, name="marketzoo", daemon=True)
        self._thread.start()

    def wake(self, job: Job) -> None:
        """Linux, above all in a virtual machine, would wake it on this core and leave the others idle."""
        if sys.platform == "linux" and (core := _current_core()) != self._avoided:
            os.sched_setaffinity(self._thread.native_id or 0, os.sched_getaffinity(0) - {core} or {core})
            self._avoided = core
        self._inbox.put(job)

    def _serve(self) -> None:
        while True:
            self._inbox.get().help(self._number)


@cache
def _helper(process: int, number: int) -> _Helper:
    """Each process starts its own."""
    return _Helper(number)


if sys.platform == "linux":
    _current_core = ctypes.PyDLL(None).sched_getcpu
