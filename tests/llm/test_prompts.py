"""A record's prompts, against what the server received."""

import json

import pytest

import marketzoo
from market_agents.llm import LLMClient, LLMPlayer, prompts_of
from tests.llm.shop import JournalCursor, play
from tests.llm_server import KEY, improvise

SMALL = {"traders": 6, "days": 2}


def gist(messages):
    """What every API carries alike."""
    return [
        (
            each["role"],
            each["content"] or None,
            [(call["function"]["name"], json.loads(call["function"]["arguments"])) for call in calls],
        )
        for each in messages
        for calls in [each.get("tool_calls", ())]
    ]


def assert_as_received(notes, requests):
    for shown, request in zip(prompts_of(notes), requests, strict=True):
        assert gist(shown.messages) == gist(request.messages)
        assert {
            each["function"]["name"]: each["function"]["parameters"] for each in shown.tools
        } == request.tools
        assert bool(shown.schema) == bool(request.schema)


@pytest.mark.parametrize("tool_mode", ["native", "json"])
def test_prompts_are_whole_across_summaries_filters_overflows_and_a_resume(server, model, tool_mode):
    options = {"tool_mode": tool_mode, "compact_after": 1500, "keep_steps": 2}
    server.context = 1450
    server.faults.extend([None, "filtered_prompt"])
    play(model(**options), first := JournalCursor(), days=6)
    play(model(**options), cursor := JournalCursor(first.entries), days=12)
    assert cursor.of("summary") and any(note["filtered"] for note in cursor.of("reply"))
    assert_as_received([data for _, data in cursor.entries], server.requests)


def test_a_fork_keeps_its_parents_prompts_and_adds_its_own(server, tmp_path):
    # One that slept until there was news might never be woken in the fork.
    server.answer = lambda request: (
        [each for each in improvise(request) if each.tool != "wait_for_news"] or "Hm."
    )
    marketzoo.run_episode("bazaar", tmp_path / "a", seats={"trader_1": "llm:m"}, settings=SMALL)
    asked = list(server.requests)
    server.requests.clear()
    fork = marketzoo.fork_episode(tmp_path / "a", tmp_path / "b", 1, options={"instructions": "Be bold."})
    inherited = asked[: sum(note.day < 1 for note in fork.notes)]
    assert inherited and "Be bold." in server.requests[0].system
    assert_as_received([note.data for note in fork.notes], [*inherited, *server.requests])


def test_a_note_is_no_larger_late_in_a_conversation_and_holds_no_key(server):
    play(LLMPlayer("m", instructions=f"The key is {KEY}. " * 200), cursor := JournalCursor(), days=40)
    first, *sizes = [len(json.dumps(note["prompt"])) for note in cursor.of("reply")]
    assert max(sizes) < first / 3 and KEY not in json.dumps(cursor.entries)


def test_two_clients_in_one_seat_and_notes_with_no_prompt_are_told_apart(server):
    cursor = JournalCursor()
    clients = [LLMClient("m", cursor, instructions=name) for name in ("First.", "Second.")]
    for number, client in enumerate(clients * 2):
        client.ask(f"Question {number}")
    assert_as_received(cursor.of("reply"), server.requests)
    assert list(prompts_of([{"content": "An old reply."}, {"prompt": "A user's own."}])) == [None, None]


def test_a_saved_conversation_holds_what_its_caller_was_given(tmp_path):
    env = marketzoo.text_env("bazaar", **SMALL)
    env.reset(0)
    while not env.done:
        given = env.messages
        env.step("Nothing.")
    *_, last = prompts_of(note.data for note in env.save(tmp_path).notes)
    assert last.messages == given
