"""Floors in a batch: the same as alone, with nothing left over from earlier episodes, and their copies."""

import numpy as np
import pytest

from market_agents import make_player
from market_core import play_episode
from market_core.engine.batch import CompiledBatch
from market_wrappers import DiscretePlayer, MarketVectorEnv, PlanPlayer
from market_wrappers.population import drawn
from swap_env import SPEC
from swap_env.control.scripts import SCRIPTS

WORLDS = 10
VARY = {
    "people": [4, 9],
    "laps": [3, 14],
    "one_awake_in": [1, 3, 14],
    "calls_per_wake": [2, 8],
    "estimator": ["noisy", "collaborative"],
    "mandates": [{}, {"everyone": {"lowest_rank": 3}, "person_3": {"waiting_limit": 2}}],
    "failure_chance": [0.3],
}


def plan_for(summary):
    return np.sin(9 * summary[..., 4:9] + 7 * summary[..., :1])


def action_for(features, mask):
    return (mask * (2 + np.sin(np.arange(16) * (1 + 7 * features[..., :1] + features[..., 6:7])))).argmax(-1)


def play_out(envs, seen, info):
    ended = np.zeros(envs.num_envs, bool)
    while not ended.all():
        chosen = action_for(seen, info["action_mask"]) if "action_mask" in info else plan_for(seen)
        seen, _, ended, _, info = envs.step(chosen)


@pytest.mark.parametrize("actions", ["plan", "discrete"])
def test_each_floor_of_a_batch_plays_as_it_does_with_calls_and_text(actions):
    others = list(SCRIPTS)
    envs = MarketVectorEnv(
        "swap", WORLDS, others=others, vary=VARY, actions=actions, autoreset_mode="Disabled"
    )
    assert isinstance(envs.worlds.batch, CompiledBatch)
    for first in (0, 100):
        play_out(envs, *envs.reset(seed=first))
        for world, seed in enumerate(range(first, first + WORLDS)):
            market = SPEC.build(**drawn(seed, VARY))
            players = {
                agent: make_player(drawn(seed, {agent: others})[agent], SPEC) for agent in market.agents
            }
            players["person_1"] = PlanPlayer(plan_for) if actions == "plan" else DiscretePlayer(action_for)
            assert play_episode(market, players, seed) == envs.scores(world)
            assert market.digest() == envs.worlds.batch.market(world).digest()
    assert "asked for" in envs.worlds.batch.market(0).overview()


def test_a_redrawn_floor_keeps_its_people_and_draws_the_rest_of_the_lap_anew():
    envs = MarketVectorEnv("swap", 8, people=30, laps=1, autoreset_mode="Disabled")
    envs.reset(seed=1)  # person_1 wakes early
    play_out(envs, *envs.copy_worlds([0] * 7, range(1, 8), seeds=range(50, 57)))
    floors = [envs.worlds.batch.market(world).world for world in range(8)]
    assert len({floor.truth.tobytes() + floor.estimate.tobytes() for floor in floors}) == 1
    assert len({floor.board["author"][:30].tobytes() for floor in floors}) == 8


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr("market_core.engine.batch.WORK_FOR_A_THREAD", 1e-12)

    def steps(threads):
        envs = MarketVectorEnv("swap", 300, people=6, threads=threads)
        seen = envs.reset(seed=0)[0]
        for _ in range(30):
            seen, *rest = envs.step(plan_for(seen))
            yield seen, *rest

    np.testing.assert_equal(list(steps(3)), list(steps(1)))
