"""With `teacher=True`, every env says what the market's best script would do."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from market_agents import make_player
from market_core import UserError, find_market, play_episode
from market_wrappers import MarketVectorEnv, SlowPathWarning
from market_wrappers.sb3 import MarketVecEnv
from tests.engine.fishery import SPEC

KINDS = ["plan", "discrete"]


def taught(envs, steps):
    """The teacher's advice along an episode that ignores it."""
    generator, advice = np.random.default_rng(0), [envs.reset(seed=0)[1]["teacher_action"]]
    for _ in range(steps):
        draws = generator.uniform(-1, 1, (envs.num_envs, len(envs.action_names)))
        chosen = draws if envs.worlds.actions == "plan" else ((2 + draws) * envs.action_masks()).argmax(1)
        advice.append(envs.step(chosen)[4]["teacher_action"])
    return advice


def test_the_teacher_advises_only_the_awake_and_only_what_they_may_do():
    envs = MarketVectorEnv("fishery", 3, seat="*", actions="discrete", teacher=True)
    advice = [envs.reset(seed=0)[1]["teacher_action"].tolist()]
    advice += [envs.step([3, 3, 3])[4]["teacher_action"].tolist() for _ in range(3)]
    assert advice == [[0, 1, 1], [2, 0, 2], [1, 1, 0], [0, 0, 0]]  # by then all the nets are worn out


@pytest.mark.parametrize("actions", KINDS)
def test_every_env_gives_the_same_advice(actions):
    keywords = {"actions": actions, "teacher": True}
    expected = MarketVectorEnv("fishery", **keywords).reset(seed=0)[1]["teacher_action"][0]
    plain = gymnasium.make(SPEC.id, **keywords)
    (sb3 := MarketVecEnv("fishery", **keywords)).reset()
    (aec := SPEC.env(**keywords)).reset(seed=0)
    infos = [plain.reset(seed=0)[1], SPEC.parallel_env(**keywords).reset(seed=0)[1][SPEC.seat]]
    for info in (*infos, aec.infos[SPEC.seat], sb3.reset_infos[0]):
        np.testing.assert_array_equal(info["teacher_action"], expected)
        assert plain.action_space.contains(info["teacher_action"])
    assert sb3.step([expected])[3][0]["teacher_action"] in plain.action_space


@pytest.mark.parametrize("actions", KINDS)
def test_the_ordinary_loop_gives_the_same_advice(actions):
    keywords = {"actions": actions, "teacher": True, "days": 12}
    compiled = MarketVectorEnv("fishery", 2, others="passive", **keywords)
    with pytest.warns(SlowPathWarning):
        ordinary = MarketVectorEnv("fishery", 2, others="py:market_agents.simple:Passive", **keywords)
    np.testing.assert_equal(taught(ordinary, 10), taught(compiled, 10))


@pytest.mark.parametrize("name", ["coffee", "swap"])
def test_the_teachers_plans_play_the_heuristics_episode(name):
    spec = find_market(name)
    env = gymnasium.make(spec.id, teacher=True, **spec.quick)
    info, total, is_over = env.reset(seed=3)[1], 0.0, False
    while not is_over:
        _, reward, is_over, _, info = env.step(info["teacher_action"])
        total += reward
    market = spec.build(**spec.quick)
    play_episode(market, {agent: make_player("heuristic", spec) for agent in market.agents}, 3)
    assert total == pytest.approx(market.total_rewards()[market.agents.index(spec.seat)])


@pytest.mark.parametrize(
    ("name", "seat"), [("coffee", "roaster_A"), ("coffee", "retailer_A"), ("swap", None)]
)
def test_the_discrete_teacher_makes_nearly_as_much(name, seat):
    def total(actions):
        envs = MarketVectorEnv(name, 16, seat, actions=actions, teacher=True, autoreset_mode="Disabled")
        info, total, ended = envs.reset(seed=0)[1], 0.0, np.zeros(1, bool)
        while not ended.all():
            if actions == "discrete":
                assert info["action_mask"][range(16), info["teacher_action"]].all()
            _, rewards, ended, _, info = envs.step(info["teacher_action"])
            total += rewards.sum()
        return total

    assert total("discrete") > 0.95 * total("plan") > 0


def test_a_market_with_no_teacher_says_so(monkeypatch):
    monkeypatch.setattr(SPEC.market, "rules", replace(SPEC.market.rules, teach_plan=None))
    with pytest.raises(UserError, match='no teacher for actions="plan"'):
        MarketVectorEnv("fishery", teacher=True)
