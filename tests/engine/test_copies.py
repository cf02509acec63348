"""Worlds can be saved, restored, copied and redrawn, in every market and on either loop."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

from market_core import UserError, find_market
from market_core.registry import BUILT_IN
from market_wrappers import MarketVectorEnv, PlanPlayer
from tests.engine.fishery import SPEC

KINDS = ["plan", "discrete"]
MARKETS = [*BUILT_IN, SPEC.name]
SETTINGS = {
    "fishery": {"days": 12},
    "bazaar": {"days": 5},
    "swap": {"people": 20},
    "vending": {"opening_fill": 1},
}


def settings_of(name):
    return {**find_market(name).quick, **SETTINGS.get(name, {})}


def worlds_of(name, actions="plan", count=4, **keywords):
    envs = MarketVectorEnv(name, count, actions=actions, **settings_of(name) | keywords)
    envs.reset(seed=0)
    return envs


def play(envs, steps):
    """Every world acts by the same rule on what it is allowed."""
    generator, outcomes = np.random.default_rng(0), []
    for _ in range(steps):
        draws = generator.uniform(-0.3, 0.7, len(envs.action_names))
        is_plan = envs.worlds.actions == "plan"
        chosen = (
            np.tile(draws, (envs.num_envs, 1)) if is_plan else ((1 + draws) * envs.action_masks()).argmax(1)
        )
        outcomes.append(envs.step(chosen))
    return outcomes


def of_row(outcomes, row):
    return [(*(each[row] for each in arrays), info["seed"][row]) for *arrays, info in outcomes]


@pytest.mark.parametrize("actions", KINDS)
@pytest.mark.parametrize("name", MARKETS)
def test_a_restored_state_plays_on_identically(name, actions):
    envs = worlds_of(name, actions, 2)
    seen = play(envs, 2)[-1][0]
    saved, twin = envs.get_state(), pickle.loads(pickle.dumps(envs))
    expected = play(envs, 12)
    np.testing.assert_equal(play(twin, 12), expected)
    fresh = MarketVectorEnv(name, 2, actions=actions, **settings_of(name))
    for restored, state in ((envs, saved), (envs, saved), (fresh, pickle.loads(pickle.dumps(saved)))):
        np.testing.assert_array_equal(restored.set_state(state)[0], seen)
        np.testing.assert_equal(play(restored, 12), expected)


@pytest.mark.parametrize("actions", KINDS)
@pytest.mark.parametrize("name", MARKETS)
def test_copies_agree_and_redrawn_ones_share_only_the_present(name, actions):
    envs = worlds_of(name, actions, 5, autoreset_mode="Disabled")
    seen = play(envs, 1)[-1][0]
    envs.copy_worlds([0], [1])
    now, info = envs.copy_worlds([0, 0, 0], [2, 3, 4], seeds=[50, 50, 51])
    np.testing.assert_array_equal(now, seen[[0] * 5])
    assert list(info["seed"]) == [0, 0, 50, 50, 51]
    assert [envs.scores(world) for world in range(5)] == [envs.scores(0)] * 5
    outcomes = play(envs, 150)
    np.testing.assert_equal(of_row(outcomes, 1), of_row(outcomes, 0))
    np.testing.assert_equal(of_row(outcomes, 3), of_row(outcomes, 2))
    assert envs.scores(0) != envs.scores(2) != envs.scores(4)


def test_a_redrawn_copy_keeps_the_hidden_state():
    envs = worlds_of("fishery")
    envs.copy_worlds([0], [1], seeds=[2])
    richness = [envs.scores(world)["boat_1"]["richness"] for world in range(3)]
    assert richness[0] == richness[1] != richness[2]


class Slow(PlanPlayer):
    def act(self, turn):
        return super().act(turn)


@pytest.mark.filterwarnings("ignore::market_wrappers.SlowPathWarning")
def test_both_loops_copy_and_redraw_alike_with_settings_and_random_players():
    runs, vary = [], {"boats": [3, 5], "price": [1, 2, 3]}
    for first in (PlanPlayer(Mean()), Slow(Mean())):
        envs = worlds_of(
            "fishery", count=8, others={"boat_0": first, "boat_2": ["random", "passive"]}, vary=vary
        )
        play(envs, 2)
        envs.copy_worlds([0, 1, 2, 3, 4], [1, 0, 2, 6, 7], seeds=range(20, 25))
        runs.append((type(envs.worlds.batch), play(envs, 12)))
    assert runs[0][0] is not runs[1][0]
    np.testing.assert_equal(runs[0][1], runs[1][1])


class Mean:
    batched = True

    def __call__(self, summaries):
        return summaries.mean(axis=-1, keepdims=True)


def test_worlds_that_trade_places_keep_their_rewards_and_their_step_counts():
    envs = worlds_of("fishery", count=2, max_episode_steps=4)
    play(envs, 2)
    envs.reset(options={"reset_mask": [False, True]})
    twin = copy.deepcopy(envs)
    envs.copy_worlds([0, 1], [1, 0])
    swapped, expected = play(envs, 8), play(twin, 8)
    np.testing.assert_equal(
        [of_row(swapped, 1), of_row(swapped, 0)], [of_row(expected, 0), of_row(expected, 1)]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0], [4]), "from 0 to 3"),
        (([-1], [1]), "from 0 to 3"),
        (([0.5], [1]), "from 0 to 3"),
        (([0, 1], [2]), "one source for each"),
        (([0, 1], [2, 2]), "only once"),
        (([0], [1], [1, 2]), "one seed for each"),
        (([0], [1], [-1]), "A seed is"),
        (([0], [1], [None]), "A seed is"),
    ],
)
def test_a_bad_copy_is_refused_and_changes_nothing(arguments, message):
    envs = worlds_of("fishery")
    with pytest.raises(UserError, match=message):
        envs.copy_worlds(*arguments)
    np.testing.assert_equal(play(envs, 3), play(worlds_of("fishery"), 3))


@pytest.mark.parametrize(
    "other", [{"count": 3}, {"days": 5}, {"actions": "discrete"}, {"seat": "boat_2"}, {"others": "passive"}]
)
def test_another_envs_state_is_refused(other):
    with pytest.raises(UserError, match="can't be restored here"):
        worlds_of("fishery").set_state(worlds_of("fishery", **other).get_state())
    with pytest.raises(UserError, match="what get_state gave"):
        worlds_of("fishery").set_state(other)


def gymnasium_steps(env):
    return [env.step(env.action_space.sample()) for _ in range(2)]


def parallel_steps(env):
    return [env.step({agent: env.action_space(agent).sample() for agent in env.agents}) for _ in range(2)]


def aec_steps(env):
    return [(env.step(env.action_space(agent).sample()), env.last()) for agent in env.agent_iter(3)]


@pytest.mark.parametrize("actions", KINDS)
@pytest.mark.parametrize("name", MARKETS)
@pytest.mark.parametrize("steps", [gymnasium_steps, parallel_steps, aec_steps])
def test_every_single_env_pickles_and_restores(steps, name, actions):
    spec = find_market(name)
    makers = {parallel_steps: spec.parallel_env, aec_steps: spec.env}
    env = makers.get(steps, lambda **keywords: gymnasium.make(spec.id, **keywords))(
        actions=actions, **settings_of(name)
    )

    def seeded_steps(env):
        for space in [env.action_space] if steps is gymnasium_steps else env.action_spaces.values():
            space.seed(0)
        return steps(env)

    env.reset(seed=1)
    seeded_steps(env)
    saved, twin = pickle.dumps(env.unwrapped.get_state()), pickle.loads(pickle.dumps(env))
    expected = seeded_steps(env)
    np.testing.assert_equal(seeded_steps(twin), expected)
    env.reset(seed=2)
    env.unwrapped.set_state(pickle.loads(saved))
    np.testing.assert_equal(seeded_steps(env), expected)
