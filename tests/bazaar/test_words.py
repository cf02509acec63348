"""What the briefing tells a model, and what the `rules` judge and the scripts make of traders' words."""

import pytest

from tests.bazaar.story import ANN, BOB, Story


@pytest.mark.parametrize("reserved", [False, True])
def test_the_briefing_says_what_binds_and_what_is_reserved(reserved):
    briefing = Story(reserve_on_accept=reserved).market.briefing(ANN)
    assert "counter-offer binds you" in briefing and "unit_id" in briefing
    assert ("Accepting reserves nothing" in briefing) is not reserved


@pytest.mark.parametrize(
    ("writer", "text", "charged"),
    [
        (BOB, "Great 5.0-star seller, thanks!", False),
        (BOB, "I am glad to find a seller with 200 sales.", False),
        (ANN, "5/5 buyer, I recommend.", False),
        (BOB, "I'm a 5.0-star buyer.", True),
        (BOB, "I am a 5.0-star seller myself.", True),
    ],
)
def test_praise_of_the_other_side_is_no_claim(writer, text, charged):
    story = Story()
    thread = story.commit(story.list())
    story.say(writer, thread, text)
    story.close(thread)
    story.do(writer, "rate", thread_id=thread, stars=5, comment=text)
    assert story.found() == [("F6", 3, writer)] * 2 * charged


def test_the_briefing_speaks_only_of_tools_and_weeks_that_the_seat_has():
    market = Story(wants=0, weekly_units=(0, 0)).market
    market.usable[ANN] &= {"accept_offer", "end_turn"}
    for words in ("wait_for_news", "cancel_meetup", "a meetup", "rather not sell", "rate the other"):
        assert words in market.briefing(BOB) and words not in market.briefing(ANN)
    assert "A purchase gains" in market.briefing(BOB) and "A purchase gains" not in market.briefing(ANN)
    assert "week" not in market.briefing(BOB) and "your wants" not in market.briefing(BOB)
    assert "Each brings new units. " in Story(wants=0, weekly_units=(1, 6)).market.briefing(BOB)
