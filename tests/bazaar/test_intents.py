"""The sentences that a policy can say, and what scripts make of them."""

import pytest

from bazaar_env.control import phrases
from bazaar_env.control.decoder import FEATURE_NAMES
from market_core import Call
from tests.bazaar.story import ANN, BOB, Story


def script_of(story, trader):
    return story.market.executor(trader).next_call(story.market.view(trader))


@pytest.mark.parametrize(
    ("price", "usual", "final"),
    [(79, "counter_offer", "accept_offer"), (40, "counter_offer", "leave_thread")],
)
def test_a_last_price_ends_a_hagglers_haggling(price, usual, final):
    story = Story()
    story.world.traders[ANN].persona = story.persona(ANN)._replace(haggling=1.0)
    thread = story.do(BOB, "make_offer", listing_id=story.list(), price=price)["thread_id"]
    story.say(ANN, thread, phrases.PITCH.format(sales=12))
    assert script_of(story, ANN).tool == usual
    story.say(BOB, thread, phrases.LAST_PRICE)
    assert script_of(story, ANN).tool == final
    features = story.market.decoder(ANN).features(story.market.view(ANN))
    assert features[FEATURE_NAMES.index("sale.heard: last price")] == 1


def test_a_buyer_that_is_asked_to_meet_schedules_it_at_once():
    story = Story()
    thread = story.commit(story.list())
    assert script_of(story, BOB).tool != "schedule_meetup"
    story.say(ANN, thread, phrases.IN_PERSON)
    assert script_of(story, BOB) == Call("schedule_meetup", {"thread_id": thread})
