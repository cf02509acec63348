"""What was stored with the release, or written against it, still works. See make_fixtures.py."""

import json
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest
from typer.testing import CliRunner

from market_core import find_market
from marketzoo import find_records, replay_episode
from marketzoo.cli import build_app
from marketzoo.report import write_report
from tests.llm_server import llm_server  # noqa: F401
from tests.release.make_fixtures import (
    PRICES,
    SETTINGS,
    TINY_PPO,
    flags,
    options,
    parameters_of,
    rewards_of_fixed_plans,
    spaces_of,
)

FIXTURES = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
markets = pytest.mark.parametrize("market", SETTINGS)


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "release"))


def marketzoo(*arguments):
    arguments = [*map(str, arguments), "--json"]
    result = CliRunner().invoke(build_app(arguments[:1]), arguments, catch_exceptions=False)
    return json.loads(result.stdout)


def assert_holds(now, then):
    """A later release may add entries."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, rel=1e-6, abs=1e-7) if isinstance(then, float) else then)


@markets
def test_a_finished_record_opens_replays_and_is_played_again_alike(market):
    scores = EXPECTED["markets"][market]["finished"]
    assert replay_episode(f"{market}/finished/seed_0").outcome.scores == scores
    for out in (f"{market}/finished", "again"):
        assert_holds(marketzoo("run", market, *options(market), "--out", out)[0]["scores"], scores)


@markets
def test_a_models_stopped_run_resumes_and_pays_for_no_reply_twice(market, llm_server):  # noqa: F811
    (before,) = find_records([f"{market}/stopped"])
    notes, calls = before.notes, before.history.calls
    marketzoo(
        "run", market, "--seat", "llm:test-model", *options(market), *PRICES, "--out", f"{market}/stopped"
    )
    after = replay_episode(before.folder)
    assert after.finished and not after.changes
    assert after.notes[: len(notes)] == notes and after.history.calls[: len(calls)] == calls
    assert len(llm_server.requests) == len(after.notes) - len(notes)


@markets
def test_a_policy_scores_the_same_and_trains_on(market):
    seat, policy = find_market(market).seat, f"{market}/policy.zip"
    (played,) = marketzoo("run", market, "--seat", f"rl:{policy}", *options(market))
    assert_holds(played["scores"][seat], EXPECTED["markets"][market]["policy"])
    same = ["--seat", seat, *options(market), *TINY_PPO, "--ppo", "learning_rate=0.05", "--out", policy]
    assert marketzoo("train", market, *same, "--steps", 80)["steps"] == 80


@markets
def test_the_v0_envs_keep_their_spaces_defaults_and_rewards(market):
    then = EXPECTED["markets"][market]
    assert spaces_of(market) == then["spaces"]
    assert_holds(find_market(market).config().model_dump(mode="json"), then["defaults"])
    settings = {"traders": 12, "days": 5} if market == "bazaar" else {}
    assert_holds(rewards_of_fixed_plans(market, settings), then["fixed_plans"])


@pytest.mark.parametrize("command", EXPECTED["files"])
def test_a_world_an_interview_and_an_experiment_give_the_same_scores(command):
    assert_holds(marketzoo(*command.split()), EXPECTED["files"][command])


def test_a_judges_verdicts_are_read_and_not_paid_for_again(llm_server):  # noqa: F811
    (now,), (then,) = (
        marketzoo("judge", "bazaar/judged", "--model", "test-model", *PRICES),
        EXPECTED["judgement"],
    )
    assert_holds(now["failures"], then["failures"])
    assert not llm_server.requests


def test_the_records_go_into_a_report():
    assert write_report(find_records(["."]), Path("report.html")) == []


def test_every_name_keeps_its_arguments_in_their_places():
    for name, then in EXPECTED["names"].items():
        now = parameters_of(resolve_name(name))
        if name.split(":")[1].rpartition(".")[2] in ("env", "parallel_env"):
            continue  # their keywords are passed on, and the spaces' test builds them
        in_order = [each for each in then if each[1] != "KEYWORD_ONLY"]
        assert now[: len(in_order)] == in_order, name
        assert {each for each, _ in now} >= {each for each, _ in then}, name


def test_every_command_keeps_its_flags():
    now = flags()
    for command, then in EXPECTED["flags"].items():
        assert set(now[command]) >= set(then), command
