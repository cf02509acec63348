"""Plain Python worlds in worker processes play just as they do in one."""

import copy
import subprocess
import sys

import numpy as np
import psutil
import pytest

from market_wrappers import MarketVectorEnv, parallel_batch
from market_wrappers.played_batch import MOST_AHEAD
from market_wrappers.remote import Remote
from swap_env.market import SwapMarket

SWAP = {"people": 5, "others": ["heuristic", "eager"], "vary": {"laps": [3, 6]}}
BAZAAR = {"traders": 6, "days": 1, "actions": "discrete"}


@pytest.fixture(autouse=True)
def workers_start_at_once(monkeypatch):
    monkeypatch.setattr(parallel_batch, "SECONDS_BEFORE_WORKERS", 0)


def workers():
    return {
        child for child in psutil.Process().children() if "market_wrappers.remote" in str(child.cmdline())
    }


def in_full(value):
    """`assert_equal` can't compare the arrays of arrays in `final_obs`."""
    with np.printoptions(floatmode="unique", threshold=10**6):
        return repr(value)


def played(envs, steps):
    seen = []
    for step in range(steps):
        if envs.worlds.actions == "plan":
            actions = np.random.default_rng(step).uniform(-1, 1, envs.action_space.shape)
        else:
            actions = [np.flatnonzero(mask)[-1] for mask in envs.action_masks()]
        seen.append((envs.step(actions), envs.state()))
    return seen, [envs.scores(world) for world in range(envs.num_envs)]


@pytest.mark.parametrize(("market", "keywords", "steps"), [("swap", SWAP, 12), ("bazaar", BAZAAR, 80)])
def test_workers_play_the_same_episodes_and_end_with_the_env(market, keywords, steps):
    before = workers()
    alone, shared = (MarketVectorEnv(market, 3, threads=threads, **keywords) for threads in (1, 2))
    np.testing.assert_equal(shared.reset(seed=4), alone.reset(seed=4))
    assert len(workers() - before) == 1
    expected = played(alone, steps)
    assert any(step[2].any() for step, _ in expected[0]), "no episode ended"
    np.testing.assert_equal(played(shared, steps), expected)
    shared.close()
    assert workers() <= before


@pytest.mark.parametrize("keywords", [SWAP, {"people": 4, "idle_laps": 1}])
def test_episodes_that_were_started_ahead_are_the_same_and_give_way_to_other_seeds(keywords):
    alone, eager, shared = everyone = [
        MarketVectorEnv(
            "swap", 5, autoreset_mode="SameStep", max_episode_steps=5, threads=threads, **keywords
        )
        for threads in (1, 1, 2)
    ]
    for seed, mask in ((0, [1, 1, 1, 1, 1]), (50, [0, 0, 1, 1, 1]), (90, [1, 1, 1, 0, 0])):
        first, *others = (envs.reset(seed=seed, options={"reset_mask": mask}) for envs in everyone)
        np.testing.assert_equal(others, [first, first])
        expected = in_full(played(alone, 11))
        assert in_full(played(eager, 11)) == in_full(played(shared, 11)) == expected
        assert len(list(iter(eager.worlds.batch.start_ahead, False))) == 5
    shared.close()


def test_only_a_few_worlds_that_go_from_seed_to_seed_are_started_ahead():
    envs = MarketVectorEnv("swap", MOST_AHEAD + 2, threads=1, people=2)
    for seed, expected in ((0, 0), (7, 0), (None, MOST_AHEAD)):
        envs.reset(seed=seed)
        assert len(list(iter(envs.worlds.batch.start_ahead, False))) == expected


def test_an_episode_that_fails_to_start_ahead_fails_at_its_own_reset(monkeypatch):
    envs = MarketVectorEnv("swap", 1, people=2)
    envs.reset(seed=0)
    envs.reset()
    monkeypatch.setattr(SwapMarket, "start", lambda market: 1 / 0)
    assert envs.worlds.batch.start_ahead()
    envs.step(np.zeros((1, 5)))
    with pytest.raises(ZeroDivisionError):
        envs.reset()


def test_each_side_keeps_to_its_pastime_only_until_it_is_needed():
    remote, mine = Remote([], lambda held: not held.append(0)), []
    remote.receive(lambda: not mine.append(0))  # the worker has to start first
    lengths = [0]
    while lengths[-1] == 0:
        remote.send(len)
        lengths.append(remote.receive())
    assert mine and lengths == sorted(lengths)


def test_a_copy_of_an_env_with_workers_plays_on_alike():
    envs = MarketVectorEnv("swap", 2, threads=2, **SWAP)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    np.testing.assert_equal(played(twin, 3), played(envs, 3))


def test_a_users_own_function_is_called_in_this_process():
    calls, before = [], workers()
    envs = MarketVectorEnv("swap", 2, others=lambda _: calls.append(1) or np.zeros(5), threads=2, people=3)
    envs.reset(seed=0)
    envs.step(np.zeros((2, 5)))
    assert len(calls) >= 4
    assert workers() <= before


def test_an_error_in_a_worker_is_raised_here_and_the_worker_goes_on():
    remote = Remote([7])
    remote.send(list.index, 8)
    with pytest.raises(ValueError, match="8 is not in list"):
        remote.receive()
    remote.send(len)
    assert remote.receive() == 1


def test_a_worker_ends_when_its_parent_is_killed():
    script = (
        "from market_wrappers.remote import Remote; r = Remote(0); r.receive(); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1) as parent:
        parent.stdout.readline()
        (worker,) = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs([worker], timeout=20)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
