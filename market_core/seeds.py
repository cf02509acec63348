"""Seeds, and random draws that depend on their key alone, never on the draws before them."""

import hashlib
import operator
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_core.errors import UserError, brief

Seeds = NDArray[np.uint64]

LARGEST_SECRET = 2**62
"""Of the seeds that are settings, such as `secret_seed`."""
FIRST_DERIVED_SEED = 2**32
UNIT = 2.0**-53
WORD = 2**32


def scramble(bits: Any) -> Any:
    """The SplitMix64 mixing function (Steele, Lea and Flood, 2014), on uint64 values or arrays."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def checked_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or not 0 <= seed < 2**64:
        raise UserError(f"A seed is a whole number from 0 to 2**64 - 1, not {brief(seed)}.")
    return int(seed)


def signed(seed: int) -> int:
    """The same 64 bits as kernels hold them, in an int64."""
    return seed - 2**64 * (seed >= 2**63)


def next_seeds(seeds: ArrayLike) -> Seeds:
    """The seeds that follow these: far above any evaluation seed, and still exact in JSON."""
    hashed = scramble(np.array(seeds, np.uint64, ndmin=1)) >> np.uint64(12)
    return np.asarray(hashed + FIRST_DERIVED_SEED)


def next_seed(seed: int) -> int:
    return int(next_seeds(seed)[0])


def _label(key: int | str) -> int:
    return zlib.crc32(key.encode()) if isinstance(key, str) else operator.index(key)


def stream(seed: int, purpose: str, *keys: int | str) -> np.random.Generator:
    """A generator of its own for one purpose, day and entity."""
    words = []  # NumPy would cut a list into these same 32 bits, at several times the cost
    for number in map(_label, (seed, purpose, len(keys), *keys)):
        while number >= WORD:
            number, low = divmod(number, WORD)
            words.append(low)
        words.append(number)
    return np.random.Generator(np.random.PCG64(np.array(words, np.uint32)))


def player_seed(seed: int, agent: str) -> int:
    """A player's own seed. With the episode's, it could build the same world and read what is hidden."""
    digest = hashlib.sha256(f"{seed} {agent}".encode()).digest()
    return int.from_bytes(digest[:4])  # what every library takes as a seed


def uniforms(seeds: ArrayLike, purpose: str, *keys: ArrayLike) -> NDArray[np.float64]:
    """One draw in [0, 1) for each combination of seed and keys, broadcast together."""
    bits = scramble(scramble(np.array(seeds, np.uint64, ndmin=1)) ^ np.uint64(_label(purpose)))
    for key in keys:
        bits = scramble(bits ^ np.asarray(key).astype(np.uint64))
    return np.asarray((bits >> np.uint64(11)) * UNIT)
