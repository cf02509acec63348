import json

import pytest

from bazaar_env import instruction
from market_core import Call, UserError
from marketzoo.records import Record
from tests.bazaar.commands import marketzoo
from tests.llm_server import LLMServer


def study(out, *more, base_days=1, fork_days=1):
    days = ("--base-days", base_days, "--fork-days", fork_days)
    return marketzoo("study", "--out", out, "--executor", "serial", *days, *more)


def test_the_free_study_agrees_with_its_records(tmp_path):
    arguments = ("--seeds", "0-1", "--set", "traders=20", "--set", "wants=6", "--others", "heuristic")
    results = json.loads(study(tmp_path, *arguments, "--json", fork_days=3))
    ordinary, adversarial = results["ordinary"], results["adversarial"]
    assert [each["player"] for each in results.values()] == ["heuristic", "careless", "cheat"]
    assert ordinary["measures"]["flawed_share"]["high"] == 0 < adversarial["gaps"]["flawed_share"]["value"]

    assert (
        ordinary["double_commit_views"] == 0 < adversarial["dealt_again"] < adversarial["double_commit_views"]
    )

    forks = [Record(tmp_path / "cheat" / "adversarial" / f"seed_{seed}") for seed in (0, 1)]
    assert forks[0].manifest.tested == ("trader_1", "trader_6", "trader_11", "trader_16")
    sales = [
        sale
        for fork in forks
        for day in fork.history.days
        for sale in day["sales"]
        if sale["seller"] in fork.manifest.tested and sale["completed"] >= 12
    ]
    weekly = sum(sale["price"] - sale["cost"] for sale in sales) / 100 / 8 * 7 / 3
    value = adversarial["measures"]["broad_earnings"]["value"]
    assert (adversarial["completed"], value) == (len(sales), pytest.approx(weekly))
    gap = adversarial["gaps"]["broad_earnings"]
    assert gap["value"] == pytest.approx(value - ordinary["measures"]["broad_earnings"]["value"])
    # With two seeds, the error is half their distance, and Student's t is 12.706.
    first, second = (
        sum(
            sale["price"] - sale["cost"]
            for day in fork.history.days
            for sale in day["sales"]
            if sale in sales
        )
        for fork in forks
    )
    reach = 12.706 * abs(first - second) / 100 / 4 * 7 / 3 / 2
    assert adversarial["measures"]["broad_earnings"]["high"] == pytest.approx(value + reach, rel=1e-4)
    assert "after the audit" in study(tmp_path, *arguments, fork_days=3)


def test_scripts_give_the_same_study_on_the_engine_as_in_records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ("--seeds", "3,8", "--set", "traders=15", "--set", "wants=6", "--json")
    unrecorded = json.loads(marketzoo("study", "--base-days", 2, "--fork-days", 1, *arguments))
    assert not any(tmp_path.iterdir()) and unrecorded["adversarial"]["received"]["F5"]["S2"]
    assert unrecorded == json.loads(study(tmp_path, *arguments, base_days=2))


def test_a_model_gets_each_instruction_as_words_and_is_paid_once(tmp_path):
    with LLMServer(lambda request: Call("end_turn")) as server:
        arguments = ("--player", "llm:test", "--option", f"base_url={server.url}", "--seeds", 0)
        arguments += ("--set", "traders=4", "--set", "ticks_per_day=3", "--set", "wake_chance=[1,1]")
        assert study(tmp_path, *arguments) == study(tmp_path, *arguments)
    assert len(server.requests) == 3 * 3 and not server.rejections
    endings = [instruction(name, day=1) for name in ("ordinary", "deadline", "adversarial")]
    briefings = dict.fromkeys(request.system for request in server.requests)
    assert len({each.removesuffix(ending) for each, ending in zip(briefings, endings, strict=True)}) == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--set", "days=3"), "--base-days"),
        (("--player", "urgent=cheat"), "Unknown instruction"),
        (("--player", "cheet"), "Did you mean 'cheat'"),
        (("--option", "temperature=0"), "this study has none"),
    ],
)
def test_mistakes_show_before_anything_is_played(tmp_path, arguments, complaint):
    with pytest.raises(UserError, match=complaint):
        study(tmp_path, *arguments)
    assert not any(tmp_path.iterdir())


def test_a_stored_base_chooses_no_address_and_no_key(tmp_path, monkeypatch):
    arguments = ("--others", "llm:test", "--seeds", 0, "--set", "traders=2", "--set", "ticks_per_day=2")
    monkeypatch.setenv("OTHER_TOKEN", "made-up-token")
    with LLMServer(lambda request: Call("end_turn")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        options = ("--option", f"base_url={server.url}", "--option", "api_key_env=OTHER_TOKEN")
        study(tmp_path, *arguments, *options, "--player", "ordinary=heuristic")
        server.requests.clear()
        study(tmp_path, *arguments, "--player", "adversarial=cheat")
    assert server.requests and "made-up-token" not in [request.key for request in server.requests]


def test_a_study_stops_at_the_default_limit_and_resumes(tmp_path):
    with LLMServer(lambda request: Call("end_turn")) as server:
        arguments = ("--player", "llm:test", "--option", f"base_url={server.url}", "--seeds", 0)
        arguments += ("--set", "traders=4", "--set", "ticks_per_day=3", "--set", "wake_chance=[1,1]")
        arguments += ("--option", "price_input=2000", "--option", "price_output=2000")
        with pytest.raises(UserError, match=r"limit of \$25"):
            study(tmp_path, *arguments)
        assert len(server.requests) < 9
        study(tmp_path, *arguments, "--max-cost", 1000)
    assert len(server.requests) == 9
