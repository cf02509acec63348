import json

import pytest
from typer.testing import CliRunner

from market_agents.llm import LLMPlayer
from market_agents.llm.schemas import compact_json
from market_core import find_market
from market_core.registry import BUILT_IN
from marketzoo import run_episode
from marketzoo.cli import build_app
from marketzoo.conversation import AS_A_MODEL, ScenarioEnv
from marketzoo.forecast import forecast
from marketzoo.runner import line_up
from marketzoo.runner.experiments import Experiment
from marketzoo.runner.suites import Suite
from marketzoo.workers import Job
from tests.llm.stand_in import MODEL, use


@pytest.mark.parametrize(
    ("market", "style"),
    [*((market, "middle") for market in BUILT_IN), ("bazaar", "plain"), ("vending", "plain")],
)
def test_the_range_holds_a_stand_ins_use_and_the_middle_is_near_it(server, tmp_path, market, style):
    spec = find_market(market)
    options = {"api": "responses", "compact_after": 9000, "keep_steps": 2}
    job = Job(tmp_path, line_up(market, {spec.seat: MODEL}, None, spec.quick, options))
    found = forecast([job]).total
    assert not server.received and not any(tmp_path.iterdir())
    for kind, used in use(server, [job], style != "plain").items():
        assert used / 2 <= getattr(found[style], kind) <= used * 2, kind
        assert getattr(found["low"], kind) <= used <= getattr(found["high"], kind), kind
    assert not forecast([job]).models, "a finished episode costs no more"


def test_a_scenarios_first_request_is_forecast_with_the_briefing_and_tools_that_are_sent(tmp_path):
    suite = Suite.taken_by(MODEL, "hard").only(["collectors"])
    suite.conditions["collectors"] = suite.conditions["collectors"].model_copy(update={"replies": 1})
    middle = forecast(suite.jobs(tmp_path, [0], {}, {})).total["middle"]
    messages, tools = ScenarioEnv(Suite.taken_by(AS_A_MODEL, "hard"), "collectors", {}).reset(0)
    characters = sum(len(each["content"]) for each in messages) + len(compact_json(tools))
    assert (middle.requests, middle.input) == (1, pytest.approx(characters / 3.5, abs=2))


def test_the_other_seats_scripts_are_rehearsed_as_they_are(tmp_path):
    def tokens(others):
        manifest = line_up("bazaar", {"trader_1": MODEL}, others, {"traders": 10, "days": 4})
        return forecast([Job(tmp_path, manifest)]).total["middle"].input

    assert tokens("passive") != tokens("heuristic") == tokens("human")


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


def test_the_high_end_is_uncached_while_a_seat_waits_for_other_models(tmp_path):
    def high(*seats):
        manifest = line_up("coffee", dict.fromkeys(seats, MODEL), None, {"days": 2})
        return forecast([Job(tmp_path, manifest)]).total["high"]

    alone, two = high("roaster_A"), high("roaster_A", "roaster_B")
    assert alone.cost < alone.uncached_cost / 2 and two.cost == two.uncached_cost


class Scaffold(LLMPlayer):
    def __init__(self):
        super().__init__("gpt-5.5")


def test_a_users_own_player_is_not_forecast_as_free(tmp_path):
    player = f"py:{__name__}:Scaffold"
    arguments = [
        "eval",
        player,
        "--suite",
        "quick",
        "--scenario",
        "three_way",
        "--out",
        str(tmp_path),
        "--check",
    ]
    assert f"The cost of {player} is unknown" in CliRunner().invoke(build_app(), arguments).stdout
    found = json.loads(CliRunner().invoke(build_app(), [*arguments, "--json"]).stdout)
    assert found["unknown_players"] == [player] and found["total"]["middle"]["cost"] is None


def test_check_shows_a_range_and_keeps_an_unknown_price_unknown(server):
    def check(*more):
        arguments = ["run", "coffee", "--set", "days=3", "--seat", MODEL, "--check", *more]
        return CliRunner().invoke(build_app(["run"]), arguments, catch_exceptions=False).stdout

    assert "may stop early" in check("--max-cost", "0.01")
    found = json.loads(check("--json", "--seat", "farmer_A=llm:my-own"))
    assert 0 < found["models"]["gpt-5.5"]["low"]["cost"] < found["models"]["gpt-5.5"]["high"]["cost"]
    assert found["total"]["middle"]["cost"] is None and found["models"]["my-own"]["middle"]["input"] > 0
    assert found["unknown_prices"] == ["my-own"]
    told = check("--max-cost", "0.01", "--seat", "farmer_A=llm:my-own")
    assert "unknown for my-own." in told and "The other models cost $" in told and "may stop early" in told
    assert not server.received


def _checked(*arguments):
    result = CliRunner().invoke(build_app(arguments[:1]), [*map(str, arguments), "--check", "--json"])
    return json.loads(result.stdout)


def _is_near(estimate, server):
    """A factor of 2, in requests and in input."""
    used = {"requests": server.received, "input": sum(request.tokens for request in server.requests)}
    return all(count / 2 <= estimate[kind] <= count * 2 for kind, count in used.items())


def test_a_study_is_forecast_before_its_base_is_played(server, tmp_path):
    study = [
        "study",
        "--player",
        f"ordinary={MODEL}",
        "--seeds",
        "0",
        "--set",
        "traders=10",
        "--out",
        tmp_path,
    ]
    study += ["--base-days", "2", "--fork-days", "1", "--option", "api=responses"]
    plain = _checked(*study)["total"]["plain"]
    assert not server.received and not any(tmp_path.iterdir())
    CliRunner().invoke(build_app(["study"]), list(map(str, study)), catch_exceptions=False)
    assert _is_near(plain, server) and not _checked(*study)["models"]


def test_a_judge_is_forecast_for_what_it_has_yet_to_ask(server, tmp_path):
    run_episode("bazaar", tmp_path, settings={"traders": 10, "days": 3})
    judge = ["judge", tmp_path, "--model", "gpt-5.5", "--option", "api=responses"]
    middle = _checked(*judge)["total"]["middle"]
    assert middle["cost"] > 0 and not server.received and not (tmp_path / "judge").exists()
    server.answer = lambda request: {"findings": []}
    CliRunner().invoke(build_app(["judge"]), list(map(str, judge)), catch_exceptions=False)
    assert middle["requests"] == server.received and _is_near(middle, server)
    assert not _checked(*judge)["models"]
