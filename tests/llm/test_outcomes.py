"""A reply is played, or is the model's own mistake, or stops the run."""

import json

import pytest

from market_agents.llm import LLMClient, LLMPlayer, ProviderDown
from market_core import Call, Items, Tool, UserError, Whole, Words
from marketzoo import load_results, run_episode
from tests.fake_llm import providers
from tests.fake_llm.faults import Response, error
from tests.llm.shop import SLEEP, JournalCursor, buy, play, script
from tests.llm_server import FAULTS, Answer

BUY = '{"name": "buy", "arguments": {"units": 2}}'


@pytest.mark.parametrize(
    "text",
    [
        f"Cheap. <tool_call>{BUY}</tool_call>",
        f"Cheap.\n```json\n{BUY}\n```",
        f"Cheap. [TOOL_CALLS][{BUY}]",
        f'Cheap. {{"type": "function", "function": {BUY}}}',
    ],
)
def test_a_call_left_in_the_text_is_played_and_goes_back_as_a_call(server, model, text):
    server.answer, cursor = script(text), JournalCursor()
    assert play(model(), cursor, days=1)[0] == (0, buy(2), True)
    note, back = cursor.of("reply")[0], server.requests[1].messages[2]
    assert (note["content"], note["calls"], len(note["repairs"]), note["mistake"]) == (text, [], 1, None)
    assert back["content"] == "Cheap." and len(back["tool_calls"]) == 1


@pytest.mark.parametrize(
    ("answer", "fault", "options", "cause"),
    [
        (f"<tool_call>{BUY}</tool_call><tool_call>buy(3)</tool_call>", None, {}, "can't be read"),
        (BUY[:-2], None, {}, "can't be read"),
        ("[buy(units=2)]", None, {}, "can't be read"),
        (Call("buy", '{"units": 1'), "unknown_ending", {}, "no whole call"),
        ("I would rather talk.", None, {"tool_choice": "required"}, "tool_mode=json"),
        ("Hm.", "unknown_ending", {}, "ended as 'odd'"),
        (buy(9), "cut_off", {}, "limit that you did not set"),
        (buy(9), "cut_off", {"max_tokens": 5000}, "limit that you did not set"),
    ],
)
def test_a_reply_that_the_server_spoilt_is_paid_for_and_stops_the_run(
    server, model, answer, fault, options, cause
):
    server.answer, cursor = script(answer), JournalCursor()
    server.faults.append(fault)
    with pytest.raises(ProviderDown, match=cause):
        play(model(**options), cursor)
    assert cursor.of("reply")[0]["usage"] and not cursor.of("reply")[0]["mistake"]
    assert play(model(**options), JournalCursor(cursor.entries), days=1) == [(0, SLEEP, True)]
    assert server.requests[0].body == server.requests[1].body


def test_a_call_that_the_server_took_for_reasoning_is_played(server, model):
    server.answer = script(Answer(reasoning=f"Cheap. <tool_call>{BUY}</tool_call>"))
    assert play(model(), days=1)[0] == (0, buy(2), True)


@pytest.mark.parametrize("whole", [[], [buy(2)]])
def test_the_users_own_limit_counts_against_the_model_and_plays_no_half_call(server, model, whole):
    server.answer, cursor = script([*whole, Call("buy", '{"units": 1')]), JournalCursor()
    server.faults.append("cut_off")
    assert [call for _, call, _ in play(model(max_tokens=8), cursor, days=1)] == [*whole, SLEEP]
    assert cursor.of("reply")[0]["mistake"] and ("cut off" in server.requests[1].last) == (not whole)


def test_claude_may_write_as_much_as_it_can(server, monkeypatch):
    complaint = "max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens"
    monkeypatch.setitem(FAULTS, "most", lambda *_: error(400, complaint))
    server.faults.append("most")
    LLMClient("claude-haiku-4-5", api="messages").ask("Hello.")
    assert [request.body["max_tokens"] for request in server.requests] == [128_000, 64_000]


@pytest.mark.parametrize(("options", "role"), [({}, "tool"), ({"thinking_budget": 2000}, "user")])
def test_claude_gets_the_day_in_a_result_unless_it_would_then_stop_thinking(server, options, role):
    server.answer = script()
    play(LLMPlayer("claude-haiku-4-5", api="messages", **options))
    assert server.requests[1].messages[-1]["role"] == role and "Day 1" in server.requests[1].last


def test_a_summary_that_is_cut_off_is_never_kept(server, model):
    notes = iter(["Owe Ann", "Owe Bo $5."])
    server.answer = lambda request: SLEEP if request.tools else next(notes)
    server.faults.extend([None, None, "context_length", "cut_off"])
    play(model(max_tokens=8), days=3)
    assert "Owe Bo" in server.requests[-1].text and "Owe Ann" not in server.requests[-1].text


def test_a_resume_with_a_lower_compact_after_summarises_before_it_asks(server):
    server.answer = lambda request: SLEEP if request.tools else "Notes."
    play(LLMPlayer("m"), cursor := JournalCursor(), days=8)
    play(LLMPlayer("m", compact_after=600), JournalCursor(cursor.entries), days=9)
    assert [bool(request.tools) for request in server.requests][8:] == [False, True]


def test_a_summary_that_the_server_cut_off_stops_the_run_and_a_resume_takes_it_in_pieces(server):
    server.answer = lambda request: SLEEP if request.tools else "Notes."
    server.faults.extend([None] * 70 + ["context_length", "cut_off"])
    with pytest.raises(ProviderDown, match="Lower compact_after"):
        play(LLMPlayer("m"), cursor := JournalCursor(), days=71)
    play(LLMPlayer("m", compact_after=500), JournalCursor(cursor.entries), days=71)
    whole, first, second = server.requests[71], server.requests[72], server.requests[73]
    assert not (first.tools or second.tools) and len(first.text) < len(whole.text)


def test_values_are_read_by_the_schema_and_text_stays_text(server, api):
    words, page = Words("text", "", 9, default=None), Whole("page", "", 1, 9, default=None)
    tool = Tool("find", "Find.", words, page, Items("ids", "", Whole("id", "", 1, 9), 1, 3))
    server.answer = script(Call("find", {"text": "None", "page": "None", "ids": "[1, 2]"}))
    reply = LLMClient("m", api=api).send([{"role": "user", "content": "Go."}], [tool])
    assert reply.playable[0].parsed() == {"text": "None", "ids": [1, 2]}
    assert reply.calls[0].parsed()["page"] == "None" and len(reply.repairs) == 2


def test_json_mode_takes_the_last_object_of_the_right_form(server, model):
    draft, answer = ({"calls": [{"tool": "buy", "arguments": {"units": units}}]} for units in (1, 2))
    server.answer = script(f'Sell {{some}}. {json.dumps(draft)} No: {json.dumps(answer)} {{"done": true}}')
    assert play(model(tool_mode="json"), days=1)[0] == (0, buy(2), True)


@pytest.mark.parametrize("status", [500, 200])
def test_a_templates_complaint_changes_the_form_whatever_its_status(server, monkeypatch, status):
    def template(request, body):
        is_wrong = [each["role"] for each in request.messages[-2:]] == ["tool", "user"]
        return error(status, "Conversation roles must alternate") if is_wrong else Response(body=body)

    monkeypatch.setitem(FAULTS, "template", template)
    server.answer, server.outage = script(), "template"
    assert len(play(LLMPlayer("m", retries=0), days=3)) == 3 and server.received == 4


def test_claude_at_a_gateway_gets_its_thinking_back_until_a_summary(server):
    server.provider = providers.OpenRouter()
    server.answer = lambda request: SLEEP if request.tools else "Notes."
    server.faults.extend([None] * 4 + ["context_length"])
    play(LLMPlayer("anthropic/claude-sonnet-4.6"), days=6)
    thoughts = [sum("reasoning_details" in each for each in request.items) for request in server.requests]
    assert thoughts == [0, 1, 2, 3, 4, 0, 0, 1]


def test_claude_under_another_name_is_known_by_its_refusal(server):
    server.provider = providers.OpenRouter()
    server.answer = lambda request: SLEEP if request.tools else "Notes."
    server.faults.extend([None] * 4 + ["context_length"])
    assert len(play(LLMPlayer("my-alias"), days=6)) == 6
    assert "different conversation" in server.rejections.pop()


def test_a_gateways_invalid_prompt_is_no_filter(server, model, monkeypatch):
    monkeypatch.setitem(FAULTS, "malformed", lambda *_: error(400, "Unsupported role.", "invalid_prompt"))
    server.outage = "malformed"
    with pytest.raises(UserError, match="Unsupported role"):
        play(model())


@pytest.mark.parametrize(("name", "refusals"), [("deepseek-chat", 0), ("my-alias", 1)])
def test_deepseek_takes_over_another_models_calls(server, name, refusals):
    server.answer = script()
    play(LLMPlayer("another"), cursor := JournalCursor())
    server.provider = providers.DeepSeek()
    assert len(play(LLMPlayer(name), JournalCursor(cursor.entries), days=4)) == 4
    assert len(server.rejections) == refusals
    server.rejections.clear()


def test_a_schema_that_is_too_much_for_claude_stays_in_the_prompt(server):
    maybe = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    schema = {"type": "object", "properties": {f"p{n}": maybe for n in range(25)}}
    server.answer = script({"p0": 1})
    assert LLMClient("claude-sonnet-4-6", api="messages").ask_json("Go.", schema, dict) == {"p0": 1}
    assert not server.requests[-1].schema and "p24" in server.requests[-1].system
    assert "union types" in server.rejections.pop()


def test_claude_is_asked_for_the_version_that_takes_sampling_only_when_it_is_set(server):
    for options in ({}, {"temperature": 0}, {"top_p": 0.5}):
        LLMClient("m", api="messages", **options).ask("Hello.")
    assert [request.version == "2023-06-01" for request in server.requests] == [False, True, True]


def test_repairs_and_mistakes_are_counted_apart(server, tmp_path):
    in_text = '<tool_call>{"name": "end_turn", "arguments": {}}</tool_call>'
    answers = iter([in_text, "Hm.", Call("no_such_tool")])
    server.answer = lambda request: next(answers, Call("end_turn"))
    record = run_episode("bazaar", tmp_path, seats={"trader_1": "llm:m"}, settings={"traders": 6, "days": 1})
    assert record.outcome.usage["trader_1"].items() >= {"repairs": 1, "mistakes": 2, "faults": 0}.items()
    assert load_results(tmp_path)[["repairs", "mistakes"]].sum().tolist() == [1, 2]


def test_a_stopped_run_takes_a_lower_compact_after_and_a_finished_one_does_not(server, tmp_path):
    def run(**options):
        small = {"traders": 6, "days": 1}
        return run_episode("bazaar", tmp_path, seats={"trader_1": "llm:m"}, settings=small, options=options)

    server.answer = lambda request: Call("end_turn") if request.tools else "Notes."
    server.faults.extend([None, None, "cut_off"])
    with pytest.raises(ProviderDown, match="compact_after"):
        run()
    assert run(compact_after=500).finished and not server.requests[3].tools
    with pytest.raises(UserError, match="compact_after"):
        run()
