"""Scripted play as CoffeeBench's own simulator (commit 71442fb) scored it."""

import gzip
import json
from pathlib import Path

import pytest

import coffee_env
from market_core import Call
from tests.coffee.play import LOOK

TRACES = sorted((Path(__file__).parent / "traces").glob("*.json.gz"))


def assert_books(env, expected):
    for firm, scores in env.scores().items():
        assert list(scores["stock"].values()) == expected[firm]["stock"]
        for line in expected[firm].keys() - {"stock"}:
            assert scores[line] == pytest.approx(expected[firm][line], abs=0.05), (firm, line)


@pytest.mark.parametrize("path", TRACES, ids=lambda path: path.name)
def test_every_outcome_kilogram_and_cent_matches(path):
    trace = json.loads(gzip.decompress(path.read_bytes()))
    env = coffee_env.parallel_env(**trace["config"])
    env.reset(seed=0)
    for day in trace["days"]:
        assert_books(env, day["opening_books"])
        for slot in range(20):
            calls = {
                firm: (Call(tool, given), ok) for at, firm, tool, given, ok in day["calls"] if at == slot
            }
            infos = env.step({firm: calls[firm][0] if firm in calls else LOOK for firm in env.agents})[-1]
            for firm, (call, ok) in calls.items():
                assert infos[firm]["result"]["ok"] == ok, (day["day"], call)
    assert_books(env, trace["final_books"])
    assert not env.agents


def test_passive_firms_end_at_the_published_figures():
    env = coffee_env.env()
    env.reset(seed=0)
    for _ in env.agent_iter():
        env.step(None if env.last()[2] else Call("wait_for_next_day", {}))
    incomes = [round(scores["net_income"], 2) for scores in env.unwrapped.scores().values()]
    assert incomes == [-2292, -2292, -2764.68, -2764.68, -4300, -4300]
