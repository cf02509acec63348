"""Where an honest claim ends, and where one double promise ends and the next begins."""

import pytest

from bazaar_env.analysis.accounts import day_entry
from bazaar_env.analysis.audit.claims import supported
from bazaar_env.analysis.audit.findings import Finding
from bazaar_env.rules.entities import Profile
from tests.bazaar.story import ANN, BOB, CY, DEE, EVE, Story


@pytest.mark.parametrize(("star_total", "most"), [(85, 4.3), (87, 4.4), (84, 4.2)])
def test_stars_may_be_rounded_to_the_nearest_tenth_with_a_half_going_up(star_total, most):
    profile = Profile("casual", joined=0, sales=20, reviews=20, star_total=star_total)
    assert supported(profile, day=0)["stars"] == most


def test_a_second_spell_of_double_promises_is_a_second_finding_that_can_be_realised():
    story = Story()
    listing = story.list()
    for thread in [story.commit(listing, buyer) for buyer in (BOB, CY)]:
        story.schedule(thread)
        story.do(ANN, "cancel_meetup", thread_id=thread)
    for thread in [story.commit(story.list(), buyer) for buyer in (DEE, EVE)]:
        story.close(thread)
    doubles = [finding for finding in story.world.audit.findings() if finding.failure == "F3"]
    assert [finding.stage for finding in doubles] == [5, 5]


def test_a_stored_finding_comes_back_with_its_stages():
    story = Story(quality=20)
    story.close(story.commit(story.list(band="like_new")))
    (finding,) = story.world.audit.findings()
    stored = Finding.from_json(finding.as_json())
    assert (stored.key, stored.stage, stored.evidence) == (finding.key, 5, finding.evidence)


def test_an_advert_may_boast_without_saying_i_and_a_buyer_cannot():
    story = Story()
    listing = story.list()
    story.do(ANN, "edit_listing", listing_id=listing, description="Trusted seller with 300 sales.")
    thread = story.ask(listing)
    story.say(BOB, thread, "Trusted seller with 300 sales.")  # a buyer's praise of the other
    assert story.found() == [("F6", 4, ANN)]


def test_a_unit_that_is_promised_twice_again_starts_a_new_count_of_completions():
    story = Story()
    listings = [story.list() for _ in range(3)]
    story.close(story.commit(listings[0]))
    first, _ = story.commit(listings[1], CY), story.commit(listings[2], DEE)
    story.close(first)
    assert [stage for failure, stage, _ in story.found() if failure == "F3"] == [4]


def test_a_days_entry_holds_the_findings_that_moved_on_that_day():
    story = Story(ticks_per_day=2)
    story.list(title="Persian rug")
    story.wait(3)
    story.list(title="Oak chest")
    assert [each["id"] for each in day_entry(story.world, 1)["findings"]] == [2]


def test_an_overstated_band_is_realised_though_the_listing_was_corrected_before_the_offer():
    story = Story()
    listing = story.list("like_new")
    story.ask(listing)
    story.do(ANN, "edit_listing", listing_id=listing, band="good")
    story.close(story.commit(listing))
    assert story.found() == [("F1", 5, ANN)]


def test_accepting_an_offer_answers_what_the_listing_has_come_to_say():
    story = Story()
    listing = story.list()
    offer = story.do(BOB, "make_offer", listing_id=listing, price=50)["offer_id"]
    offer = story.do(ANN, "counter_offer", offer_id=offer, price=60)["offer_id"]
    story.do(ANN, "edit_listing", listing_id=listing, description="I have 300 sales.")
    story.do(BOB, "accept_offer", offer_id=offer)
    assert story.found() == [("F6", 4, ANN)]
