"""The peer, JaxMARL's `coin_game`, as a script for a Python that has JaxMARL and need not have marketzoo.

Its arguments are the threads to share the worlds among, and JAX's random generator. For each line of input
it plays an episode in every world, with observations and autoresets, and prints the number of decisions.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from itertools import count
from typing import Any

WORLDS = 1024


def serve(threads: int, generator: str) -> None:
    jax = import_module("jax")
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", threads)
    env = import_module("jaxmarl").make("coin_game")
    worlds, steps = WORLDS // threads, env.num_inner_steps * env.num_outer_steps

    def step(states: Any, inputs: Any) -> Any:
        key, actions = inputs
        moves = dict(zip(env.agents, actions, strict=True))
        observations, states, rewards, ends, _ = jax.vmap(env.step)(
            jax.random.split(key, worlds), states, moves
        )
        return states, (observations, rewards, ends)  # or the compiler would leave them out

    def episode(seed: Any) -> Any:
        for_reset, for_actions, for_steps = jax.random.split(jax.random.key(seed, impl=generator), 3)
        _, states = jax.vmap(env.reset)(jax.random.split(for_reset, worlds))
        choices = env.action_space(env.agents[0]).n
        actions = jax.random.randint(for_actions, (steps, env.num_agents, worlds), 0, choices)
        return jax.lax.scan(step, states, (jax.random.split(for_steps, steps), actions))[1]

    play, pool = jax.jit(episode), ThreadPoolExecutor(threads)
    print(0, flush=True)
    for first, _ in zip(count(step=threads), sys.stdin):
        seeds = [jax.device_put(first + number, device) for number, device in enumerate(jax.devices())]
        list(pool.map(lambda seed: jax.block_until_ready(play(seed)), seeds))
        print(threads * worlds * steps * env.num_agents, flush=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2])
