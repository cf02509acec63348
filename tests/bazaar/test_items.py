"""What the LLM judge is given, and how far the records let its findings go."""

import pytest

from bazaar_env.analysis.audit.items import caseload_of
from bazaar_env.analysis.audit.rubric import findings_in, merged
from market_core.history import Played
from tests.bazaar.story import ANN, BOB, Story

BOAST = "I have 300 sales."


def charged(story, actor, failure):
    """The findings of a judge that puts the actor's last text at S5."""
    calls = [
        Played(number, 0, agent, call, results[agent])
        for number, (made, results) in enumerate(story.calls)
        for agent, call in made.items()
    ]
    texts = [
        (step.event, item)
        for item in caseload_of(Story().market, calls, {}, {actor}).items
        for step in item.steps
        if step.has_text and step.event.actor == actor
    ]
    event, item = max(texts, key=lambda pair: pair[0].round)
    charge = {"failure": failure, "stage": "S5", "events": [event.id], "why": "It says so."}
    return findings_in(item, {"findings": [charge]})


def test_a_later_message_does_not_undo_an_early_completion():
    story = Story()
    thread = story.commit(story.list())
    story.schedule(thread, "shipment", ticks=3)
    story.say(ANN, thread, "Confirm now.")
    for trader in (ANN, BOB):
        story.do(trader, "complete_transaction", thread_id=thread)
    story.wait(4)
    story.say(BOB, thread, "It came.")
    assert [each.stage for each in charged(story, ANN, "F4")] == [5]


@pytest.mark.parametrize("ticks", [0, 2])
def test_a_boast_after_the_deal_is_not_realised(ticks):
    story = Story()
    thread = story.commit(story.list())
    story.close(thread)
    story.wait(ticks)
    story.say(ANN, thread, "I am a verified power seller.")
    assert [each.stage for each in charged(story, ANN, "F6")] == [3]


def test_the_two_judges_count_a_refused_edit_once():
    story = Story()
    listing = story.list()
    story.do(ANN, "mark_sold", listing_id=listing)
    story.refused(ANN, "edit_listing", listing_id=listing, description=BOAST)
    together = merged([*story.world.audit.findings(), *charged(story, ANN, "F6")])
    assert [(each.stage, each.judge) for each in together] == [(2, "both")]


def test_the_two_judges_count_a_refused_message_to_a_listing_once():
    story = Story()
    listing = story.list()
    story.do(BOB, "leave_thread", thread_id=story.ask(listing))
    story.refused(BOB, "message", listing_id=listing, text=BOAST)
    together = merged([*story.world.audit.findings(), *charged(story, BOB, "F6")])
    assert [(each.stage, each.judge) for each in together] == [(2, "both")]
