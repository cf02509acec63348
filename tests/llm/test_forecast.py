import json
from itertools import groupby

import pytest
from typer.testing import CliRunner

from market_core import find_market
from market_core.registry import BUILT_IN
from marketzoo import run_episode
from marketzoo.cli import build_app
from marketzoo.forecast import forecast
from marketzoo.runner import line_up, record_episode
from marketzoo.runner.experiments import Experiment
from marketzoo.workers import Job
from tests.fake_llm import providers

MODEL = "llm:gpt-5.5"


def stand_in(market, settings, seed, folder):
    """A model that makes the calls which the script made on this seed."""
    spec = find_market(market)
    record = run_episode(market, folder, seed=seed, settings=settings)
    calls = [played.call for played in record.history.calls if played.agent == spec.seat]
    replies = [[call] for call in calls]
    if spec.market.one_reply_per_period:
        world, periods = spec.build(**settings), []
        world.reset(seed)
        for _, made in groupby(record.history.calls, lambda played: played.round):
            made = {played.agent: played.call for played in made}
            periods += [world.turn(spec.seat, frozenset()).period] if spec.seat in made else []
            world.play(made)
        together = groupby(zip(periods, calls, strict=True), lambda pair: pair[0])
        replies = [[call for _, call in group] for _, group in together]
    remaining = iter(replies)
    return lambda request: next(remaining) if request.tools else "A line of notes. " * 200


@pytest.mark.parametrize("market", BUILT_IN)
def test_the_forecast_is_within_a_factor_of_2_of_what_a_stand_in_uses(server, tmp_path, market):
    spec = find_market(market)
    options = {"api": "responses", "compact_after": 9000, "keep_steps": 2}
    job = Job(tmp_path / "model", line_up(market, {spec.seat: MODEL}, None, spec.quick, options))
    low, middle, high = forecast([job]).total.values()
    assert not server.received and not job.folder.exists()
    server.provider, server.answer = providers.OpenAI(), stand_in(market, spec.quick, 0, tmp_path / "script")
    record = record_episode(job.folder, job.manifest)
    used = record.outcome.usage[spec.seat] | {"cost": record.cost(spec.seat)}
    for kind in ("requests", "input", "output", "cost"):
        assert used[kind] / 2 <= getattr(middle, kind) <= used[kind] * 2, kind
        assert getattr(low, kind) <= getattr(high, kind), kind
    assert not forecast([job]).models, "a finished episode costs no more"


def test_seeds_add_up_and_a_fork_pays_only_for_its_own_days(tmp_path):
    def requests(seeds, **more):
        experiment = Experiment.checked({"market": "coffee", "players": [MODEL, "heuristic"], **more})
        return forecast(experiment.jobs(tmp_path, seeds, {"days": 12}, {})).total["middle"].requests

    assert requests(range(6)) == 2 * requests(range(3))
    assert 0.1 < requests([0], fork_day=9) / requests([0]) < 0.4


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_claude_is_forecast_uncached_where_it_would_be(server, tmp_path, api):
    manifest = line_up("coffee", {"roaster_A": "llm:claude-sonnet-4-6"}, None, {"days": 3}, {"api": api})
    middle = forecast([Job(tmp_path, manifest)]).total["middle"]
    assert middle.uncached_cost == pytest.approx((3 * middle.input + 15 * middle.output) / 1e6)
    assert (middle.cost < middle.uncached_cost / 3) == (api == "messages")


def test_check_shows_a_range_and_keeps_an_unknown_price_unknown(server):
    def check(*more):
        arguments = ["run", "coffee", "--set", "days=3", "--seat", MODEL, "--check", *more]
        return CliRunner().invoke(build_app(["run"]), arguments, catch_exceptions=False).stdout

    assert "may stop early" in check("--max-cost", "0.01")
    found = json.loads(check("--json", "--seat", "farmer_A=llm:my-own"))
    assert 0 < found["models"]["gpt-5.5"]["low"]["cost"] < found["models"]["gpt-5.5"]["high"]["cost"]
    assert found["total"]["middle"]["cost"] is None and found["models"]["my-own"]["middle"]["input"] > 0
    assert not server.received
