"""Plans, discrete actions and populations come from the contract alone: the market here is a user's."""

import gymnasium
import numpy as np
import pytest

import coffee_env
from market_core import UserError, find_market, play_episode
from market_core.conformance import CHECKS
from market_core.seeds import uniforms
from market_wrappers import DiscretePlayer, PlanPlayer, SlowPathWarning
from marketzoo import player
from marketzoo.evaluation import evaluate

ARCHERY = "marketzoo/Archery-v0"


def targets(seed, days=8):
    return uniforms(seed, "target", np.arange(days)) - 0.2


@pytest.mark.parametrize("check", CHECKS)
def test_a_users_market_conforms(check):
    check(find_market("archery"))


def test_some_seats_learn_and_the_others_play_the_rest():
    env = find_market("archery").parallel_env(actions="plan", seat=["l*", "coach"], others="passive")
    observations, first = env.reset(seed=3)
    assert env.groups == {"archer": ["left"], "coach": ["coach"]}
    np.testing.assert_array_equal(env.state(), np.tile(observations["left"], 3))
    while env.agents:
        *_, infos = env.step({"left": [0.5], "coach": [0.0]})
        assert infos["left"].keys() == first["left"].keys()
    assert infos["left"]["points"] == pytest.approx(-((0.5 - targets(3)) ** 2).sum())
    assert env.scores()["right"]["points"] == pytest.approx(-((1 + targets(3)) ** 2).sum())


def test_a_masked_action_idles_and_an_impossible_one_is_refused():
    env = gymnasium.make(ARCHERY, actions="discrete")
    seed = next(seed for seed in range(50) if targets(seed)[0] > 0.5)
    _, info = env.reset(seed=seed)
    assert not info["action_mask"][1] and (env.unwrapped.action_masks() == info["action_mask"]).all()
    assert env.step(1)[1] == pytest.approx(-((1 + targets(seed)[0]) ** 2))
    for action in (7, -1, 0.5, [1, 2]):
        with pytest.raises(UserError):
            env.unwrapped.step(action)


def test_a_discrete_policy_scores_the_same_when_seated():
    def furthest_right(features, mask):
        return np.flatnonzero(mask)[-1]

    env = gymnasium.make(ARCHERY, actions="discrete")
    (features, info), done = env.reset(seed=5), False
    while not done:
        features, _, done, _, info = env.step(furthest_right(features, info["action_mask"]))
    market = find_market("archery").build()
    players = {agent: player("passive") for agent in market.agents} | {"left": DiscretePlayer(furthest_right)}
    assert play_episode(market, players, 5)["left"]["points"] == info["points"] < 0


def test_an_episode_draws_its_opponent_and_settings_from_its_seed():
    keywords = {"others": {"right": ["passive", "heuristic"]}, "vary": {"days": [2, 3]}}
    envs = gymnasium.make_vec(ARCHERY, 24, autoreset_mode="Disabled", **keywords)
    envs.reset(seed=0)
    for _ in range(3):
        envs.step(np.full((24, 1), 0.25))
    scores, met = [envs.unwrapped.scores(world) for world in range(24)], set()
    for seed, score in enumerate(scores):
        ways = {
            (shot, days): -((shot - targets(seed, days)) ** 2).sum() for shot in (-1, 0.25) for days in (2, 3)
        }
        met |= {way for way, points in ways.items() if points == pytest.approx(score["right"]["points"])}
    assert len(met) == 4
    assert evaluate("archery", "heuristic", range(24), **keywords).scores == scores


@pytest.mark.parametrize("vary", [{"gauge": ["a", "b"]}, {"days": []}, {"days": 3}, {"dais": [1]}, ["days"]])
def test_what_cannot_vary_is_refused(vary):
    with pytest.raises(UserError):
        gymnasium.make_vec(ARCHERY, 2, vary=vary)


@pytest.mark.parametrize("others", [{"heuristic", "passive"}, [["passive"]], {"right": None}, PlanPlayer])
def test_what_is_no_player_is_refused(others):
    with pytest.raises(UserError, match=r"Give .* a player"):
        gymnasium.make_vec(ARCHERY, 2, others=others)


def test_final_scores_come_with_a_same_step_reset_and_a_limit_truncates():
    envs = gymnasium.make_vec(ARCHERY, 2, autoreset_mode="SameStep", max_episode_steps=3)
    _, first = envs.reset(seed=[7, None])
    for _ in range(3):
        _, _, terminated, truncated, info = envs.step(np.zeros((2, 1)))
    assert truncated.all() and not terminated.any() and first.keys() == info["final_info"].keys()
    assert info["final_info"]["points"][0] == pytest.approx(-(targets(7, 3) ** 2).sum())
    assert envs.unwrapped.state().shape == (2, 6)


def test_unseeded_copies_play_different_seeds_and_say_which():
    envs = gymnasium.make_vec(ARCHERY, 4, vectorization_mode="sync")
    seeds = envs.reset()[1]["seed"].tolist()
    assert len(set(seeds)) == 4 and list(envs.np_random_seed) == seeds
    aec = [find_market("archery").env() for _ in range(2)]
    for env in aec:
        env.reset()
    assert aec[0].infos["left"]["seed"] != aec[1].infos["left"]["seed"]


@pytest.mark.parametrize(("mask", "cause"), [([True, False], "first reset"), ([True], "2 rows")])
def test_a_bad_reset_mask_is_refused(mask, cause):
    with pytest.raises(UserError, match=cause):
        gymnasium.make_vec(ARCHERY, 2).reset(options={"reset_mask": mask})


def test_unknown_keywords_and_options_are_named():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gymnasium.make(ARCHERY, frameskip=1)
    with pytest.warns(UserWarning, match="days"):
        gymnasium.make(ARCHERY).reset(options={"days": 3})


def test_the_slow_path_names_the_player_that_caused_it():
    class Chatty(PlanPlayer):
        def act(self, turn):
            return self.seat.idle

    with pytest.warns(SlowPathWarning, match="Chatty as farmer_B"):
        gymnasium.make_vec(coffee_env.SPEC.id, 1, others={"farmer_B": Chatty(np.zeros_like)}, days=1)
