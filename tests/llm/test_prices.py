"""List prices are checked against the makers' published ones."""

import socket

import pytest

from market_agents.llm import LLMClient, LLMOptions, LLMPlayer
from market_agents.llm.apis import ChatCompletions
from market_agents.llm.prices import prices_of
from market_agents.llm.replies import Usage
from market_core import UserError
from marketzoo import run_episode
from marketzoo.runner import Budget
from tests.fake_llm import providers
from tests.llm.shop import JournalCursor, play, script

LOCAL = "http://localhost:8000/v1"


@pytest.mark.parametrize(
    ("model", "base_url", "tokens", "listed"),
    [
        ("claude-sonnet-4-6", None, 0, (3, 0.3, 3.75, 15)),
        ("claude-sonnet-4-6", LOCAL, 0, (3, 0.3, 3.75, 15)),
        ("anthropic/claude-haiku-4.5", "https://openrouter.ai/api/v1", 0, (1, 0.1, 1.25, 5)),
        ("gpt-5.5", None, 200_000, (5, 0.5, 5, 30)),
        ("gpt-5.5", None, 300_000, (10, 1, 10, 45)),
        ("openai/gpt-oss-20b", LOCAL, 0, None),
        ("deepseek-chat", LOCAL, 0, None),
        ("no-such-model", None, 0, None),
    ],
)
def test_a_known_model_has_its_list_price_with_no_network(monkeypatch, model, base_url, tokens, listed):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delattr(socket, "socket")
    prices = prices_of(model, LLMOptions(base_url=base_url), tokens)
    assert (prices and (prices.input, prices.cached, prices.cache_write, prices.output)) == listed


def test_a_cache_write_costs_a_quarter_more_unless_its_price_is_given():
    usage, given = (
        Usage(input=1000, cached=600, output=10),
        {"price_input": 4, "price_cached": 1, "price_output": 20},
    )
    assert prices_of("m", LLMOptions(**given)).cost(usage, 300) == (100 * 4 + 600 + 300 * 5 + 200) / 1e6
    assert prices_of("m", LLMOptions(**given, price_cache_write=8)).cost(usage, 300) == 3600 / 1e6


def test_the_record_holds_the_prices_that_give_its_cost(server):
    server.answer, cursor = script(), JournalCursor()
    play(LLMPlayer("claude-sonnet-4-6", api="messages"), cursor)
    reply = cursor.of("reply")[1]
    usage, written = reply["usage"], reply["cache_writes"]
    assert usage["cached"] > 0 < written and usage["cached"] + written == server.requests[1].tokens
    assert reply["cost"] == pytest.approx(
        (0.3 * usage["cached"] + 3.75 * written + 15 * usage["output"]) / 1e6
    )
    assert reply["prices"]["cache_write"] == 3.75 and "genai-prices" in reply["prices"]["source"]


@pytest.mark.parametrize(
    ("options", "cost", "source"),
    [({}, providers.GATEWAYS_CHARGE, "provider"), ({"price_input": 0, "price_output": 0}, 0, "options")],
)
def test_the_users_prices_come_first_and_then_the_providers_bill(server, options, cost, source):
    server.provider, cursor = providers.OpenRouter(), JournalCursor()
    client = LLMClient("anthropic/claude-sonnet-4.6", cursor, **options)
    client.ask("Hello.")
    assert (client.inference_cost(), cursor.of("reply")[0]["prices"]["source"]) == (cost, source)


@pytest.mark.parametrize(
    ("given", "cost"),
    [
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        ({"cost": 0.25, "is_byok": True}, None),
        ({"cost": {"total_cost": 1}}, None),
        ({"cost": -1}, None),
    ],
)
def test_a_bill_counts_only_if_it_is_whole(given, cost):
    usage = {"prompt_tokens": 9, "completion_tokens": 2, **given}
    assert (
        ChatCompletions().read({"choices": [{"message": {"content": "Hi"}}], "usage": usage})["cost"] == cost
    )


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(("tier", "price"), [("flex", 2.5), ("priority", 12.5)])
def test_a_service_tier_has_its_own_price(server, api, tier, price):
    LLMClient("gpt-5.5", cursor := JournalCursor(), api=api, extra_body={"service_tier": tier}).ask("Hello.")
    note = cursor.of("reply")[0]
    assert (note["service_tier"], note["prices"]["input"]) == (tier, price)


def test_an_hours_cache_is_asked_for_throughout_and_costs_double_to_write(server):
    hour, cursor = {"type": "ephemeral", "ttl": "1h"}, JournalCursor()
    play(LLMPlayer("claude-sonnet-4-6", api="messages", extra_body={"cache_control": hour}), cursor, days=1)
    assert server.requests[0].body["system"][0]["cache_control"] == hour
    assert cursor.of("reply")[0]["prices"]["cache_write"] == 6


def test_a_cost_limit_needs_no_price_for_a_known_model(server, tmp_path):
    with pytest.raises(UserError, match=r"cost limit of \$0.05 is reached"):
        run_episode("coffee", tmp_path, seats={"roaster_A": "llm:gpt-5.5"}, max_cost=0.05)
    Budget(1).admit("gpt-5.5", {})
    with pytest.raises(UserError, match="price_input"):
        Budget(1).admit("my-own", {})
