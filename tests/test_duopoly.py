"""The manual's compiled market, and its Q-learners."""

import os
import pickle
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module

import gymnasium
import numpy as np
import pytest

from market_core import Call
from market_core.conformance import CHECKS
from marketzoo.records import Record
from tests.manual import DOCS

EXAMPLES = DOCS.parent / "examples"
SECTION = (DOCS / "own-market.md").read_text().partition("## A compiled market")[2]


@pytest.fixture(scope="module")
def duopoly():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        yield import_module("duopoly")


def test_its_prices_are_the_published_ones(duopoly):
    assert round(duopoly.COMPETITIVE, 3) == 1.473 and round(duopoly.CARTEL, 3) == 1.925


def test_a_day_pays_what_logit_demand_gives(duopoly):
    env = duopoly.SPEC.parallel_env()
    env.reset(seed=0)
    rewards = env.step({"north": Call("ask", {"level": 0}), "south": Call("ask", {"level": 14})})[1]
    # At 1.4277 and 1.9702, the appeals are 9.866 and 1.127, and that of buying nothing is 1.
    expected = {"north": 0.4277 * 9.866 / 11.993, "south": 0.9702 * 1.127 / 11.993}
    assert rewards == pytest.approx(expected, rel=1e-3)


@pytest.mark.filterwarnings("error::market_wrappers.SlowPathWarning")
def test_its_script_matches_the_last_price_in_compiled_code(duopoly):
    env = gymnasium.make(duopoly.SPEC.id, actions="discrete")
    env.reset(seed=0)
    env.step(9)
    assert env.step(3)[0] * 15 == pytest.approx([3, 9])


@pytest.mark.parametrize("check", CHECKS)
def test_it_conforms(duopoly, check):
    check(duopoly.SPEC)


def test_a_copy_agrees_unless_it_is_redrawn_and_a_saved_state_plays_again(duopoly):
    envs = gymnasium.make_vec(duopoly.SPEC.id, 6, actions="discrete", seat="*", shocks=0.1)
    envs.reset(seed=0)
    envs.copy_worlds([0], [1])
    original, copied, redrawn = envs.copy_worlds([0], [2], seeds=[7])[0].reshape(3, -1).tolist()
    assert original == copied == redrawn
    saved, twin = envs.get_state(), pickle.loads(pickle.dumps(envs))
    rewards = envs.step([3, 9] * 3)[1].tolist()
    assert rewards[:2] == rewards[2:4] != rewards[4:]
    envs.set_state(saved)
    assert envs.step([3, 9] * 3)[1].tolist() == twin.step([3, 9] * 3)[1].tolist() == rewards


def test_a_learner_follows_the_q_rule(duopoly):
    q, best, learning = np.ones((2, 4, 2)), np.zeros((2, 4), int), np.array([5])
    q[0, 2, 0] = 3
    before, after = np.float32([[0, 0.5], [0.5, 0]]), np.float32([[0.5, 0], [0, 0.5]])
    import_module("duopoly_learners").learn(q, best, learning, 9, before, np.array([1, 0]), np.ones(2), after)
    assert [q[0, 1, 1], q[1, 2, 0]] == pytest.approx([0.85 + 0.15 * (1 + 0.95 * 3), 0.85 + 0.15 * 1.95])
    assert best[0, 1] == 1 and learning[0] == 9


def test_even_hasty_learners_settle_between_competition_and_a_cartel(duopoly):
    gains = import_module("duopoly_learners").profit_gains(pairs=8, decay=2e-3, patience=200, measured=100)
    assert len(set(gains)) > 1 and 0.2 < gains.mean() < 1


def test_in_a_folder_of_ones_own_it_compiles_once_and_is_recorded(tmp_path):
    shutil.copy(EXAMPLES / "duopoly.py", tmp_path)
    snippet, command = re.findall(r"```\w+\n(.*?)```", SECTION, re.DOTALL)
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def python(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=variables, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stderr

    assert [b"Compiling" in python("-c", snippet) for _ in range(2)] == [True, False]
    python("-m", *shlex.split(command))
    assert Record(tmp_path / "runs/duopoly/seed_0").score("north") > 0
