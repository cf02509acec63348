"""Random streams by the block, for a market that needs one in every round and for every trader.

Most of the cost of `stream` is NumPy's `SeedSequence`, which hashes one key at a time. This is the same hash
(Melissa O'Neill's `seed_seq_fe`) over many keys at once, so the streams are the same.
"""

import zlib
from collections.abc import Callable, Iterator
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import ArrayLike, NDArray

from market_core.seeds import WORD

Words = NDArray[np.uint32]

BLOCK = 256
POOL = 4


def streams(seed: int, purpose: str, *keys: ArrayLike) -> Iterator[np.random.Generator]:
    """`stream(seed, purpose, *key)` for each key in turn. The keys' parts are broadcast together."""
    high, low = divmod(seed, WORD)
    words = *([low, high] if high else [low]), zlib.crc32(purpose.encode()), len(keys), *keys
    for state in _hashed([word.astype(np.uint32) for word in np.broadcast_arrays(*words)]):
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


def _hashed(words: list[Words]) -> NDArray[np.uint64]:
    """For each key, the four numbers that seed a PCG64. A key has at least `POOL` words."""
    hash_in, hash_out = _hasher(0x43B0D7E5, 0x931E8875), _hasher(0x8B51F9DD, 0x58F38DED)
    pool = [hash_in(word) for word in words[:POOL]]
    for source, target in permutations(range(POOL), 2):
        pool[target] = _mixed(pool[target], hash_in(pool[source]))
    for word, target in product(words[POOL:], range(POOL)):
        pool[target] = _mixed(pool[target], hash_in(word))
    halves = np.stack([hash_out(word) for word in 2 * pool], axis=1)
    return halves.astype("<u4").view("<u8").astype(np.uint64)


def _hasher(constant: int, multiplier: int) -> Callable[[Words], Words]:
    def hashed(word: Words) -> Words:
        nonlocal constant
        earlier, constant = constant, constant * multiplier % WORD
        return _folded((word ^ earlier) * constant)

    return hashed


def _mixed(word: Words, other: Words) -> Words:
    return _folded(word * 0xCA01F9DD - other * 0x4973F715)


def _folded(word: NDArray[Any]) -> Words:
    return np.asarray(word ^ (word >> 16))
