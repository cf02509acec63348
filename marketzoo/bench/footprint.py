"""Memory and start-up time, each measured in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from market_core import MarketSpec

_PROGRAM = """
import json, sys, time
import numpy, marketzoo
from market_wrappers import MarketVectorEnv

market, worlds, steps, settings = json.loads(sys.argv[1])
envs = MarketVectorEnv(market, worlds, **settings)
envs.reset(seed=0)
for _ in range(steps):
    envs.step(numpy.zeros(envs.action_space.shape))
done = time.time()
import psutil
print(json.dumps([done, psutil.Process().memory_info().rss]))
"""
MEGABYTE = 1e6
STEPS_TO_FILL = 90


def _run(
    spec: MarketSpec, worlds: int, steps: int, settings: dict[str, Any], **variables: str
) -> tuple[float, float]:
    """The seconds until the last step ended, and the megabytes resident then."""
    command = [sys.executable, "-c", _PROGRAM, json.dumps([spec.reference, worlds, steps, settings])]
    launched = time.time()
    finished = subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
    done, resident = json.loads(finished.stdout)
    return done - launched, resident / MEGABYTE


def added_megabytes(spec: MarketSpec, worlds: int, settings: dict[str, Any]) -> float:
    """Resident memory with this many worlds in play, less that with one."""
    return _run(spec, worlds, STEPS_TO_FILL, settings)[1] - _run(spec, 1, STEPS_TO_FILL, settings)[1]


def seconds_to_start(spec: MarketSpec, settings: dict[str, Any], cold: bool) -> float:
    """From launching Python to the end of a first vector step. `cold` starts with nothing compiled."""
    with tempfile.TemporaryDirectory() as empty:
        return _run(spec, 1, 1, settings, **({"NUMBA_CACHE_DIR": empty} if cold else {}))[0]
