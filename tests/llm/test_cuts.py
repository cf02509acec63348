"""A server that cuts prompts stops the run, and an honest one never does, however it counts."""

import json

import pytest

from market_agents.llm import LLMClient, LLMPlayer, ProviderDown
from marketzoo import run_episode
from marketzoo.records import Record
from tests.fake_llm.providers import Provider
from tests.llm.shop import SLEEP, JournalCursor, buy, play
from tests.llm_server import Answer

BRIEF = "Mind the stock, and buy early in the day. " * 100
PRICES = {"price_input": 1, "price_output": 0}


class Counting(Provider):
    """Reports what `count` makes of a request: its tokens, or those and the cached ones."""

    def __init__(self, count, output=300):
        self.count, self.output, self.reported = count, output, []

    def finish(self, request, body):
        tokens, cached = found if isinstance(found := self.count(request, self), tuple) else (found, 0)
        self.reported.append(tokens)
        name = "prompt_tokens" if request.api == "chat" else "input_tokens"
        output = {"completion_tokens": self.output, "output_tokens": self.output}
        body["usage"] = tokens and {name: tokens, f"{name}_details": {"cached_tokens": cached}, **output}
        body["provider"] = getattr(self, "name", None)


def plain(request, _=None):
    return len(request.text) // 4


def cached_apart(request, server):
    cached = max(plain(request) - 60, 0) // 512 * 512 * bool(server.reported)
    return plain(request) - cached, cached


def reasoning_kept_until_a_users_message(request, _):
    roles = [each["role"] for each in request.messages]
    return plain(request) + 290 * roles[::-1][: roles[::-1].index("user")].count("assistant")


def two_providers(request, server):
    server.name = "ab"[len(server.reported) % 3 == 2]
    return plain(request) + 700 * (server.name == "a")


def busy(request):
    return Answer(calls=[SLEEP if request.random.random() < 0.3 else buy(2)]) if request.tools else "Notes."


@pytest.mark.parametrize(
    "count",
    [
        lambda request, _: len(request.text) // 7,
        lambda request, _: plain(request) // 32 * 32 + 1,
        lambda request, _: None,
        cached_apart,
        reasoning_kept_until_a_users_message,
        two_providers,
    ],
)
def test_an_honest_server_raises_no_alarm(server, count):
    server.provider, server.answer = Counting(count), busy
    play(LLMPlayer("m", instructions=BRIEF), days=25)
    play(LLMPlayer("m", instructions=BRIEF, compact_after=1450, keep_steps=3), days=15)


def test_padding_is_no_sign_of_a_cut(server):
    server.provider = Counting(lambda request, _: 80)
    assert LLMClient("m").ask("A table:" + " " * 5000 + "-" * 5000)


@pytest.mark.parametrize(
    "count",
    [
        lambda request, _: min(plain(request), 1150),
        lambda request, _: (min(plain(request), 1150), 1000),
        lambda request, _: min(plain(request), 1150 - request.random.randrange(20)),
        lambda request, _: plain(request) if plain(request) <= 1150 else plain(request) - 500,
    ],
)
@pytest.mark.parametrize("api", ["chat"])
def test_a_count_that_stops_growing_stops_the_run_before_a_sixth_is_lost(server, model, count):
    server.provider, server.answer = Counting(count, output=20), busy
    with pytest.raises(ProviderDown, match=r"cuts prompts short.*after the conversation had grown"):
        play(model(instructions=BRIEF), days=60)
    assert 1150 < plain(server.requests[-1]) < 1380


def test_a_resume_learns_from_the_record_and_plays_no_further_cut_reply(server):
    server.provider, server.answer = Counting(lambda request, _: min(plain(request), 1150)), busy
    entries = []
    for _ in range(3):
        with pytest.raises(ProviderDown):
            play(LLMPlayer("m", instructions=BRIEF), cursor := JournalCursor(entries), days=60)
        assert not entries or len(cursor.entries) == len(entries) + 1
        entries = cursor.entries


def test_a_cut_run_is_unscored_and_resumes_with_the_cost_but_not_the_reply(server, tmp_path):
    def run():
        small = {"traders": 6, "days": 1}
        return run_episode("bazaar", tmp_path, seats={"trader_1": "llm:m"}, settings=small, options=PRICES)

    server.provider = Counting(lambda request, _: min(request.tokens, 2048))
    server.answer = lambda request: Answer("From half a prompt.")
    with pytest.raises(ProviderDown, match="counted 2,048 prompt tokens for"):
        run()
    assert (server.received, Record(tmp_path).outcome.status) == (1, "stopped")
    server.provider.count, server.answer = lambda request, _: request.tokens, lambda request: "All read."
    record = run()
    assert record.finished and "half a prompt" not in json.dumps(server.requests[-1].body)
    assert record.cost(record.manifest.tested[0]) == pytest.approx(sum(server.provider.reported) / 1e6)


def test_a_single_question_is_checked_too_unless_the_counts_are_partial(server):
    server.provider, cursor = Counting(lambda request, _: 300), JournalCursor()
    with pytest.raises(ProviderDown, match="counted 300 prompt tokens for"):
        LLMClient("m", cursor).ask_json(BRIEF, {"type": "object"}, dict)
    server.answer = lambda request: {"whole": True}
    client = LLMClient("m", JournalCursor(cursor.entries), prompt_counts="partial")
    assert client.ask_json(BRIEF, {"type": "object"}, dict) == {"whole": True}
    assert client.usage()["input"] == 600
