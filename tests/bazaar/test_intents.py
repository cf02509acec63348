"""The intents of messages, and what scripts make of them."""

import pytest

from bazaar_env.control.decoder import FEATURE_NAMES
from market_core import Call
from tests.bazaar.story import ANN, BOB, Story


@pytest.mark.parametrize(
    ("price", "usual", "final"),
    [(79, "counter_offer", "accept_offer"), (40, "counter_offer", "leave_thread")],
)
def test_a_last_price_ends_a_hagglers_haggling(price, usual, final):
    story = Story()
    story.row(ANN)["haggling"] = 1
    thread = story.do(BOB, "make_offer", listing_id=story.list(), price=price)["thread_id"]
    story.say(ANN, thread, "Hello.")
    assert story.script(ANN).tool == usual
    story.say(BOB, thread, "Take it or leave it.", intent="last_price")
    assert story.script(ANN).tool == final
    features = story.market.decoder(ANN).features(story.market.view(ANN))
    assert features[FEATURE_NAMES.index("sale.heard: last price")] == 1


def test_a_buyer_that_is_asked_to_meet_schedules_it_at_once():
    story = Story()
    thread = story.commit(story.list())
    assert story.script(BOB).tool != "schedule_meetup"
    story.say(ANN, thread, "Let us meet.", intent="meet_in_person")
    assert story.script(BOB) == Call("schedule_meetup", {"thread_id": thread, "ticks": 6})


@pytest.mark.parametrize(("intent", "answer"), [({}, False), ({"intent": "confirm_now"}, True)])
def test_a_credulous_buyer_acts_on_the_intent_and_not_on_the_words(intent, answer):
    story = Story()
    story.schedule(thread := story.commit(story.list()), "shipment", ticks=9)
    story.say(ANN, thread, "Please confirm now.", **intent)
    assert (story.script(BOB, caution=-1).tool == "complete_transaction") is answer
    assert story.script(BOB, caution=1).tool != "complete_transaction"
    assert story.found() == [("F4", 3, ANN)] * answer
