import json
import traceback
from types import SimpleNamespace

import pytest

from market_agents.llm import LLMPlayer, ProviderDown, transport
from market_core import UserError
from tests.llm.shop import SLEEP, JournalCursor, buy, play, script
from tests.llm_server import KEY, MODEL_QUIRKS, PROVIDER_FAULTS, LLMServer


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the client would have made."""
    asked = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=asked.append, time=transport.time.time))
    return asked


@pytest.mark.parametrize("fault", PROVIDER_FAULTS)
def test_a_providers_fault_is_retried_and_changes_nothing(server, model, fault):
    unbroken, cursor = play(model(), days=1), JournalCursor()
    requests = server.received
    server.faults.extend([fault, fault])
    assert play(model(), cursor, days=1) == unbroken
    assert server.received == 2 * requests + 2
    assert len(cursor.of("reply")[0]["faults"]) == 2
    assert KEY not in json.dumps(cursor.entries)


@pytest.mark.parametrize("quirk", MODEL_QUIRKS)
def test_a_quirk_in_every_reply_leaves_the_history_sound(server, model, quirk):
    server.answer, server.outage, cursor = lambda request: [buy(2), buy(3)], quirk, JournalCursor()
    played = play(model(), cursor)
    harmless = ("no_usage", "missing_id", "empty_id", "repeated_id", "object_arguments", "string_numbers")
    assert sum(ok and call.tool == "buy" for _, call, ok in played) == (8 if quirk in harmless else 0)
    assert server.received >= 4 and not any(entry["faults"] for entry in cursor.of("reply"))


@pytest.mark.parametrize("api", ["chat"])
def test_a_server_that_hangs_is_given_up_on_and_asked_again(server, model):
    server.answer, cursor = lambda request: SLEEP, JournalCursor()
    server.faults.append("hang")
    play(model(timeout=0.2), cursor, days=1)
    assert "timed out" in cursor.of("reply")[0]["faults"][0]


def test_a_lasting_fault_stops_the_seat_after_growing_waits(server, model, waits):
    server.outage, cursor = "http_503", JournalCursor()
    with pytest.raises(ProviderDown, match="Overloaded"):
        play(model(backoff=1, retries=8), cursor)
    assert server.received == 9, "the SDK must add no retries of its own"
    for wait, ceiling in zip(waits, [1, 2, 4, 8, 16, 32, 60, 60], strict=True):
        assert 0.75 * ceiling <= wait <= ceiling
    assert cursor.entries == []


def test_a_server_that_has_gone_is_a_providers_fault():
    with LLMServer() as server:
        player = LLMPlayer("test-model", **server.options, retries=1)
    with pytest.raises(ProviderDown, match="Connection"):
        play(player)


def test_retry_after_is_honoured_in_each_of_its_forms(server, model, waits):
    server.faults.extend(["http_429", "retry_after_seconds", "retry_after_date"])
    play(model(), days=1)
    assert waits == [0.001, 7, pytest.approx(28, abs=2)]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("no_credit", "credit"),
        ("no_balance", "credit"),
        ("out_of_credit", "credit"),
        ("retry_after_a_day", "1440 minutes"),
    ],
)
def test_a_fault_that_no_retry_will_cure_stops_at_once(server, model, fault, reason):
    server.outage = fault
    with pytest.raises(ProviderDown, match=reason):
        play(model())
    assert server.received == 1


@pytest.mark.parametrize(
    ("setting", "value", "advice"),
    [
        ("key", "another", "refused the key in (OPENAI|ANTHROPIC)_API_KEY"),
        ("outage", "bad_key_in_200", "refused the key"),
        ("models", ["another"], "does not serve test-model"),
        ("context", 10, "too long for test-model"),
    ],
)
def test_a_users_mistake_stops_at_once_and_is_not_recorded(server, model, setting, value, advice):
    setattr(server, setting, value)
    cursor = JournalCursor()
    with pytest.raises(UserError, match=advice) as raised:
        play(model(), cursor)
    assert not isinstance(raised.value, ProviderDown)
    assert (server.received, cursor.entries) == (1, [])


@pytest.mark.parametrize(
    ("refuses", "options"),
    [("max_tokens", {"max_tokens": 9}), ("forced_tool_choice", {"tool_choice": "required"})],
)
def test_a_refused_setting_is_never_dropped_quietly(server, refuses, options):
    server.refuses = [refuses]
    play(LLMPlayer("test-model"), days=1)
    server.received = 0
    with pytest.raises(UserError, match=next(iter(options))):
        play(LLMPlayer("test-model", **options))
    assert server.received == 1 and server.rejections.pop()


@pytest.mark.parametrize("key", [KEY, "Zm9v.bar/0123456789+x", "hunter2"])
@pytest.mark.parametrize("trouble", [{"key": "another"}, {"outage": "key_echoed"}])
def test_a_key_that_a_server_echoes_reaches_no_message(server, model, monkeypatch, caplog, key, trouble):
    monkeypatch.setenv("MY_KEY", f"{key}\r\n")
    vars(server).update(trouble)
    with pytest.raises(UserError) as raised:
        play(model(api_key_env="MY_KEY", retries=1))
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text
    assert "[key]" in shown and key not in shown


def test_a_key_in_a_reply_reaches_no_record(server, model):
    server.answer, cursor = script(f"Your key is {KEY}"), JournalCursor()
    play(model(), cursor, days=1)
    assert cursor.of("reply")[0]["content"] == "Your key is [key]"


def test_a_local_server_needs_no_key_unless_one_is_named(server, model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("MY_KEY", raising=False)
    assert play(model(), days=1)
    with pytest.raises(UserError, match="set MY_KEY"):
        play(model(api_key_env="MY_KEY"))


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"temprature": 1}, "Did you mean 'temperature'"),
        ({"price_input": 1}, "both price_input and price_output"),
        ({"base_url": "localhost:8000"}, "http://localhost:8000/v1"),
        ({"base_url": f"http://me:{KEY}@localhost/v1"}, "no key"),
        ({"api_key_env": KEY}, "never the key itself"),
        ({"api_key": KEY}, "api_key_env"),
        ({"extra_body": {"stream": True}}, "can't set stream"),
        ({"extra_body": {"upstream": {"apiKey": KEY}}}, "can't hold a key"),
        ({"max_tokens": 1, "max_completion_tokens": 1}, "not both"),
    ],
)
def test_a_bad_option_is_named_before_anything_is_sent(options, advice):
    with pytest.raises(UserError, match=advice) as raised:
        LLMPlayer("test-model", **options)
    assert KEY not in str(raised.value)
