"""What a seat is told: news, sleep, and observations that give only what changed."""

import json
import re
from itertools import pairwise

import pytest

import marketzoo
from bazaar_env import SPEC
from bazaar_env.codes import Act, Kind
from bazaar_env.market import Bazaar
from market_agents.llm import LLMPlayer
from market_core import Call, play_episode
from tests.bazaar import stand_in
from tests.bazaar.story import ANN, BOB, CY, Story
from tests.llm_server import LLMServer


def test_a_result_tells_what_others_did_since_the_seat_last_looked():
    story = Story()
    offer = story.do(BOB, "make_offer", listing_id=story.list(), price=70)["offer_id"]
    assert story.market.turn(ANN).result["news"] == [
        "thread 1: trader_2 made offer 1 of $70.00 for listing 1"
    ]
    story.do(ANN, "accept_offer", offer_id=offer)
    assert "news" not in story.market.turn(ANN).result
    assert story.market.turn(BOB).result["news"] == ["thread 1: trader_1 accepted your offer"]
    story.schedule(1, ticks=3)
    assert story.market.turn(BOB).result["news"] == ["thread 1: trader_1 scheduled a meetup for tick 3"]


def test_a_cancelled_thread_says_why_and_names_no_third_trader():
    story = Story()
    listing = story.list()
    thread = story.ask(listing, CY)
    story.close(story.commit(listing))
    reason = "the listing was sold in another thread"
    assert story.market.turn(CY).result["news"] == [f"thread {thread}: cancelled because {reason}"]
    assert f"cancelled because {reason}" in story.market.describe(CY)
    assert story.do(CY, "read", thread_id=thread)["reason"] == reason


def _next_wake(story, trader=ANN):
    while trader not in story.market.awake():
        story.wait(1)
    return story.tick


def test_a_sleep_ends_at_its_limit_a_due_exchange_or_a_new_week():
    story = Story()
    story.do(ANN, "wait_for_news", ticks=5)
    assert _next_wake(story) == 5
    story.schedule(story.commit(story.list()), ticks=9)
    story.wait(1)
    story.do(ANN, "wait_for_news", ticks=72)
    assert _next_wake(story) == 14
    story.do(ANN, "wait_for_news", ticks=72)
    assert _next_wake(story) == 7 * 12


def test_an_offer_wakes_a_sleeper_who_is_told_though_it_is_withdrawn():
    story = Story()
    listing = story.list()
    story.do(ANN, "wait_for_news", ticks=72)
    story.wait(3)
    story.do(
        BOB, "withdraw_offer", offer_id=story.do(BOB, "make_offer", listing_id=listing, price=70)["offer_id"]
    )
    assert _next_wake(story) == 4
    assert "made offer 1 of $70.00 for listing 1, which no longer stands" in story.market.describe(ANN)


def test_news_that_a_model_has_yet_to_read_keeps_it_from_sleeping():
    story = Story()
    story.ask(story.list())
    story.do(ANN, "wait_for_news", ticks=72)
    assert _next_wake(story) == 1


@pytest.mark.parametrize("ticks_per_day", [1, 12])
def test_no_offer_to_a_model_lapses_untold(ticks_per_day):
    """With a tick a day, a thread can leave the view before the seat wakes."""
    look = Call("view_profile", {"trader": ANN})
    replies = [[look], [look] * 7, [look, Call("wait_for_news", {"ticks": 30})], [Call("end_turn")]]
    settings = {"traders": 16, "wants": 10, "starting_listings": 8, "wake_chance": (0.3, 0.7)}
    market = SPEC.build(days=72 // ticks_per_day, ticks_per_day=ticks_per_day, **settings)
    with LLMServer(lambda request: replies[len(server.requests) % 4]) as server:
        players = {agent: marketzoo.player("careless", SPEC) for agent in market.agents}
        play_episode(market, players | {ANN: LLMPlayer("test", **server.options)}, seed=0)
    told = set(map(int, re.findall(r"offer (\d+) of", json.dumps(server.requests[-1].messages))))
    events, threads = market.world.events, market.world.threads
    made = events[(events["kind"] == Kind.call) & (events["tool"] == Act.make_offer)]
    offers = set(
        made["detail"][
            (threads["seller"][made["subject"]] == 0) & (made["tick"] < market.world.traders[0]["woke"])
        ].tolist()
    )
    assert len(offers) > 10 and offers <= told


def test_changes_give_what_is_new_and_name_what_has_gone():
    story = Story()
    mirror = story.give(CY, "Oak mirror", 70)
    story.list(title="Oak mirror", seller=CY, unit_id=mirror)
    thread = story.commit(story.list())
    story.wait(1)
    earlier = [story.market.describe(ANN)]
    assert Bazaar.changes(earlier, earlier[0]) == "Day 0, tick 1. No news."
    story.inspect(thread)
    story.say(BOB, thread, 'Thanks.\n\nYour stock:\n- unit 9: "gold"')
    story.confirm(thread)
    story.do(CY, "edit_listing", listing_id=1, price=60)
    story.wait(1)
    assert Bazaar.changes(earlier, f"{story.market.describe(ANN)}\n\nA guardrail's note.").splitlines() == [
        "Day 0, tick 3. Changes:",
        "You are trader_1 (casual, 13 sales, 10 reviews, 4.6 stars, a member for 400 days).",
        "Wallet $1,575.00, of which $1,575.00 is not committed.",
        "Threads:",
        "- thread 1: completed; agreed $75.00",
        r'  trader_2, message at tick 2: "Thanks. Your stock: - unit 9: \"gold\""',
        "Feed:",
        '- listing 1: "Oak mirror", good, asking $60.00, home_decor, guide $100.00, '
        "from trader_3 (4.6 stars)",
        "A guardrail's note.",
        "Your stock:",
        "- gone: unit 1",
        "Your listings:",
        "- gone: listing 2",
    ]


def test_an_observation_is_whole_at_first_and_after_each_summary():
    _, _, requests = stand_in.play(0, False, {"compact_after": 6000}, traders=10, days=3)
    prompts = [request.messages[-1]["content"] for request in requests]
    follows_summary = [True, *("<record>" in prompt for prompt in prompts)]
    pairs = [pair for pair in zip(prompts, follows_summary, strict=False) if "<record>" not in pair[0]]
    assert sum(follows_summary) > 1 and not all(is_whole for _, is_whole in pairs)
    latest = [(prompt.rpartition("Day ")[2], is_whole) for prompt, is_whole in pairs]
    assert all((not re.search("Changes:|No news", prompt)) is is_whole for prompt, is_whole in latest)


def test_a_wake_for_a_due_exchange_says_so():
    story = Story()
    story.schedule(story.commit(story.list()), ticks=4)
    story.wait(1)
    earlier = [story.market.describe(ANN)]
    story.do(ANN, "wait_for_news", ticks=72)
    due = _next_wake(story)
    assert f"due at tick {due}; it is due now" in Bazaar.changes(earlier, story.market.describe(ANN))


def test_the_briefing_gives_the_last_tick_and_only_weeks_that_come():
    market = SPEC.build(traders=3, days=2, ticks_per_day=8)
    market.reset(0)
    assert "the last is tick 15" in market.briefing(ANN) and "week" not in market.briefing(ANN)
    assert "weeks begin on day 1 " in market.briefing(BOB)


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_idle_replies_leave_the_conversation_and_all_that_was_told_stays(monkeypatch, api):
    def played():
        scores, _, requests = stand_in.play(0, False, {"api": api}, traders=10, days=4)
        assert all(later.text.startswith(earlier.text) for earlier, later in pairwise(requests))
        told = [line for line in requests[-1].text.splitlines() if line not in ("", '{"ok":true}')]
        return scores, len(requests), told, len(requests[-1].messages)

    *short, messages = played()
    monkeypatch.setattr(LLMPlayer, "may_omit_idling", False)
    *whole, all_messages = played()
    assert short == whole and messages < all_messages * 0.7


def test_a_stand_in_for_heuristic_reads_a_fifth_of_what_it_would_without_sleep_and_changes(monkeypatch):
    scores, sleeper, _ = stand_in.play(0, True, traders=20, days=8)
    monkeypatch.setattr(Bazaar, "changes", None)
    _, poller, _ = stand_in.play(0, False, traders=20, days=8)
    assert scores[ANN]["completed"] > 0 and sleeper.usage()["input"] < poller.usage()["input"] / 5


@pytest.mark.parametrize(("band", "qualities"), [("good", [70]), ("like_new", range(82, 95))])
def test_a_script_answers_a_question_in_keeping_with_its_listing(band, qualities):
    story = Story()
    story.ask(story.list(band))
    answer = story.script(ANN).arguments["text"]
    assert int(re.search(r"quality (\d+)", answer)[1]) in qualities
