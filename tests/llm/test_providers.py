"""Each provider's own ways, as the test server plays them."""

import sys

import pytest

from market_agents.llm import BadAnswer, LLMClient, LLMOptions, LLMPlayer
from market_agents.llm.providers import endpoint_of
from market_core import UserError, find_market
from marketzoo import load_results, run_episode
from marketzoo.stats.diagnostics import diagnose
from tests.fake_llm import providers
from tests.fake_llm.faults import OVERFLOWS
from tests.llm.shop import SLEEP, JournalCursor, buy, play, script
from tests.llm_server import FAULTS, Answer

CLAUDE = "anthropic/claude-sonnet-4.6"
LONG = "Be careful. " * 4000
RANKING = {
    "type": "object",
    "properties": {
        "minimum": {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 3}, "minItems": 3}
    },
}


def test_claude_is_reached_by_its_name_with_its_own_key_and_thinks(server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "anthropics-own-key")
    play(LLMPlayer("claude-opus-4-7", reasoning_effort="high"), days=1)
    assert (server.requests[0].api, server.requests[0].key) == ("messages", "anthropics-own-key")
    assert server.requests[0].body["thinking"]["type"] == "adaptive"
    play(LLMPlayer("claude-haiku-4-5", thinking_budget=20_000), days=1)
    assert server.requests[-1].body["thinking"] == {"type": "enabled", "budget_tokens": 20_000}


def test_a_missing_sdk_gives_the_command_that_installs_it(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(UserError, match=r"pip install .*\[anthropic\]"):
        play(LLMPlayer("test-model", api="messages"))
    assert endpoint_of("c", LLMOptions(base_url="https://api.anthropic.com/v1")).api == "messages"


def test_a_gateway_is_asked_to_cache_claudes_conversation_but_no_single_request(server, caplog):
    server.provider, server.answer = providers.OpenRouter(), script()
    play(player := LLMPlayer(CLAUDE, instructions=LONG), days=10)
    assert player.usage()["cached"] > 0.85 * player.usage()["input"] and not caplog.text
    LLMClient(CLAUDE).ask("Hello.")
    assert "cache_control" not in server.requests[-1].body


def test_large_requests_that_are_never_cached_get_one_warning(server, caplog):
    server.provider, server.answer = providers.AnthropicCompatible(), script()
    play(LLMPlayer("claude-sonnet-4-6"), days=6)
    play(LLMPlayer("local", instructions=LONG, price_input=0, price_output=0), days=6)
    assert not caplog.text
    play(LLMPlayer("claude-sonnet-4-6", instructions=LONG), days=12)
    assert caplog.text.count("large requests in a row") == 1


def test_mistral_gets_the_observation_after_the_result_and_keeps_its_reasoning(server):
    server.provider, cursor = providers.Mistral(), JournalCursor()
    server.answer = script(Answer("Resting.", [SLEEP], reasoning="Nothing sells."))
    play(LLMPlayer("magistral-medium-latest"), cursor)
    first, last = cursor.of("reply")[0], server.requests[-1]
    assert first["content"] == "Resting." and first["reasoning"].startswith("Nothing sells.")
    assert last.last == '{"ok":true,"stock":0}\n\nDay 1, slot 0.' and "Nothing sells." in last.text


@pytest.mark.parametrize(
    ("provider", "model", "options"),
    [
        (providers.DeepSeek, "deepseek-chat", {}),
        (providers.OpenRouter, CLAUDE, {}),
        (providers.Provider, "claude-sonnet-4-6", {"api": "messages", "reasoning_effort": "low"}),
    ],
)
def test_json_is_asked_for_in_a_form_that_the_provider_takes(server, provider, model, options):
    server.provider = provider()
    server.answer = script({"minimum": [3, 1, 2]}, {"calls": [{"tool": "buy", "arguments": {"units": 2}}]})
    assert LLMClient(model, **options).ask_json("Rank.", RANKING, dict) == {"minimum": [3, 1, 2]}
    assert '"maximum":3' in server.requests[0].system
    assert provider is not providers.Provider or "minimum" in server.requests[0].schema["properties"]
    assert play(LLMPlayer(model, tool_mode="json", re_asks=0, **options), days=1)[0][1] == buy(2)


@pytest.mark.parametrize(
    ("provider", "model", "options", "noted"),
    [
        (providers.OpenAI, "gpt-5.5", {}, {"api": "responses"}),
        (providers.Mistral, "my-tune", {}, {"dialect": {"user_after_tool": False, "ids": "[A-Za-z0-9]{9}"}}),
        (providers.DeepSeek, "my-alias", {"tool_mode": "json"}, {"dialect": {"json_format": "object"}}),
        (providers.Provider, CLAUDE, {}, {"api": "chat"}),
    ],
)
def test_where_no_name_tells_a_refusal_changes_the_form_once_and_on_record(
    server, provider, model, options, noted
):
    server.provider, cursor = provider(), JournalCursor()
    server.answer = lambda request: {"calls": [{"tool": SLEEP.tool}]} if options else SLEEP
    assert len(play(LLMPlayer(model, **options), cursor, days=4)) == 4
    (refusal,), replies = server.rejections, cursor.of("reply")
    assert [refusal in fault for reply in replies for fault in reply["faults"]] == [True]
    assert replies[-1]["settings"].items() >= noted.items()
    server.rejections.clear()


def test_an_api_that_the_user_chose_is_never_changed(server):
    server.provider = providers.OpenAI()
    with pytest.raises(UserError, match="/v1/responses"):
        play(LLMPlayer("gpt-5.5", api="chat"))
    assert server.rejections.pop()


@pytest.mark.parametrize("wording", [*OVERFLOWS, "in_a_gateways_metadata"])
def test_an_overflow_in_any_words_brings_a_summary(server, monkeypatch, wording):
    monkeypatch.setitem(FAULTS, "in_a_gateways_metadata", lambda r, _: providers.OpenRouter().too_long(r))
    server.answer, cursor = lambda request: SLEEP if request.tools else "Notes.", JournalCursor()
    server.faults.extend([None, None, wording])
    play(LLMPlayer("test-model", retries=0), cursor, days=4)
    assert [kind for kind, _ in cursor.entries] == ["reply"] * 3 + ["summary"] + ["reply"] * 2


def test_a_filtered_reply_is_recorded_not_played_and_asked_for_again(server, model):
    server.answer, cursor = script(Answer("Something vile", [buy(9)]), buy(1)), JournalCursor()
    server.faults.append("filtered_reply")
    assert [call for _, call, _ in play(model(), cursor, days=1)] == [buy(1), SLEEP]
    assert [reply["filtered"] for reply in cursor.of("reply")] == ["reply", None, None]
    assert "content filter" in server.requests[1].last and "vile" not in server.requests[1].text


@pytest.mark.parametrize("one_reply", [False, True])
@pytest.mark.parametrize("fault", ["invalid_prompt", "filtered_prompt"])
def test_text_that_trips_a_filter_is_left_out_and_the_seat_plays_on(server, monkeypatch, fault, one_reply):
    def filters(request, body):
        return (
            FAULTS[fault](request, body) if '"stock":7' in request.text else FAULTS["no_usage"](request, body)
        )

    monkeypatch.setitem(FAULTS, "filters", filters)
    server.outage, cursor = "filters", JournalCursor()
    server.answer = lambda request: buy(7)
    played = play(LLMPlayer("test-model"), cursor, days=2, slots=2, one_reply=one_reply)
    assert sum(call == buy(7) for _, call, _ in played) == (2 if one_reply else 4)
    assert [reply["filtered"] for reply in cursor.of("reply")][:3] == [None, "prompt", None]
    assert (
        play(LLMPlayer("test-model"), JournalCursor(cursor.entries), slots=2, one_reply=one_reply) == played
    )


@pytest.mark.parametrize("fault", ["filtered_reply", "filtered_prompt"])
def test_a_filter_is_counted_and_shown_and_is_not_idleness(server, tmp_path, fault):
    server.outage = fault
    with pytest.raises(BadAnswer, match="content filter"):
        LLMClient("test-model").ask("Hello.")
    line = {"seats": {"roaster_A": "llm:test-model"}, "others": "passive", "settings": {"days": 6}}
    record = run_episode("coffee", tmp_path / "run", options={"re_asks": 0}, **line)
    filtered = record.outcome.usage["roaster_A"]["filtered"]
    assert filtered == server.received - 1 == load_results(tmp_path / "run")["filtered"].max()
    activity = diagnose(record)["activity"]["roaster_A"]
    assert (activity["filtered_turns"], activity["idle_days"], activity["idle_drift_from"]) == (6, 0, None)
    (idle,) = (each.series for each in find_market("coffee").charts(record.history) if "Idle" in each.title)
    assert (sum(idle["roaster_A"]), sum(idle["roaster_B"])) == (0, 6)
