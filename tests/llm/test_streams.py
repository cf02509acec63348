"""Streams, as servers really send them."""

import json

import pytest

from market_agents.llm import LLMClient, LLMPlayer, ProviderDown
from market_core import Call
from tests.fake_llm.faults import Response, error
from tests.fake_llm.streams import streamed
from tests.llm.shop import SLEEP, JournalCursor, Shop, buy, play, script
from tests.llm_server import FAULTS, KEY, Answer


def chunks(*choices):
    text = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices)
    return lambda request, body: Response(text, headers={"Content-Type": "text/event-stream"})


def test_geminis_filter_with_no_message_is_a_filter(server, monkeypatch):
    monkeypatch.setitem(FAULTS, "other", chunks({"finish_reason": "content_filter: OTHER"}))
    server.faults.append("other")
    play(LLMPlayer("m", retries=0), cursor := JournalCursor(), days=1)
    assert cursor.of("reply")[0]["filtered"] == "reply"


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_geminis_calls_stay_apart_without_indices_of_their_own(server, monkeypatch, index):
    calls = [
        {"id": "", "function": {"name": "buy", "arguments": f'{{"units": {n}}}'}, **index} for n in (1, 2)
    ]
    deltas = [{"delta": {"tool_calls": [call]}} for call in calls]
    monkeypatch.setitem(FAULTS, "two", chunks(*deltas, {"delta": {}, "finish_reason": "stop"}))
    server.faults.append("two")
    assert [call for _, call, _ in play(LLMPlayer("m"), days=1)][:2] == [buy(1), buy(2)]


def test_a_whole_reply_in_place_of_a_stream_is_played_and_paid_for_once(server, model, monkeypatch):
    monkeypatch.setitem(FAULTS, "whole", lambda request, body: Response(json.dumps(body)))
    server.answer, server.outage, cursor = script(buy(2)), "whole", JournalCursor()
    assert [call for _, call, _ in play(model(retries=0), cursor, days=1)] == [buy(2), SLEEP]
    assert server.received == 2 == sum(bool(note["usage"]) for note in cursor.of("reply"))


def test_a_server_that_refuses_to_stream_is_asked_for_whole_replies(server, model, monkeypatch):
    monkeypatch.setitem(FAULTS, "no", lambda *_: error(400, "You must be verified to stream this model."))
    server.answer = script()
    server.faults.append("no")
    assert len(play(model(retries=0))) == 2
    assert [bool(request.body.get("stream")) for request in server.requests] == [True, False, False]


@pytest.mark.parametrize("fault", ["no_usage", "refusal"])
def test_a_server_that_gives_no_usage_in_a_stream_is_asked_for_whole_replies(server, monkeypatch, fault):
    monkeypatch.setitem(FAULTS, "refusal", lambda *_: error(422, "extra_forbidden: body.stream_options"))
    server.answer = script()
    server.faults.append(fault)
    play(LLMPlayer("m"), cursor := JournalCursor())
    assert cursor.of("reply")[-1]["usage"] and not server.requests[-1].body.keys() & {
        "stream",
        "stream_options",
    }


def test_a_stream_that_breaks_keeps_a_reply_that_had_ended_and_no_other(server, api, monkeypatch, step=173):
    def breaking(request, body):
        text = streamed(api, body, with_usage=True)
        last = {"chat": '"finish_reason": "tool', "responses": "response.completed"}.get(api, "message_delta")
        ends.append((text.index("\n\n", text.index(last)) + 2, len(text)))
        return Response(body=body, cut=cut)

    def ask():
        return LLMClient("m", api=api, retries=0).send([{"role": "user", "content": "Go."}], Shop.tools)

    monkeypatch.setitem(FAULTS, "breaking", breaking)
    server.answer, server.outage, ends, cut = lambda request: [buy(12), buy(34)], "breaking", [], None
    whole, (end, size) = ask().playable, ends[0]
    for cut in [*range(0, size, step), end - 3, end]:
        if cut >= end:
            assert ask().playable == whole
        elif cut < end - 2:  # until the blank line, an event may or may not count
            with pytest.raises(ProviderDown):
                ask()


def test_a_call_that_is_named_in_every_piece_is_one_call(server, monkeypatch):
    pieces = [
        {"index": 0, "id": "a", "function": {"name": "buy", "arguments": x}} for x in ('{"units"', ": 2}")
    ]
    deltas = [{"delta": {"role": "assistant", "tool_calls": [piece]}} for piece in pieces]
    monkeypatch.setitem(FAULTS, "twice", chunks(*deltas, {"finish_reason": "tool_calls"}))
    server.answer = script()
    server.faults.append("twice")
    assert [call for _, call, _ in play(LLMPlayer("m"), days=1)] == [buy(2), SLEEP]


def test_a_server_whose_streams_give_no_ending_is_asked_for_whole_replies(server, monkeypatch):
    text = 'data: {"choices": [{"delta": {"content": "Hal"}}]}\n\ndata: [DONE]\n\n'
    monkeypatch.setitem(FAULTS, "endless", lambda *_: Response(text))
    server.answer = lambda request: "Whole."
    server.faults.append("endless")
    assert LLMClient("m", retries=0).ask("Hello.") == "Whole." and "stream" not in server.requests[1].body


def test_a_key_that_comes_back_in_pieces_is_in_no_record_error_or_log(server, model, monkeypatch, caplog):
    monkeypatch.setitem(FAULTS, "broken", lambda request, body: Response(body=body, cut=-400))
    server.answer, cursor = lambda request: Answer(KEY, [Call("buy", {"units": KEY})], KEY), JournalCursor()
    server.faults.extend(["broken", "key_echoed", None])
    server.outage = "key_echoed"
    with pytest.raises(ProviderDown) as stop:
        play(model(retries=2), cursor)
    assert cursor.of("reply")[0]["content"] == "[key]"
    assert KEY[-8:] not in json.dumps(cursor.entries) + caplog.text + str(stop.value)
