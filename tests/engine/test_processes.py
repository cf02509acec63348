"""A vector env survives a fork, and Ctrl-C at any moment."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from market_core import find_market
from market_core.engine import batch
from market_wrappers import MarketVectorEnv

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and signals")
SIZES = {"coffee": 64, "bazaar": 2}


def worlds_of(name, threads):
    batch.WORK_FOR_A_THREAD = 1e-12
    envs = MarketVectorEnv(name, SIZES[name], threads=threads, **find_market(name).quick)
    envs.reset(seed=0)
    return envs


def play(envs, steps):
    return [envs.step(np.full(envs.action_space.shape, 0.1)) for _ in range(steps)]


def fork(name):
    envs, alone = worlds_of(name, 2), worlds_of(name, 1)
    np.testing.assert_equal(play(envs, 3), play(alone, 3))
    expected = play(alone, 5)
    for steps in (0, 5):
        if (child := os.fork()) == 0:
            np.testing.assert_equal(play(envs, steps), expected[:steps])
            envs.close()
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
    np.testing.assert_equal(play(envs, 5), expected)


def interrupt(name):
    envs, expected = worlds_of(name, 2), play(worlds_of(name, 1), 2)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for wait in np.random.default_rng(0).uniform(1e-5, 5e-3, 200 if name == "coffee" else 20):
        try:
            signal.setitimer(signal.ITIMER_REAL, wait)
            play(envs, 100_000)
        except KeyboardInterrupt:
            envs.reset(seed=0)
        np.testing.assert_equal(play(envs, 2), expected)
    envs.close()


@pytest.mark.parametrize("name", SIZES)
def test_in_a_process_of_its_own(name):
    program = f"from tests.engine.test_processes import *; fork({name!r}); interrupt({name!r})"
    subprocess.run([sys.executable, "-c", program], check=True, timeout=300)
