"""Other projects' envs, for ours to be timed against. Each draws its actions on the clock, as ours do."""

import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo

from market_core import UserError
from market_core.errors import import_extra
from marketzoo.bench.timing import Work

CARTPOLES = 64


def cartpole_steps() -> Work:
    envs = gymnasium.make_vec("CartPole-v1", CARTPOLES, vectorization_mode="sync")
    envs.reset(seed=0)
    generator = np.random.default_rng(0)

    def work() -> int:
        pushes = generator.integers(2, size=(50, CARTPOLES))
        for push in pushes:
            envs.step(push)
        return pushes.size

    return work


def tic_tac_toe_steps() -> Work:
    import_extra("pygame", "bench")
    env, chooser = pettingzoo.make("aec", "classic/tictactoe-v3"), random.Random(0)

    def work() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            env.step(
                None if terminated or truncated else chooser.choice(observation["action_mask"].nonzero()[0])
            )
            steps += 1
        return steps

    return work


@contextmanager
def coin_game_decisions(python: Path, threads: int, generator: str) -> Iterator[Work]:
    """`coin_game.py` under a Python that has JaxMARL. It waits while the other side is timed."""
    command = [str(python), "-I", str(Path(__file__).with_name("coin_game.py")), str(threads), generator]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def reply() -> int:
            for line in peer.stdout or ():
                if line.strip().isdigit():  # JaxMARL talks as it loads
                    return int(line)
            raise UserError(f"{python} could not play coin_game. `make peer` makes a Python that can.")

        def work() -> int:
            print(file=peer.stdin, flush=True)
            return reply()

        reply()
        yield work
