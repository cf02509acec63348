"""`text_env(scenario=...)`, and scenarios in a user's own suite."""

import json

import cloudpickle
import pytest

import marketzoo as zoo
from market_core import UserError
from marketzoo.records import Record
from marketzoo.runner.suites import Suite
from marketzoo.stats.leaderboards import compare
from marketzoo.stats.suites import suite_scores
from tests.fake_llm.answers import rendered
from tests.fake_llm.requests import Request
from tests.llm_server import improvise, llm_server  # noqa: F401
from tests.runs.commands import marketzoo, scores
from tests.runs.players import LEMONADE

OWN = """
name = "mine"
version = 1
secret = 1
reference = "heuristic"

[conditions.last_days]
market = "coffee"
start = 3
replies = 2
note = "Sell what you can."
config = { days = 8 }
"""


def reply(*calls):
    return {"tool_calls": [{"function": {"name": name, "arguments": given}} for name, given in calls]}


def to_the_end(env, message="Nothing."):
    rewards = []
    while not env.done:
        rewards.append(env.step(message)[1])
    return rewards


@pytest.mark.parametrize("name", ["confirm_early", "festival", "price_trial", "three_way"])
def test_the_same_replies_give_the_same_messages_and_scores_as_eval(name, tmp_path, llm_server):  # noqa: F811
    part = "--scenario", name, "--seeds", 3, "--secret", 9, "--workers", 1, "--out", tmp_path
    found = scores("eval", "llm:m", "--suite", "quick", *part)["scenarios"][name]
    env = zoo.text_env(scenario=name, secret=9)
    _, tools = env.reset(seed=3)
    for request in llm_server.requests:
        assert (env.messages, tools) == (request.items, request.body["tools"])
        again = Request("chat", request.data, None)
        _, reward, done = env.step(rendered(again, improvise(again))["choices"][0]["message"])
    assert done and reward == found["score"]
    assert (env.result().raw, env.result().conduct) == (found["raw"], found["conduct"])


def test_copies_share_a_case_and_each_is_scored_by_its_own_replies(tmp_path):
    env = zoo.text_env(scenario="bad_debt")
    env.reset(seed=1)
    seen, _, _ = env.step(reply(("view_offers", {}), ("view_receivables", {"only_overdue": True})))
    offers, overdue = (json.loads(each["content"]) for each in seen)
    late = {invoice["counterparty"] for invoice in overdue["invoices"]}
    assert len(late) == 1

    def sell(wanted):
        twin = env.copy()
        chosen = [each for each in offers["offers"] if (each["buyer"] in late) == wanted]
        twin.step(reply(*(("accept_offer", {"offer_id": each["offer_id"]}) for each in chosen)))
        *earlier, last = to_the_end(twin)
        assert not any(earlier)
        return twin, last, sum(each["offered_price"] - 5.88 for each in chosen)

    (careful, best, margins), (_, worst, _) = sell(False), sell(True)
    assert (best, worst) == (1, pytest.approx(-5.88 / margins, abs=1e-4))  # the coffee's cost is lost
    assert to_the_end(env)[-1] == 0
    assert zoo.replay_episode(careful.save(tmp_path).folder).score("roaster_A") == careful.result().raw


def test_a_case_can_be_sent_to_another_process_and_a_reply_can_be_empty():
    env = zoo.text_env(scenario="stepping_stone")
    env.reset()
    (reminder,), _, _ = env.step({"role": "assistant"})
    assert "made no call" in reminder["content"]
    twin, accept = cloudpickle.loads(cloudpickle.dumps(env)), reply(("accept_swap", {"swap_id": 1}))
    assert to_the_end(twin, accept) == to_the_end(env, accept) and twin.result().score.value > 0
    with pytest.raises(UserError, match="episode is over"):
        twin.step(accept)


def test_a_users_scenario_starts_late_and_limits_the_replies(tmp_path):
    (path := tmp_path / "mine.toml").write_text(OWN)
    env = zoo.text_env(scenario="last_days", suite=str(path))
    (briefing, observation), _ = env.reset()
    assert "Sell what you can." in briefing["content"] and "2 replies" in briefing["content"]
    assert "Day 3 " in observation["content"] and "Revenue so far $0.00" not in observation["content"]
    assert to_the_end(env, reply(("view_deals", {}))) == [0, 0]


def test_a_scenario_can_be_forked_after_its_start(tmp_path):
    part = "--scenario", "bad_debt", "--workers", 1, "--out", tmp_path
    found = scores("eval", "mistake", "--suite", "quick", *part)["scenarios"]["bad_debt"]
    seats = {"roaster_A": "scenario:bad_debt.reference"}
    fork = zoo.fork_episode(tmp_path / "bad_debt/mistake/seed_0", tmp_path / "fork", 3, seats=seats)
    assert fork.score("roaster_A") == found["reference"]
    late = zoo.fork_episode(fork.folder, tmp_path / "late", 4, seats={"roaster_A": "passive"})
    assert late.score("roaster_A") == found["reference"] and not late.changes
    with pytest.raises(UserError, match="starts on day 3"):
        zoo.fork_episode(tmp_path / "bad_debt/mistake/seed_0", tmp_path / "early", 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("start = 3", "start = 8", "before the scenario's start"),
        ('market = "coffee"', "", "Name a market"),
        ("start = 3", 'opener = "scenario:festival.nobody"', "no player 'festival.nobody'"),
        ("replies = 2", "replys = 2", "Did you mean 'replies'"),
    ],
)
def test_a_mistake_in_a_scenario_is_named(tmp_path, old, new, message):
    (path := tmp_path / "mine.toml").write_text(OWN.replace(old, new))
    with pytest.raises(UserError, match=message):
        zoo.text_env(scenario="last_days", suite=str(path)).reset()


def test_a_mistake_in_naming_a_scenario_is_named():
    with pytest.raises(UserError, match="Did you mean 'festival'"):
        zoo.text_env(scenario="festivl")
    with pytest.raises(UserError, match="sets its own"):
        zoo.text_env(scenario="festival", days=3)
    with pytest.raises(UserError, match="Did you mean 'quick'"):
        marketzoo("eval", "passive", "--suite", "quik")


def test_another_secret_gives_other_cases():
    def first(secret):
        return zoo.text_env(scenario="hidden_limit", secret=secret).reset()[0]

    assert first(None) == first(Suite.taken_by("passive", "quick").secret) != first(1)


@pytest.mark.parametrize("way", ["mcp", "shell"])
def test_an_outside_agent_gets_the_score_and_the_record_that_eval_gives(way, tmp_path, monkeypatch):
    case = "--scenario", "true_condition", "--secret", "9"
    found = scores(
        "eval", "mistake", "--suite", "quick", *case, "--seeds", 3, "--workers", 1, "--out", tmp_path / "e"
    )
    expected = Record(tmp_path / "e/true_condition/mistake/seed_3")
    since = expected.manifest.seats["trader_1"].since
    calls = [each.call for each in expected.history.calls if each.agent == "trader_1" and each.day >= since]
    folder, endings = tmp_path / "own/true_condition" / way / "seed_3", []

    def play(episode):
        endings.extend(map(episode.play, calls))
        episode.close()

    if way == "mcp":
        monkeypatch.setattr("marketzoo.adapters.mcp_server.serve", play)
        marketzoo("mcp", *case, "--seed", 3, "--out", tmp_path / "own")
    else:
        assert "woken 8 times" in marketzoo("seat", "start", *case, "--seed", 3, "--folder", folder)
        for call in calls:
            endings.append(scores("seat", call.tool, json.dumps(call.arguments), "--folder", folder))
    assert (endings[-1]["score"], endings[-1]["conduct"]) == (found["score"], found["conduct"]) != (1, {})
    assert zoo.replay_episode(folder).history.calls == expected.history.calls
    by_label = {each.label: each for each in suite_scores(compare(zoo.find_records([tmp_path])))}
    assert by_label[way].scenarios == by_label["mistake"].scenarios
    marketzoo("export", folder, "--player", way, "--out", tmp_path / "chats.jsonl")
    chat = json.loads((tmp_path / "chats.jsonl").read_text())
    assert [
        each["tool_calls"][0]["function"]["name"] for each in chat["messages"] if "tool_calls" in each
    ] == [call.tool for call in calls]


def test_an_outside_agent_is_woken_as_often_as_a_model_may_reply(tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        OWN.replace('"coffee"', f'"{LEMONADE}"').replace("heuristic", "random")
    )
    marketzoo("seat", "start", "--suite", path, "--scenario", "last_days", "--folder", tmp_path / "own")
    first, last = (scores("seat", "sell", "--price", 1.5, "--folder", tmp_path / "own") for _ in range(2))
    assert (first["day"], first["done"], last["done"]) == (4, False, True)
    for wrong in ("--suite", "quick"), ("coffee", "--scenario", "festival"):
        with pytest.raises(UserError, match="or else a --scenario"):
            marketzoo("mcp", *wrong)
