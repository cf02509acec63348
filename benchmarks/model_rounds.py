"""How long a round takes with six models in it, against one, on a server with a fixed delay.

python -m benchmarks.model_rounds
"""

import statistics
import tempfile
import time
from itertools import pairwise

from market_core import Call
from marketzoo import run_episode
from marketzoo.cli.terminal import print_table
from tests.llm_server import LLMServer

DELAY = 0.2
ROUNDS = 20


def seconds_a_round(seats: str) -> float:
    """From one of roaster_A's requests to its next. Every firm stays awake, by looking things up."""
    times = []

    def answer(request):
        if request.model == "timed":
            times.append(time.perf_counter())
        return Call("view_listings")

    with LLMServer(answer, delay=DELAY) as server, tempfile.TemporaryDirectory() as folder:
        players = {seats: "llm:other", "roaster_A": "llm:timed"}
        run_episode(
            "coffee", folder, seats=players, settings={"days": 1, "slots": ROUNDS}, options=server.options
        )
    return statistics.mean(after - before for before, after in pairwise(times))


if __name__ == "__main__":
    one, six = seconds_a_round("roaster_A"), seconds_a_round("*")
    print_table(
        f"Coffee, {ROUNDS} rounds, with {DELAY} s for each reply",
        ["models", "seconds a round", "ratio"],
        [["1", f"{one:.3f}", "1.00"], ["6", f"{six:.3f}", f"{six / one:.2f}"]],
    )
