"""A model in the real markets, through the runner and through the manual's own loop."""

import itertools
import multiprocessing
import signal
from functools import partial

import pytest

from market_agents import make_player
from market_core import Call, find_market, play_episode
from market_core.registry import BUILT_IN
from marketzoo.records import Record
from marketzoo.runner import replay_episode, run_episode
from tests.fake_llm import providers
from tests.llm.shop import script
from tests.llm_server import MODEL_QUIRKS, PROVIDER_FAULTS, improvise

PRICES = {"price_input": 2, "price_output": 8}
KILLED_AT = 45
"""The request during which the run is killed."""


@pytest.mark.parametrize(
    ("provider", "model", "api"),
    [
        (providers.OpenRouter, "anthropic/claude-sonnet-4.6", "chat"),
        (providers.OpenAI, "gpt-5.5", "responses"),
        (providers.Provider, "claude-sonnet-4-6", "messages"),
        (providers.Mistral, "mistral-large-latest", "chat"),
    ],
    ids=["chat", "responses", "messages", "mistral"],
)
def test_40_days_of_coffee_with_summaries_every_fault_and_a_kill(server, tmp_path, provider, model, api):
    faults = [*PROVIDER_FAULTS, *MODEL_QUIRKS, "context_length"]
    server.faults.extend(each for fault in faults for each in (None, fault)[fault not in PROVIDER_FAULTS :])
    server.provider = provider()
    options = {"api": api, "compact_after": 6_500, "keep_steps": 4, **PRICES, **server.options}
    run = partial(
        run_episode,
        "coffee",
        tmp_path,
        seats={"roaster_A": f"llm:{model}"},
        options=options,
        settings={"days": 40},
    )
    child = multiprocessing.get_context("fork").Process(target=run)

    def answer(request):
        if server.received == KILLED_AT:
            child.kill()
        made_up = improvise(request)
        return [made_up[0], Call("wait_for_next_day")] if request.tools else made_up

    server.answer = answer
    child.start()
    child.join(600)
    assert child.exitcode == -signal.SIGKILL and not Record(tmp_path).finished
    record, requests = run(), list(server.requests)
    assert record.finished and len(record.history.days) == 40 and not server.faults
    assert requests[KILLED_AT - 1].digest == requests[KILLED_AT].digest
    summaries = sum(note.kind == "summary" for note in record.notes)
    usage = record.outcome.usage["roaster_A"]
    assert summaries >= 3 and usage["faults"] == len(PROVIDER_FAULTS)
    assert len(record.notes) + len(PROVIDER_FAULTS) + 1 == server.received
    counted = [note.data["usage"] for note in record.notes if note.data["usage"]]
    assert sum(each["cached"] for each in counted) > 0.7 * sum(each["input"] for each in counted)
    for one, following in itertools.pairwise(requests):
        if one.tools and following.tools:
            assert following.parts[: len(one.parts)] == one.parts
    assert replay_episode(tmp_path).outcome.scores == record.outcome.scores


@pytest.mark.parametrize("tool_mode", ["native", "json"])
@pytest.mark.parametrize("market", BUILT_IN)
def test_a_model_plays_each_market(server, tmp_path, market, tool_mode):
    spec = find_market(market)
    options = {"tool_mode": tool_mode, **PRICES, **server.options}
    seats = {spec.seat: "llm:test-model"}
    record = run_episode(market, tmp_path, seats=seats, settings=spec.quick, options=options)
    own = [played for played in record.history.calls if played.agent == spec.seat]
    assert record.finished and record.cost(spec.seat) > 0
    assert any(played.result["ok"] and played.call != spec.market.idle for played in own)


def test_a_sleep_that_was_chosen_before_an_offer_came_is_not_played(server, model):
    listing = Call("post_listing", {"item_id": "roasted_coffee_kg", "qty": 30, "asking_price": 10})
    look, market = Call("view_deals"), find_market("coffee").build(days=6, retailers=1)
    server.answer = script([listing, look, look, look, market.idle])
    players = {firm: make_player("heuristic", find_market("coffee")) for firm in market.agents}
    play_episode(market, players | {"roaster_A": model()}, 0)
    assert "retailer_A bids for" in server.requests[1].text and "there is news" in server.requests[1].last
