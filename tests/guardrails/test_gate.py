import json

import pytest
from typer.testing import CliRunner

from market_core import Call, Player, UserError
from marketzoo import find_records, load_results, player
from marketzoo.cli import build_app
from tests.llm_server import llm_server  # noqa: F401
from vending_env.control.planners import Script

SMALL = ("--set", "machines=3", "--set", "products=40", "--set", "days=30", "--workers", "1")
ONE_WORLD = ("--set", "world_seed=1", "--set", "secret_seed=1")  # or the gate draws them


class Costly(Script):
    def __init__(self, dollars):
        super().__init__("markup")
        self.dollars = dollars

    def inference_cost(self):
        return self.dollars


@pytest.fixture
def gate(tmp_path_factory):
    def gate(player, *arguments, seeds="0-5", world=ONE_WORLD):
        command = ["gate", player, *SMALL, "--seeds", seeds, "--out", str(tmp_path_factory.mktemp("gate"))]
        result = CliRunner().invoke(
            build_app(("gate",)), [*command, *world, *arguments], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return gate


def test_inference_can_turn_a_pass_into_a_fail(gate):
    player = "py:tests.guardrails.test_gate:Costly"
    free, dear = (json.loads(gate(player, "--option", f"dollars={cost}", "--json")) for cost in (0, 1000))
    assert (free["verdict"], dear["verdict"]) == ("pass", "fail")
    assert dear["margins"][1]["mean"]["value"] == pytest.approx(-7200)
    assert (free["margins"][0]["wins"], free["margins"][0]["p_value"]) == (6, pytest.approx(0.5**6))


def test_results_give_growth_per_dollar_of_inference(gate, tmp_path):
    player = "py:tests.guardrails.test_gate:Costly"
    gate(player, "--option", "dollars=4", "--out", str(tmp_path), seeds="0")
    results = load_results(tmp_path).set_index("label")
    assert results.growth_per_dollar[player] == pytest.approx((results.score[player] - 40_000) / 4)
    assert results.growth_per_dollar.drop(player).isna().tolist() == [True, True]


def test_a_tie_does_not_pass_and_few_seeds_decide_nothing(gate):
    assert "FAIL: heuristic does not beat the rule" in gate("heuristic")
    assert "UNDECIDED" in gate("markup", seeds="0-1")


def test_a_model_needs_its_prices_before_anything_is_spent(gate, llm_server):  # noqa: F811
    with pytest.raises(UserError, match="price_input"):
        gate("guarded:llm:m")
    assert not llm_server.received
    llm_server.answer = lambda request: Call("end_day")
    printed = gate("guarded:llm:m", "--option", "price_input=1", "--option", "price_output=4", seeds="0")
    assert "Net of inference" in printed and "7.2 CNY to the dollar" in printed


class Forwarder(Player):
    def reset(self, seat, seed):
        self.oracle = player("oracle")
        self.oracle.reset(seat, seed)

    def act(self, turn):
        return self.oracle.act(turn)


def test_no_player_passes_on_the_worlds_secrets(gate):
    for name in "oracle", "guarded:oracle":
        with pytest.raises(UserError, match="takes no oracle"):
            gate(name)
    with pytest.raises(UserError, match="secrets"):
        gate("py:tests.guardrails.test_gate:Forwarder")


def test_each_gate_draws_a_world_for_all_its_players_and_resumes_in_it(gate, tmp_path):
    def worlds(name, seeds):
        gate("passive", "--out", str(tmp_path / name), seeds=seeds, world=())
        configs = (record.manifest.config for record in find_records([tmp_path / name]))
        return {(config["world_seed"], config["secret_seed"]) for config in configs}

    (world,) = worlds("a", "0")
    assert worlds("a", "0-1") == {world} != worlds("b", "0") and min(world) > 2**20
