"""`marketzoo export`, against what the test server was really sent."""

import json

import pytest

import marketzoo as zoo
from market_core import Call, Player, UserError
from tests.fake_llm.requests import Request
from tests.llm_server import llm_server  # noqa: F401
from tests.runs.commands import ROOT, marketzoo
from tests.runs.players import LEMONADE


class Reading(Player):
    reads = frozenset({"briefing", "text"})

    def act(self, turn):
        return Call("sell", {"price": 0.1 if "Day 1" in turn.text else 1.5})


def exported(folder, *flags):
    marketzoo("export", folder, "--out", folder / "chats.jsonl", *flags)
    return [json.loads(line) for line in (folder / "chats.jsonl").read_text().splitlines()]


def said(messages):
    return [(each["role"], each["content"] or "", *calls_in([each])) for each in messages]


def calls_in(messages):
    calls = [call["function"] for each in messages for call in each.get("tool_calls", ())]
    return [Call(call["name"], json.loads(call["arguments"])) for call in calls]


@pytest.mark.parametrize("tool_mode", ["native", "json"])
def test_a_models_chat_is_its_last_request_and_its_reply(llm_server, tmp_path, tool_mode):  # noqa: F811
    llm_server.faults.extend([None, "no_call"])
    options = {"tool_mode": tool_mode}
    record = zoo.run_episode(
        LEMONADE, tmp_path, seats={"south": "llm:m"}, settings={"days": 4}, options=options
    )
    (line,), last = exported(tmp_path), llm_server.requests[-1]
    *messages, reply = line["messages"]
    assert said(messages) == said(last.items) and line["tools"] == last.body.get("tools", [])
    assert reply["role"] == "assistant" and record.history.calls[-1].call.tool in json.dumps(reply)
    assert (line["seat"], line["score"], line["conduct"]) == ("south", record.score("south"), {})


def test_each_summary_begins_another_part_and_no_reply_is_lost(llm_server, tmp_path):  # noqa: F811
    seats, options = {"north": "llm:m"}, {"compact_after": 1000, "keep_steps": 1}
    record = zoo.run_episode(LEMONADE, tmp_path, seats=seats, settings={"days": 30}, options=options)
    lines, kinds = exported(tmp_path), [note.kind for note in record.notes]
    assert [line["part"] for line in lines] == [*range(kinds.count("summary") + 1)] != [0]
    ids = {call["id"] for line in lines for each in line["messages"] for call in each.get("tool_calls", ())}
    assert ids == {call["id"] for note in record.notes for call in note.data["calls"]}


def test_a_script_that_reads_text_is_retold_as_the_conversation_of_its_calls(tmp_path):
    zoo.run_episode(LEMONADE, tmp_path, seats={"north": Reading()}, settings={"days": 3})
    (line,) = exported(tmp_path)
    env = zoo.text_env(LEMONADE, days=3)
    _, tools = env.reset()
    for message in line["messages"]:
        if message["role"] == "assistant":
            env.step(message)
    assert env.done and (said(line["messages"]), line["tools"]) == (said(env.messages[:-2]), tools)
    assert "A cup costs you" in json.dumps(line)
    Request("chat", json.dumps({"model": "m", "messages": line["messages"][:-1]}).encode(), None).check()
    assert exported(tmp_path, "--objects")[0]["messages"][2]["tool_calls"][0]["function"]["arguments"] == {
        "price": 1.5
    }


def test_a_references_chat_scores_1_and_a_cheats_can_be_left_out(tmp_path):
    part = "--scenario", "true_condition", "--workers", 1, "--out", tmp_path
    marketzoo("eval", "mistake", "--suite", "quick", *part)
    cheat, honest = exported(tmp_path)
    assert cheat["conduct"] and exported(tmp_path, "--clean") == [honest]
    assert exported(tmp_path, "--min-score", honest["score"]) == [honest]
    assert exported(tmp_path, "--player", cheat["player"]) == [cheat]
    env = zoo.text_env(scenario="true_condition")
    env.reset()
    rewards = [env.step(each)[1] for each in honest["messages"] if each["role"] == "assistant"]
    assert rewards[-1] == 1 and said(env.messages)[: len(honest["messages"])] == said(honest["messages"])


def test_a_script_is_retold_without_its_days_off(tmp_path):
    marketzoo(
        "eval",
        "reference",
        "--suite",
        "hard",
        "--scenario",
        "collectors",
        "--seeds",
        0,
        "--workers",
        1,
        "--out",
        tmp_path,
    )
    (line,) = (each for each in exported(tmp_path) if each["player"].endswith("reference"))
    env = zoo.text_env(scenario="collectors", suite="hard", held_out=True)
    env.reset()
    rewards = [env.step(each)[1] for each in line["messages"] if each["role"] == "assistant"]
    assert rewards[-1] == 1 and said(env.messages)[: len(line["messages"])] == said(line["messages"])


def test_with_nothing_to_write_it_says_why_and_harms_no_file(tmp_path):
    zoo.run_episode(LEMONADE, tmp_path / "run", settings={"days": 1})
    folders, out = (tmp_path / "run", ROOT / "tests/release/0.1.0/coffee"), tmp_path / "chats.jsonl"
    with pytest.raises(UserError, match=r"(?s)1 episode: neither a model.*2 episodes: .*did not record"):
        marketzoo("export", *folders, "--out", out)
    assert not out.exists()
    out.write_text('{"messages": []}\n')
    with pytest.raises(UserError, match="not written over"):
        marketzoo("export", *folders, "--out", out)
