import json
import pickle
import subprocess
import sys

import pytest

from market_agents.llm import LLMPlayer, ProviderDown
from market_core import Call
from tests.llm.shop import SLEEP, JournalCursor, buy, play, script, seated
from tests.llm_server import Answer

both_modes = pytest.mark.parametrize("tool_mode", ["native", "json"])


def said(request, role):
    return [message["content"] for message in request.messages if message["role"] == role]


def calls_of(played):
    return [(day, call) for day, call, _ in played]


def test_the_model_sees_the_briefing_the_tools_and_each_result(server, model):
    server.answer = script(buy(2), buy(3))
    play(model(instructions="Be bold."), days=1)
    last = server.requests[-1]
    assert last.system.startswith("Keep the shop.") and last.system.endswith("Be bold.")
    assert list(last.tools) == ["buy", "note", "wait_for_next_day"]
    assert said(last, "user") == ["Day 0, slot 0."]
    assert said(last, "tool") == ['{"ok":true,"stock":2}', '{"ok":true,"stock":5}']


@both_modes
def test_several_calls_are_played_in_order_from_one_request(server, model, tool_mode):
    server.answer = script([buy(1), buy(2), SLEEP])
    assert calls_of(play(model(tool_mode=tool_mode), days=1)) == [(0, buy(1)), (0, buy(2)), (0, SLEEP)]
    assert server.received == 1


@both_modes
def test_calls_left_when_the_day_ends_are_answered_as_not_played(server, model, tool_mode):
    server.answer = script([buy(1), buy(2), buy(3), buy(4)])
    played = play(model(tool_mode=tool_mode), slots=2)
    assert calls_of(played) == [(0, buy(1)), (0, buy(2)), (1, SLEEP)]
    assert server.requests[-1].text.count("Not played") == 2
    assert server.requests[-1].last.endswith("Day 1, slot 0.")


def test_a_woken_seat_sees_the_observation_and_drops_calls_after_its_sleep(server, model):
    server.answer = script([SLEEP, buy(9)])
    assert calls_of(play(model(), days=1, alarm=True)) == [(0, SLEEP), (0, SLEEP)]
    assert server.requests[-1].last.endswith("Day 0, slot 1.")
    assert "Not played" in said(server.requests[-1], "tool")[1]


def test_a_refused_sleep_ends_nothing(server, model):
    server.answer = script([Call(SLEEP.tool, {"hours": 8}), buy(9)])
    assert [ok for _, _, ok in play(model(), days=1)] == [False, True, True]
    assert "Not played" not in server.requests[-1].text


def test_one_reply_a_period_is_followed_by_idling_and_never_a_second_request(server, model):
    server.answer = script([buy(1), buy(2)], "Nothing today.", buy(3))
    played = play(model(), days=3, one_reply=True)
    assert calls_of(played) == [(0, buy(1)), (0, buy(2)), (0, SLEEP), (1, SLEEP), (2, buy(3)), (2, SLEEP)]
    assert server.received == 3


@both_modes
def test_a_reply_with_no_call_is_asked_again_a_bounded_number_of_times(server, model, tool_mode):
    server.answer = lambda request: "I would rather talk."
    assert calls_of(play(model(tool_mode=tool_mode, re_asks=3))) == [(0, SLEEP), (1, SLEEP)]
    assert server.received == 8
    assert "made no call" in server.requests[1].last


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (Call("by", {"units": 1}), "Did you mean 'buy'?"),
        (buy(500), "from 1 to 99"),
        (Call("buy", '{"units": 1'), "takes an object"),
        (Call("buy", '{"units": NaN}'), "from 1 to 99"),
        (Call("buy", "[" * 5000), "takes an object"),
        (Call("buy", '{"units": ' + "9" * 5000 + "}"), "takes an object"),
    ],
    ids=["name", "range", "cut", "nan", "deep", "huge"],
)
def test_a_mistake_uses_the_turn_and_goes_back_as_a_tool_result(server, model, mistake, complaint):
    server.answer, cursor = script(mistake), JournalCursor()
    assert [ok for _, _, ok in play(model(), cursor, days=1)] == [False, True]
    assert complaint in said(server.requests[-1], "tool")[0]
    assert cursor.of("reply")[0]["faults"] == []


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_malformed_arguments_stay_in_the_record_and_out_of_the_history(server, model):
    server.answer, cursor = script(Call("buy", '{"units": 1e999}')), JournalCursor()
    play(model(), cursor, days=1)
    assert cursor.of("reply")[0]["calls"][0]["arguments"] == '{"units": 1e999}'
    assert server.requests[-1].messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_json_mode_needs_no_tools_and_reads_through_thoughts_and_fences(server, model):
    answer = {"reasoning": "Cheap.", "calls": [{"tool": "note", "arguments": {"text": "}", "day": None}}]}
    server.refuses, cursor = ["tools"], JournalCursor()
    server.answer = script(f"<think>{{hm}}</think>Here:\n```json\n{json.dumps(answer)}\n```")
    played = play(model(tool_mode="json"), cursor, days=1)
    assert [(call.tool, ok) for _, call, ok in played] == [("note", True), (SLEEP.tool, True)]
    assert [message["role"] for message in server.requests[-1].messages] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert "Buy stock." in server.requests[-1].system


def test_an_entry_holds_the_reasoning_and_the_settings_sent(server, model, api):
    server.answer, cursor = script(Answer("Buying.", [buy(1)], reasoning="Stock is low.")), JournalCursor()
    options = {"reasoning_effort": "high", "temperature": 0, "max_completion_tokens": 50}
    play(model(**options, extra_body={"top_k": 5}), cursor, days=1)
    entry, body = cursor.of("reply")[0], server.requests[0].body
    assert entry["content"] == "Buying." and entry["reasoning"].startswith("Stock is low.")
    unrecorded = ("messages", "input", "tools", "system", "stream", "stream_options")
    sent = {name: value for name, value in body.items() if name not in unrecorded}
    entry["settings"].pop("dialect", None)
    assert entry["settings"] == {"api": api, **sent}
    spelt = {
        "chat": {"reasoning_effort": "high", "max_completion_tokens": 50, "tool_choice": "auto"},
        "responses": {"reasoning": {"effort": "high"}, "max_output_tokens": 50, "tool_choice": "auto"},
        "messages": {"output_config": {"effort": "high"}, "max_tokens": 50, "tool_choice": {"type": "auto"}},
    }
    assert sent.items() >= {**spelt[api], "temperature": 0, "top_k": 5}.items()
    assert "top_p" not in sent


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_cost_is_the_tokens_times_the_prices(server, model):
    server.answer = script()
    player = model(price_input=2, price_cached=0.5, price_output=10)
    play(player, days=3)
    read = sum(request.tokens for request in server.requests)
    cached = sum(request.tokens // 2 for request in server.requests)
    assert player.usage() == {"input": read, "cached": cached, "output": 3 * 11, "reasoning": 3 * 7}
    assert player.inference_cost() == pytest.approx((2 * (read - cached) + 0.5 * cached + 10 * 33) / 1e6)
    seated(player)
    assert player.inference_cost() == 0


def test_an_unknown_price_or_usage_is_an_unknown_cost(server, model):
    unpriced, priced, free = (
        model(),
        model(price_input=1, price_output=1),
        model(price_input=0, price_output=0),
    )
    play(unpriced)
    for player in (priced, free):
        server.faults.append("no_usage")
        play(player)
    assert [player.inference_cost() for player in (unpriced, priced, free)] == [None, None, 0]


def test_asking_again_after_an_outage_carries_on(server, model):
    player = model(retries=0)
    server.answer = script(buy(1), "lost in the outage", buy(2))
    server.faults.extend([None, "http_503"])
    shop = seated(player)
    shop.play({"keeper": player.act(shop.turn("keeper"))})
    with pytest.raises(ProviderDown):
        player.act(shop.turn("keeper"))
    assert player.act(shop.turn("keeper")) == buy(2)
    assert server.requests[1].body == server.requests[2].body


def test_a_player_in_mid_episode_can_be_pickled_and_holds_no_key(server, model):
    player = model()
    shop = seated(player, days=9)
    shop.play({"keeper": player.act(shop.turn("keeper"))})
    saved = pickle.dumps(player)
    assert pickle.loads(saved).act(shop.turn("keeper")) == player.act(shop.turn("keeper"))
    assert server.requests[0].key.encode() not in saved


def test_a_base_url_from_the_environment_means_chat_completions(server):
    play(LLMPlayer("test-model"), days=1)
    assert server.requests[0].api == "chat"
    assert server.requests[0].key == server.environment["OPENAI_API_KEY"]


def test_nothing_imports_the_sdk_before_a_request():
    code = "import sys, marketzoo; marketzoo.player('llm:any'); marketzoo.player('llm:any', api='messages')"
    code += "; sys.exit(bool({'openai', 'anthropic'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
