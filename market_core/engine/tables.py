"""A world as one row of bytes, and the way back to its tables. So saving or copying one is a plain copy."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from market_core.compiled import Array, dtype_of
from market_core.engine.market import CompiledMarket
from market_core.errors import UserError
from market_core.jit.addresses import OWN, SCRATCH, SHARED, home_of
from market_core.jit.intrinsics import CACHE_LINE
from market_core.parts import fingerprint

Bytes = NDArray[np.uint8]

ALIGNMENT = 16
MOST_LINES = 256
"""Of a world, to fetch ahead. More would push the world in play out of the fastest cache."""
LINES_AT_ONCE = 16
"""Asking for a whole world at once would hold up the reads that are needed first."""


class Upkeep(NamedTuple):
    blank: Array[int]
    """The bytes of a world before it starts."""
    spans: Array[Array[int]]
    """The start and stop of each part of it that a reset restores."""
    lines: Array[Array[int]]
    """The places in a world that are fetched ahead, `LINES_AT_ONCE` in a row."""


class Desk(NamedTuple):
    agents: Array[int]
    """Those who are awake."""
    calls: Array[Any]
    scores: Array[Array[float]]
    mask: Array[int]
    fetched: Array[int]
    """How many parts of the next world."""


class Frame(NamedTuple):
    """A world, and what the engine keeps beside it."""

    origin: Array[int]
    """Empty. It marks the world's first byte."""
    world: Any
    shared: Upkeep
    scratch: Desk


class Layout:
    """Where the tables are in all worlds with one market's settings."""

    def __init__(self, market: CompiledMarket[Any]) -> None:
        self._market_class, self._config, self.agents = type(market), market.config, market.agents
        self._blank = market.blank()
        self.size = _places(self._blank, OWN)[1]
        """Of a world, in bytes."""
        frame = Frame._make((np.zeros(0), self._blank, self._upkeep(market.rules.sparse), _desk(market)))
        self.kind = numba.typeof(frame)
        self.scratch_size = _places(frame, SCRATCH)[1]
        self.shared = _packed_with_header(frame)
        """What `frame_at` reads: the place and shape of every table, and then the shared ones."""
        self._digest = fingerprint(f"{self.kind} {self.size}".encode())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._market_class, self._config, self._digest)

    def market(self, row: Bytes, seed: int) -> CompiledMarket[Any]:
        """A new market, which carries on from a copy of this world."""
        market = self._market_class(self._config)
        market.seed = seed
        market.adopt(self.tables_in(row[: self.size].copy()))
        return market

    def tables_in(self, row: Bytes) -> Any:
        places = iter(_places(self._blank, OWN)[0])

        def view(home: int, table: NDArray[Any]) -> NDArray[Any]:
            if home == OWN:
                return np.ndarray(table.shape, table.dtype, row, next(places))
            return table if home == SHARED else table.copy()

        return _mapped(self._blank, view)

    def _upkeep(self, sparse: Any) -> Upkeep:
        is_dense = np.ones(self.size, np.uint8)
        for path in sparse:
            part = self.tables_in(is_dense)
            for name in path.split("."):
                part = getattr(part, name) if isinstance(part, tuple) else part[name]
            part.view(f"V{part.itemsize}")[...] = bytes(part.itemsize)
        spans = np.flatnonzero(np.diff(is_dense, prepend=0, append=0)).reshape(-1, 2)
        is_read = is_dense.reshape(-1, CACHE_LINE).max(axis=1)
        is_read[1:] |= is_read[:-1]  # the first rows of a sparse table
        lines = np.flatnonzero(is_read)[:MOST_LINES] * CACHE_LINE
        lines = np.pad(lines, (0, -len(lines) % LINES_AT_ONCE), "edge").reshape(-1, LINES_AT_ONCE)
        return Upkeep._make((_packed(self._blank, OWN), spans, lines))


def _restored(market_class: Any, config: Any, digest: str) -> Layout:
    layout = Layout(market_class(config))
    if layout._digest != digest:
        raise UserError(f"These worlds were saved under other rules of {market_class.name}.")
    return layout


def _desk(market: CompiledMarket[Any]) -> Desk:
    rules, count = market.rules, len(market.agents)
    agents, calls = np.zeros(count, np.int64), np.zeros(count, dtype_of(rules.call))
    scores, mask = np.zeros((count, len(market.score_names))), np.zeros(len(market.action_names), np.int8)
    return Desk._make((agents, calls, scores, mask, np.zeros(1, np.int64)))


def _leaves(tables: Any, home: int = OWN) -> Iterator[tuple[int, NDArray[Any]]]:
    """Each array of a named tuple, at any depth, and its home."""
    for name, table in zip(tables._fields, tables, strict=True):
        if isinstance(table, tuple):
            yield from _leaves(table, home_of(name, home))
        elif isinstance(table, np.ndarray) and table.flags.c_contiguous:
            yield home_of(name, home), table
        else:
            raise UserError(f"A world holds only contiguous arrays, and {name} is not one.")


def _mapped(tables: Any, change: Callable[[int, NDArray[Any]], Any], home: int = OWN) -> Any:
    if not isinstance(tables, tuple):
        return change(home, tables)
    parts = zip(tables._fields, tables, strict=True)  # type: ignore[attr-defined]
    return type(tables)(*(_mapped(part, change, home_of(name, home)) for name, part in parts))


def _places(tables: Any, home: int) -> tuple[list[int], int]:
    """Where each table of this home starts when they are laid end to end, and the size of them all."""
    sizes = [_rounded(table.nbytes, ALIGNMENT) for own, table in _leaves(tables) if own == home]
    *starts, end = np.cumsum([0, *sizes]).tolist()
    lines = _rounded(end, CACHE_LINE) // CACHE_LINE | 1  # odd, so that worlds spread over the whole cache
    return starts, lines * CACHE_LINE


def _rounded(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def _packed(tables: Any, home: int) -> Bytes:
    starts, size = _places(tables, home)
    packed = np.zeros(size, np.uint8)
    for start, table in zip(starts, (table for own, table in _leaves(tables) if own == home), strict=True):
        packed[start : start + table.nbytes] = np.frombuffer(table.tobytes(), np.uint8)
    return packed


def _packed_with_header(frame: Frame) -> Bytes:
    places = {home: iter(_places(frame, home)[0]) for home in (OWN, SHARED, SCRATCH)}
    header = np.zeros(_rounded(sum(1 + table.ndim for _, table in _leaves(frame)), 8), np.int64)
    numbers = []
    for home, table in _leaves(frame):
        numbers += [next(places[home]) + header.nbytes * (home == SHARED), *table.shape]
    header[: len(numbers)] = numbers
    return np.concatenate([header.view(np.uint8), _packed(frame, SHARED)])
