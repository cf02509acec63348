"""The discrete actions can express the rule's play, and the teacher shows how."""

import gymnasium
import numpy as np
import pytest

from market_agents import make_player
from market_core import play_episode
from market_wrappers import DiscretePlayer
from vending_env import SPEC


def taught(actions, worlds=2, lapses=0.0, **settings):
    """Each world's reward and last info, under the teacher but for a share of random actions."""
    envs = gymnasium.make_vec(SPEC.id, worlds, actions=actions, teacher=True, **settings)
    info, draws = envs.reset(seed=0)[1], np.random.default_rng(0)
    totals, fines, playing = np.zeros(worlds), np.zeros(worlds), np.ones(worlds, bool)
    while playing.any():
        chosen = info["teacher_action"]
        if actions == "discrete":
            masks = info["action_mask"]
            assert masks[np.arange(worlds), chosen].all()
            random = (masks * (1 + draws.random(masks.shape))).argmax(axis=1)
            chosen = np.where(draws.random(worlds) < lapses, random, chosen)
        _, rewards, ended, _, info = envs.step(chosen)
        totals, fines = totals + rewards * playing, fines + info["fines"] * playing
        playing &= ~ended
    return totals, fines


def test_the_teachers_plans_are_the_heuristics():
    settings = {"machines": 3, "products": 40, "days": 60}
    scores = play_episode(SPEC.build(**settings), {"operator": make_player("heuristic", SPEC)}, 0)
    assert taught("plan", **settings)[0][0] == pytest.approx(scores["operator"]["growth"])


@pytest.mark.parametrize("settings", [{}, {"preset": "hard"}])
def test_the_discrete_teacher_makes_95_percent_of_the_heuristics_reward_and_is_never_fined(settings):
    rewards, fines = taught("discrete", 12, **settings)
    assert rewards.mean() > 0.95 * taught("plan", 12, **settings)[0].mean() > 0
    assert not fines.any()


def test_it_advises_a_learner_that_strays():
    settings = {"machines": 4, "products": 150, "days": 90}
    assert (
        taught("discrete", lapses=0.1, **settings)[0].min()
        > taught("discrete", lapses=1, **settings)[0].max()
    )


def test_the_teacher_plays_the_same_episode_by_calls_that_all_succeed():
    settings = {"machines": 3, "products": 80, "days": 30}
    market = SPEC.build(**settings)
    market.reset(0)
    player = DiscretePlayer(lambda features, mask: market.teacher("operator", "discrete")(mask))
    player.reset(market.seat("operator"), 0)
    while market.awake():
        result = market.play({"operator": player.act(market.turn("operator", player.reads))})["operator"]
        assert result["ok"] and not result.get("failed")
    assert market.total_rewards()[0] == pytest.approx(taught("discrete", **settings)[0][0])
    assert len(market.view("operator").shelf(1)) > 25
