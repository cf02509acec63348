"""Streams by the block, against NumPy's own seeding."""

import pytest

from market_core.seeds import stream
from market_core.streams import BLOCK, Streams, streams


@pytest.mark.parametrize("seed", [0, 7, 2**32 - 1, 2**32, 2**62])
def test_streams_by_the_block_are_the_usual_streams(seed):
    orders = Streams(seed, "order")
    for number in (0, 1, 1, BLOCK - 1, BLOCK, 5 * BLOCK + 3, 2):
        assert orders[number].random() == stream(seed, "order", number).random()
    for number, draws in zip(range(4), streams(seed, "wants", 9, range(4)), strict=True):
        assert draws.bit_generator.state == stream(seed, "wants", 9, number).bit_generator.state
