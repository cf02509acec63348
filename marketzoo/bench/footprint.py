"""What takes a process of its own to measure: memory, and the time to start."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from market_core import Json, MarketSpec, UserError

_START = """
import json, sys, time
import marketzoo
from market_wrappers import MarketVectorEnv

market, keywords = json.loads(sys.argv[1])
envs = MarketVectorEnv(market, 1, **keywords)
envs.reset(seed=0)
envs.action_space.seed(0)
while not envs.step(envs.action_space.sample())[2].any():
    pass
print(time.time())
"""
_SIZE = """
import json, sys, time
import psutil
from market_core import find_market
from marketzoo.bench.workloads import VectorDecisions

market, worlds, seconds, keywords = json.loads(sys.argv[1])
VectorDecisions(find_market(market), 1, **keywords)()
before = psutil.Process().memory_info().rss
work, began = VectorDecisions(find_market(market), worlds, **keywords), time.perf_counter()
while not work.episodes or time.perf_counter() - began < seconds:
    work()
took = (time.perf_counter() - began) / work.episodes
print(json.dumps([took, (psutil.Process().memory_info().rss - before) / 1e6]))
"""


def _run(program: str, *arguments: Any, **variables: str) -> Any:
    command = [sys.executable, "-c", program, json.dumps(arguments)]
    finished = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if finished.returncode:
        last_words = finished.stderr.strip().rpartition("\n")[2]
        raise UserError(f"A measurement ended with code {finished.returncode}. {last_words}")
    return json.loads(finished.stdout)


def seconds_and_megabytes(spec: MarketSpec, worlds: int, seconds: float, keywords: Json) -> list[float]:
    """The time for an episode in each of so many worlds, and the resident memory that they add."""
    return list(_run(_SIZE, spec.reference, worlds, seconds, keywords))


def seconds_to_start(spec: MarketSpec, keywords: Json, cold: bool = False) -> float:
    """From launching Python to the end of one world's first episode. `cold` starts with nothing compiled."""
    with tempfile.TemporaryDirectory() as empty:
        launched, variables = time.time(), {"NUMBA_CACHE_DIR": empty} if cold else {}
        return float(_run(_START, spec.reference, keywords, **variables)) - launched
