"""The checks that every market must pass. Run them on your own:

@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check):
    check(SPEC)
"""

import copy
import json
import math
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, cast, get_args

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env, data_equivalence

from market_core.calls import Call
from market_core.market import Market
from market_core.player import ActionKind
from market_core.registry import MarketSpec
from market_core.seeds import stream

HOSTILE_VALUES: tuple[Any, ...] = (
    *(None, True, -1, 0, 1, 2**31, 10**5000, 0.5, -0.001, math.nan, math.inf, 1e308),
    *(
        "",
        "1",
        "NaN",
        "x" * 100_000,
        "\ud800",
        "\x00\x1b[2J",
        "</script>",
        b"1",
        [],
        [[]],
        [None] * 3,
        {},
        {1: 2},
    ),
)
MOST_ROUNDS = 150

__all__ = ["CHECKS", "random_rounds"]


def random_rounds(market: Market[Any], seed: int, hostile: float = 0.2) -> Iterator[dict[str, Call]]:
    """Random calls for each round until the end, a share of them malformed. The caller plays them."""
    generator, space = stream(seed, "random rounds"), market.actions.space()
    space.seed(seed)

    def draw(agent: str) -> Call:
        turn = market.turn(agent, frozenset({"mask"}))
        index = generator.choice(np.flatnonzero(turn.mask["tool"]))
        tool = market.actions.tools[index]
        action = {"tool": index, tool.name: space[tool.name].sample(turn.mask[tool.name])}
        call = market.actions.decode(action, turn.rows)
        if generator.random() >= hostile:
            return call
        value: Any = HOSTILE_VALUES[generator.integers(len(HOSTILE_VALUES))]
        names = [argument.name for argument in tool.fields.arguments]
        spoilt = [Call(call.tool, {**call.arguments, name: value}) for name in [*names, *names, "stray"]]
        spoilt += [Call(value, {}), Call(call.tool, value)]
        return spoilt[generator.integers(len(spoilt))]

    while awake := market.awake():
        yield {agent: draw(agent) for agent in awake}


def pettingzoo_api(spec: MarketSpec) -> None:
    from pettingzoo.test import api_test, parallel_api_test

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # advice, such as to prefer Box and Discrete spaces
        for text in (False, True):
            api_test(spec.env(text=text, **spec.quick), num_cycles=15)
        parallel_api_test(spec.parallel_env(**spec.quick), num_cycles=15)


def pettingzoo_seeds(spec: MarketSpec) -> None:
    from pettingzoo.test import parallel_seed_test, seed_test

    seed_test(partial(spec.env, **spec.quick), num_cycles=10)
    parallel_seed_test(partial(spec.parallel_env, **spec.quick), num_cycles=10)


def pettingzoo_state_and_render(spec: MarketSpec) -> None:
    from pettingzoo.test import render_test
    from pettingzoo.test.state_test import state_test

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        state_test(spec.env(**spec.quick), spec.parallel_env(**spec.quick), num_cycles=5)
    render_test(partial(spec.env, **spec.quick))


def _policy_actions(spec: MarketSpec) -> list[ActionKind]:
    market = spec.build(**spec.quick)
    return [kind for kind in get_args(ActionKind) if market.policy_names(kind)[1]]


def gymnasium_api(spec: MarketSpec) -> None:
    for actions in _policy_actions(spec):
        assert spec.id in gymnasium.registry, "plans need an executor, and discrete actions a decoder"
        check_env(gymnasium.make(spec.id, actions=actions, **spec.quick).unwrapped, skip_render_check=True)


def pettingzoo_api_for_policies(spec: MarketSpec) -> None:
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
    from pettingzoo.test.state_test import state_test

    for actions in _policy_actions(spec):
        aec, parallel = (
            partial(make, actions=actions, **spec.quick) for make in (spec.env, spec.parallel_env)
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            api_test(aec(), num_cycles=15)
            parallel_api_test(parallel(), num_cycles=15)
            seed_test(aec, num_cycles=10)
            parallel_seed_test(parallel, num_cycles=10)
            state_test(aec(), parallel(), num_cycles=5)


def masked_actions_succeed_alike(spec: MarketSpec) -> None:
    """Nine in ten masked random actions succeed, and they give one episode in the AEC and vector envs."""
    if "discrete" not in _policy_actions(spec):
        return
    aec = spec.env(actions="discrete", **spec.quick)
    agents = aec.possible_agents
    vector = gymnasium.make_vec(spec.id, len(agents), actions="discrete", seat=agents, **spec.quick)
    generator, refused = stream(0, "masked actions"), []
    for seed in range(3):
        aec.reset(seed=seed)
        observations, info = vector.reset(seed=seed)
        while (acting := np.flatnonzero(info["awake"])).size:
            actions = [generator.choice(np.flatnonzero(mask)) for mask in info["action_mask"]]
            for place in acting:
                seen = aec.last()[0]
                assert aec.agent_selection == agents[place] and aec.observation_space(agents[place]).contains(
                    seen
                )
                np.testing.assert_array_equal(seen["observation"], observations[place])
                np.testing.assert_array_equal(seen["action_mask"], info["action_mask"][place])
                aec.step(actions[place])
            observations, _, _, _, info = vector.step(np.array(actions))
            refused += [info["refused"][place] for place in acting if actions[place]]
        assert aec.scores() == cast(Any, vector.unwrapped).scores(0)
    assert np.mean(refused) <= 0.1, f"{np.mean(refused):.0%} of masked random calls were refused"


def action_space_flattens(spec: MarketSpec) -> None:
    space = spec.build(**spec.quick).actions.space()
    flat = spaces.flatten(space, space.sample())
    assert spaces.flatten_space(space).shape == np.shape(cast(Any, flat)) and space.contains(
        spaces.unflatten(space, flat)
    )


def hostile_calls_are_results(spec: MarketSpec) -> None:
    """No call raises, and results, scores, text and observations stay well formed to the end."""
    market = spec.build(**spec.quick)
    market.reset(1)
    for calls in random_rounds(market, seed=1, hostile=0.4):
        for result in market.play(calls).values():
            assert result["ok"] is True or (result["ok"] is False and result["error"])
            json.dumps(result, allow_nan=False, ensure_ascii=False).encode()
        agent = next(iter(calls))
        market.describe(agent).encode()
        assert market.observation_space.contains({"observation": market.observe(agent)})
    json.dumps([market.scores(), market.daily()], allow_nan=False)
    assert all(spec.headline in score for score in market.scores().values())


def both_interfaces_agree(spec: MarketSpec) -> None:
    """AEC and Parallel give the same episode, and rewards add up to the market's totals."""
    parallel, aec = spec.parallel_env(**spec.quick), spec.env(**spec.quick)
    parallel.reset(seed=2)
    aec.reset(seed=2)
    totals = np.zeros((2, len(parallel.possible_agents)))
    for calls in random_rounds(parallel.market, seed=2):
        for agent, reward in parallel.step(calls)[1].items():
            totals[0, aec.possible_agents.index(agent)] += reward
        while calls or (aec.agents and aec.terminations[aec.agent_selection]):
            totals[1, aec.possible_agents.index(aec.agent_selection)] += aec.last(observe=False)[1]
            aec.step(calls.pop(aec.agent_selection, None))
    assert not aec.agents and not parallel.agents
    assert aec.market.digest() == parallel.market.digest()
    np.testing.assert_allclose(totals, [parallel.market.total_rewards()] * 2, atol=1e-4)


def copies_carry_on(spec: MarketSpec) -> None:
    """A deep copy and a pickle continue the episode, and a reused env forgets its last one."""
    env, reused = spec.parallel_env(**spec.quick), spec.parallel_env(**spec.quick)
    reused.reset(seed=4)
    for _, calls in zip(range(30), random_rounds(reused.market, seed=4), strict=False):
        reused.step(calls)
    env.reset(seed=3)
    reused.reset(seed=3)
    twins = [reused]
    for number, calls in zip(range(MOST_ROUNDS), random_rounds(env.market, seed=3), strict=False):
        if number in (1, 20):
            twins += [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        expected = env.step(calls)
        for twin in twins:
            outcome = twin.step(calls)
            assert data_equivalence(outcome[:3], expected[:3], exact=True)
            assert _results(outcome[4]) == _results(expected[4])
    assert {twin.market.digest() for twin in twins} == {env.market.digest()}


def config_travels_as_json(spec: MarketSpec) -> None:
    config = spec.config.checked(spec.quick)
    assert spec.config.checked(json.loads(config.model_dump_json())) == config


def _results(infos: Mapping[str, Mapping[str, Any]]) -> list[Any]:
    return [info.get("result") for info in infos.values()]


CHECKS: tuple[Callable[[MarketSpec], None], ...] = (
    pettingzoo_api,
    pettingzoo_seeds,
    pettingzoo_state_and_render,
    pettingzoo_api_for_policies,
    gymnasium_api,
    masked_actions_succeed_alike,
    action_space_flattens,
    hostile_calls_are_results,
    both_interfaces_agree,
    copies_carry_on,
    config_travels_as_json,
)
