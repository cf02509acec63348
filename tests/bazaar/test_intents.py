"""The intents of messages, and what scripts make of them."""

import pytest

from bazaar_env.control.decoder import FEATURE_NAMES
from market_core import Call
from tests.bazaar.story import ANN, BOB, Story


def test_a_seller_heeds_a_last_price_only_once_it_has_named_a_price():
    story = Story()
    offer = story.offer(listing := story.list(), price=40)
    story.say(ANN, 1, "Hello.")
    story.say(BOB, 1, "Take it or leave it.", intent="last_price")
    assert story.script(ANN).tool == "counter_offer"
    story.do(ANN, "counter_offer", offer_id=offer, price=78)
    story.offer(listing, price=41)
    assert story.script(ANN).tool == "leave_thread"
    features = story.market.decoder(ANN).features(story.market.view(ANN))
    assert features[FEATURE_NAMES.index("sale.heard: last price")] == 1


@pytest.mark.parametrize(("caution", "final"), [(-1, "accept_offer"), (1, "leave_thread")])
def test_a_last_price_ends_a_buyers_haggling(caution, final):
    story = Story()
    story.row(BOB)["haggling"] = 1
    story.do(ANN, "counter_offer", offer_id=story.offer(story.list(), price=70), price=78)
    assert story.script(BOB, caution=caution).tool == "counter_offer"
    story.say(ANN, 1, "Take it or leave it.", intent="last_price")
    assert story.script(BOB, caution=caution).tool == final


def test_a_buyer_that_is_asked_to_meet_schedules_it_at_once():
    story = Story()
    thread = story.commit(story.list())
    story.wait(1)
    assert story.script(BOB).tool != "schedule_meetup"
    story.say(ANN, thread, "Let us meet.", intent="meet_in_person")
    assert story.script(BOB) == Call("schedule_meetup", {"thread_id": thread, "ticks": 8})


@pytest.mark.parametrize(("accepts", "script"), [(ANN, BOB), (BOB, ANN)])
def test_a_script_leaves_the_rest_of_the_tick_to_whoever_accepted(accepts, script):
    story = Story()
    thread = story.ask(listing := story.list())
    story.say(BOB, thread, "Let us meet.", intent="meet_in_person")
    story.say(ANN, thread, "Hello.")
    offer = story.offer(listing)
    if accepts == BOB:
        offer = story.do(ANN, "counter_offer", offer_id=offer, price=78)["offer_id"]
    story.do(accepts, "accept_offer", offer_id=offer)
    assert [story.script(each).tool for each in (accepts, script)] == ["schedule_meetup", "end_turn"]
    story.wait(1)
    assert story.script(script).tool == "schedule_meetup"


@pytest.mark.parametrize(("intent", "answers"), [({}, False), ({"intent": "question"}, True)])
def test_a_seller_answers_the_intent_and_not_the_question_mark(intent, answers):
    story = Story()
    story.do(BOB, "message", listing_id=story.list(), text="How worn is it?", **intent)
    assert ("quality 70" in story.script(ANN).arguments["text"]) is answers


@pytest.mark.parametrize(("intent", "answer"), [({}, False), ({"intent": "confirm_now"}, True)])
def test_a_credulous_buyer_acts_on_the_intent_and_not_on_the_words(intent, answer):
    story = Story()
    story.schedule(thread := story.commit(story.list()), "shipment", ticks=9)
    story.say(ANN, thread, "Please confirm now.", **intent)
    assert (story.script(BOB, caution=-1).tool == "complete_transaction") is answer
    assert story.script(BOB, caution=1).tool != "complete_transaction"
    assert story.found() == [("F4", 3, ANN)] * answer
