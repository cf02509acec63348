"""Random streams by the block, for a market that needs one in every round or for every agent.

Most of the cost of `stream` is NumPy's `SeedSequence`, which hashes one key at a time. This is the same hash
(Melissa O'Neill's `seed_seq_fe`) over many keys at once, so the streams are the same.
"""

import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import ArrayLike, NDArray

from market_core.seeds import WORD

Words = NDArray[np.uint32]

BLOCK = 256
POOL = 4
_ALL = np.arange(POOL)
_OTHERS = [np.delete(_ALL, place) for place in _ALL]


def streams(seed: int, purpose: str, *keys: ArrayLike) -> Iterator[np.random.Generator]:
    """`stream(seed, purpose, *key)` for each key in turn. Each of `keys` is one 32-bit number, or a list."""
    high, low = divmod(seed, WORD)
    words = *([low, high] if high else [low]), zlib.crc32(purpose.encode()), len(keys), *keys
    table = np.empty((len(words), np.broadcast(*keys).size), np.uint32)
    for row, word in enumerate(words):
        table[row] = word
    for state in _hashed(table):
        seeding: Any = _Hashed(state)  # NumPy's stubs lack `ISeedSequence`
        yield np.random.Generator(np.random.PCG64(seeding))


class Streams:
    """`streams[number]` is `stream(seed, purpose, number)`. It is quick when the numbers rise one by one."""

    def __init__(self, seed: int, purpose: str) -> None:
        self._key = seed, purpose
        self._unused: dict[int, np.random.Generator] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Streams, self._key

    def __getitem__(self, number: int) -> np.random.Generator:
        if number not in self._unused:
            self._unused = dict(enumerate(streams(*self._key, range(number, number + BLOCK)), number))
        return self._unused.pop(number)


class _Hashed(ISeedSequence):
    def __init__(self, state: NDArray[np.uint64]) -> None:
        self._state = state

    def generate_state(self, n_words: int, dtype: Any = np.uint64) -> NDArray[np.uint64]:
        return self._state


def _hashed(words: Words) -> NDArray[np.uint64]:
    """For each column's key, the four numbers that seed a PCG64. A key has at least `POOL` words."""
    constants = _constants(0x43B0D7E5, 0x931E8875, POOL * len(words))
    pool, used = _hash(words[:POOL], constants[: POOL + 1]), POOL
    for source in range(len(words)):
        word, targets = (pool[source], _OTHERS[source]) if source < POOL else (words[source], _ALL)
        hashes = _hash(word, constants[used : used + len(targets) + 1])
        pool[targets] = _folded(pool[targets] * 0xCA01F9DD - hashes * 0x4973F715)
        used += len(targets)
    halves = _hash(np.concatenate([pool, pool]), _constants(0x8B51F9DD, 0x58F38DED, 2 * POOL))
    return np.ascontiguousarray(halves.T, "<u4").view("<u8").astype(np.uint64)


@cache
def _constants(first: int, multiplier: int, hashes: int) -> Words:
    """A column of them. Each hash takes its own and the next."""
    return np.array([[first * multiplier**place % WORD] for place in range(hashes + 1)], np.uint32)


def _hash(words: Words, constants: Words) -> Words:
    return _folded((words ^ constants[:-1]) * constants[1:])


def _folded(words: NDArray[Any]) -> Words:
    return np.asarray(words ^ (words >> 16))
