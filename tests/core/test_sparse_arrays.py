"""A large table behaves as one from `np.zeros` does."""

import os
import pickle

import numpy as np
import pytest

from market_core.sparse_arrays import LARGE, sparse_zeros


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_starts_blank_and_no_copy_or_forked_child_writes_to_it():
    table = sparse_zeros((LARGE // 16, 2), np.dtype(np.int64))
    table[-1, 1] = 7
    pickle.loads(pickle.dumps(table))[0] = 1
    if (child := os.fork()) == 0:
        table[1] = 1
        os._exit(int(table[-1, 1]))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == table.sum() == 7


def test_one_that_cannot_fit_is_a_memory_error():
    with pytest.raises(MemoryError):
        sparse_zeros((2**59,), np.dtype(np.int64))
