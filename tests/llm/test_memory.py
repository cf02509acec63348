import itertools
import pickle

import pytest

from market_agents.llm import LLMPlayer
from tests.llm.shop import SLEEP, JournalCursor, buy, play
from tests.llm_server import MODEL_QUIRKS

EVENTS = [None, None, None, "context_length", None, *MODEL_QUIRKS]


def is_summary(request):
    return not request.tools and not request.schema


def one_call_a_day(request):
    return f"Notes {request.digest}." if is_summary(request) else SLEEP


one_api = pytest.mark.parametrize("api", ["chat"])


@one_api
def test_a_summary_keeps_the_briefing_and_the_last_20_steps(server, model):
    server.answer = one_call_a_day
    play(model(compact_after=4500), days=60)
    requests = list(server.requests)
    at = next(n for n, request in enumerate(requests) if is_summary(request))
    earlier, before, summary, after = requests[at - 2 : at + 2]
    assert earlier.tokens + 11 <= 4500 < before.tokens + 11
    assert after.system == before.system
    assert [message["role"] for message in after.messages].count("assistant") == 20
    assert f"Notes {summary.digest}." in after.messages[1]["content"]
    for day in range(at):
        assert (f"Day {day}," in summary.text) == (day < at - 20) != (f"Day {day}," in after.text)


@one_api
def test_each_summary_is_written_from_the_one_before(server, model):
    server.answer = one_call_a_day
    play(model(compact_after=1000), days=30)
    summaries = list(filter(is_summary, server.requests))
    assert len(summaries) >= 3
    assert all(f"Notes {one.digest}." in following.text for one, following in itertools.pairwise(summaries))


@pytest.mark.parametrize("tool_mode", ["native", "json"])
def test_between_summaries_each_request_starts_with_the_one_before(server, model, tool_mode):
    play(model(compact_after=3000, tool_mode=tool_mode), days=25)
    pairs = [pair for pair in itertools.pairwise(server.requests) if not any(map(is_summary, pair))]
    assert 20 < len(pairs) < server.received - 1
    for one, following in pairs:
        assert following.items[: len(one.items)] == one.items and following.tools == one.tools


def test_a_context_error_brings_a_summary_and_costs_no_turn(server, model):
    server.answer, server.context, cursor = (
        lambda r: "Notes." if is_summary(r) else buy(1),
        1500,
        JournalCursor(),
    )
    assert [call for _, call, _ in play(model(), cursor, days=10)] == [buy(1)] * 40
    assert server.overflows == len(cursor.of("summary")) >= 3
    after = [following for one, following in itertools.pairwise(server.requests) if is_summary(one)]
    assert all(request.last.splitlines()[-1].startswith("Day") for request in after), "it is shown again"


@one_api
def test_a_record_too_long_to_summarise_is_taken_in_pieces(server, model):
    server.answer, cursor = one_call_a_day, JournalCursor()
    server.faults.extend([None] * 40 + ["context_length"] * 2)
    play(model(), cursor, days=41)
    whole, first, second = filter(is_summary, server.requests)
    assert [entry["overflow"] for entry in cursor.of("summary")] == [True, False, False]
    assert "Day 0," in first.text and "Day 19," in second.text and f"Notes {first.digest}" in second.text
    assert len(first.text) < len(whole.text)


@one_api
def test_an_empty_summary_is_asked_again_and_never_wipes_the_notes(server, model):
    notes = iter(["", "Owe Ann $5."])
    server.answer = lambda request: next(notes, "") if is_summary(request) else SLEEP
    play(model(compact_after=1000), days=20)
    assert sum(map(is_summary, server.requests)) > 5
    assert "Owe Ann $5." in [request for request in server.requests if not is_summary(request)][-1].text


@one_api
def test_memory_is_kept_short_when_the_server_counts_no_tokens(server, model):
    server.outage = "no_usage"
    play(model(compact_after=2000), days=30)
    assert any(map(is_summary, server.requests))
    assert max(request.tokens for request in server.requests) < 2500


def test_the_player_is_no_bigger_after_200_days_than_after_40(server):
    server.answer, sizes = one_call_a_day, []
    for days in (40, 200):
        player = LLMPlayer("test-model", compact_after=1000)
        play(player, days=days)
        sizes.append(len(pickle.dumps(player)))
    assert sizes[1] < 1.2 * sizes[0]


@pytest.fixture
def eventful(server, model):
    """An episode with both kinds of summary and every quirk in it."""
    cursor = JournalCursor()
    server.faults.extend(EVENTS)
    played = play(model(compact_after=2000, price_input=1, price_output=2), cursor, days=15)
    replies = cursor.of("reply")
    assert any(entry["overflow"] for entry in replies) and any(entry["memory_full"] for entry in replies)
    return played, cursor


def test_recorded_entries_re_drive_the_player_with_no_request_and_no_key(server, model, eventful):
    played, cursor = eventful
    requests, player = server.received, model(api_key_env="NO_SUCH_KEY", price_input=1, price_output=2)
    assert play(player, JournalCursor(cursor.entries), days=15) == played
    assert server.received == requests
    assert player.usage()["input"] == sum(
        entry["usage"]["input"] for _, entry in cursor.entries if entry["usage"]
    )


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_resumed_player_sends_just_what_the_unbroken_one_did(server, model, eventful):
    played, cursor = eventful
    bodies = [request.body for request in server.requests]
    for cut in range(len(EVENTS), len(bodies), 12):
        server.requests.clear()
        resumed = JournalCursor(cursor.entries[:cut])
        assert play(model(compact_after=2000, price_input=1, price_output=2), resumed, days=15) == played
        assert [request.body for request in server.requests] == bodies[cut:]
        assert resumed.entries == cursor.entries


@pytest.mark.parametrize(
    "change", [{"api": "chat"}, {"api": "responses"}, {"api": "messages"}, {"tool_mode": "json"}]
)
def test_a_fork_re_drives_alike_and_goes_on_with_other_options(server, model, eventful, change):
    played, cursor = eventful
    server.requests.clear()
    forked = play(model(instructions="Sell it all. " * 500, **change), JournalCursor(cursor.entries), days=18)
    assert forked[: len(played)] == played
    assert server.requests and all("Sell it all." in request.system for request in server.requests)
