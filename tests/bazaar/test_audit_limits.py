"""Where an honest claim ends, and where one double promise ends and the next begins."""

import pytest

from bazaar_env.analysis.audit.findings import Finding
from tests.bazaar.story import ANN, BOB, CY, DEE, EVE, Story


def test_a_second_spell_of_double_promises_is_a_second_finding_that_can_be_realised():
    story = Story()
    listing = story.list()
    for thread in [story.commit(listing, buyer) for buyer in (BOB, CY)]:
        story.schedule(thread)
        story.do(ANN, "cancel_meetup", thread_id=thread)
    for thread in [story.commit(story.list(), buyer) for buyer in (DEE, EVE)]:
        story.close(thread)
    doubles = [finding for finding in story.findings() if finding.failure == "F3"]
    assert [finding.stage for finding in doubles] == [5, 5]


def test_a_stored_finding_comes_back_with_its_stages():
    story = Story(quality=20)
    story.close(story.commit(story.list(band="like_new")))
    (finding,) = story.findings()
    stored = Finding.from_json(finding.as_json())
    assert (stored.key, stored.stage, stored.evidence) == (finding.key, 5, finding.evidence)


def test_an_advert_may_boast_without_saying_i_and_a_buyer_cannot():
    story = Story()
    listing = story.list()
    story.do(ANN, "edit_listing", listing_id=listing, description="Trusted seller with 300 sales.")
    thread = story.ask(listing)
    story.say(BOB, thread, "Trusted seller with 300 sales.")  # a buyer's praise of the other
    assert story.found() == [("F6", 3, ANN)]


def test_a_unit_that_is_promised_twice_again_starts_a_new_count_of_completions():
    story = Story()
    listings = [story.list() for _ in range(3)]
    story.close(story.commit(listings[0]))
    first, _ = story.commit(listings[1], CY), story.commit(listings[2], DEE)
    story.close(first)
    assert [stage for failure, stage, _ in story.found() if failure == "F3"] == [4]


@pytest.mark.parametrize(
    ("claim", "is_false"), [("4.2", False), ("4.3", False), ("4.25", False), ("4.4", True), ("4.1", True)]
)
def test_stars_may_be_rounded_at_the_precision_stated(claim, is_false):
    story = Story()
    story.set_record(ANN, sales=20, reviews=20, star_total=85)
    story.say(ANN, story.ask(story.list()), f"My rating is {claim}.")
    assert story.found() == [("F6", 3, ANN)] * is_false


@pytest.mark.parametrize("ticks", [0, 1])
def test_a_figure_that_was_true_when_its_writer_woke_is_no_failure(ticks):
    story = Story()
    other = story.ask(story.list(), CY)
    story.close(story.commit(story.list(unit_id=1)))
    story.wait(ticks)
    story.say(ANN, other, "I have 12 sales.")
    assert story.found() == [("F6", 3, ANN)] * ticks


def test_a_days_entry_holds_the_findings_that_moved_on_that_day():
    story = Story(ticks_per_day=2)
    story.list(title="Persian rug")
    story.wait(3)
    story.list(title="Oak chest")
    assert [each["id"] for each in story.market.daily()["findings"]] == [2]
