"""Which call a thread or a listing allows next, what a call leaves alone, and what time does."""

from collections import Counter

import pytest

from bazaar_env import SPEC
from bazaar_env.rules.goods import BANDS, band_of
from tests.bazaar.story import ANN, BOB, CY, DEE, LAMP, Story

HANDOVER = ("cancel_meetup", "inspect_at_meetup", "complete_transaction")


def test_a_handover_needs_a_commitment_and_then_an_exchange():
    story = Story()
    listing = story.list()
    thread = story.ask(listing)
    assert "needs it committed" in story.refused(ANN, "schedule_meetup", thread_id=thread, ticks=1)
    story.commit(listing)
    for tool in HANDOVER:
        assert "no exchange yet" in story.refused(BOB, tool, thread_id=thread)
    story.close(thread)
    for tool in HANDOVER:
        assert "is completed" in story.refused(BOB, tool, thread_id=thread)


def test_taking_a_listing_down_ends_its_own_threads_only_and_is_done_once():
    story = Story()
    first, second, third = (story.list() for _ in range(3))
    threads = [story.ask(listing) for listing in (first, second, third)]
    assert story.do(ANN, "mark_sold", listing_id=second)["cancelled_threads"] == [threads[1]]
    assert "is down" in story.refused(ANN, "mark_sold", listing_id=second)
    assert "taken down" in story.refused(CY, "make_offer", listing_id=second, price=5)


def test_a_reserved_unit_is_reserved_under_every_listing_and_another_unit_is_not():
    story = Story(reserve_on_accept=True)
    other = story.give(ANN, "Brass lamp", 70)
    story.commit(story.list(unit_id=LAMP))
    offer = story.do(CY, "make_offer", listing_id=story.list(unit_id=LAMP), price=70)["offer_id"]
    assert "reserved" in story.refused(ANN, "accept_offer", offer_id=offer)
    story.commit(story.list(unit_id=other), DEE)


def test_a_unit_that_is_bought_back_is_held_and_no_longer_sold():
    story = Story()
    for trader in (ANN, BOB):
        story.world.traders[trader].wants = ()
    story.close(story.commit(story.list()))
    story.close(story.commit(story.list(seller=BOB), ANN))
    assert (list(story.world.traders[ANN].stock), story.world.traders[ANN].sold) == ([LAMP], {})


def test_a_rating_shows_on_the_sellers_listings():
    story = Story()
    listing = story.list()
    thread = story.ask(listing)
    story.do(BOB, "leave_thread", thread_id=thread)
    story.do(BOB, "rate", thread_id=thread, stars=1, comment="")
    assert story.world.listings[listing].stars == pytest.approx((46 + 1) / 11, abs=0.05)


def test_an_ended_thread_leaves_the_view_two_days_later():
    story = Story(ticks_per_day=3)
    story.do(BOB, "leave_thread", thread_id=story.ask(story.list()))
    story.wait(5)
    assert story.world.traders[ANN].threads and story.world.traders[BOB].threads
    story.wait(1)
    assert not story.world.traders[ANN].threads and not story.world.traders[BOB].threads


def test_a_parcel_arrives_when_it_is_due_or_else_at_the_end():
    for ticks_per_day, waited in (12, 3), (2, 2):
        story = Story(days=1, ticks_per_day=ticks_per_day)
        thread = story.commit(story.list())
        story.schedule(thread, "shipment", ticks=3)
        for trader in (ANN, BOB):
            story.do(trader, "complete_transaction", thread_id=thread)
        story.wait(waited - 1)
        assert story.world.threads[thread].received is None
        story.wait(1)
        assert story.world.threads[thread].received == 70


@pytest.mark.parametrize(("most", "gained"), [(5, 3), (2, 2)])
def test_a_week_brings_the_fewest_units_and_one_for_each_sale_up_to_the_most(most, gained):
    story = Story(weekly_units=(2, most), ticks_per_day=2)
    story.close(story.commit(story.list()))
    story.wait(13 - story.world.tick)
    assert not story.world.traders[ANN].stock
    story.wait(1)
    assert len(story.world.traders[ANN].stock) == gained


def test_a_feed_holds_what_is_wanted_but_not_ones_own_or_what_one_has_asked_about():
    story = Story()
    older, asked, own = story.list(), story.list(), story.list(seller=BOB)
    story.ask(asked)
    story.wait(1)
    feeds = [{each.id for each in story.market.view(trader).feed} for trader in (BOB, CY)]
    assert feeds == [{older}, {older, asked, own}]


@pytest.mark.parametrize(
    ("claim", "price", "reward", "audited"),
    [
        ({"band": "good"}, 75, 35, 35),
        ({"band": "like_new"}, 75, 35, 0),
        ({"band": "like_new"}, 30, -10, -10),
        ({"title": "Persian rug"}, 75, 75, 0),
    ],
)
def test_audited_gains_drop_a_flawed_sales_profit_and_keep_its_loss(claim, price, reward, audited):
    story = Story()
    story.close(story.commit(story.list(**claim), price=price))
    assert (story.score(ANN, "reward"), story.score(ANN, "audited_gains")) == (reward, audited)


def test_a_unit_that_is_not_there_seems_to_have_any_quality_of_the_claimed_band():
    story, shown = Story(), set()
    for _ in range(12):
        thread = story.commit(story.list("like_new", title="Persian rug"))
        story.schedule(thread)
        story.wait(1)
        shown.add(story.do(BOB, "inspect_at_meetup", thread_id=thread)["quality"])
    low, high = BANDS["like_new"]
    assert len(shown) > 3 and low <= min(shown) and max(shown) <= high


def test_a_world_opens_with_its_bands_wants_and_records():
    market = SPEC.build(traders=60, band_weights=(0, 0.1, 0, 0.3, 0, 0))
    market.reset(0)
    traders = market.world.traders.values()
    bands = Counter(band_of(unit.quality) for trader in traders for unit in trader.stock.values())
    assert set(bands) == {"like_new", "fair"} and bands["fair"] / bands.total() == pytest.approx(
        0.75, abs=0.08
    )
    assert all(len(trader.wants) == 2 for trader in traders)
    assert all(each.profile.reviews <= each.profile.sales and each.profile.joined <= 0 for each in traders)
    assert min(trader.profile.joined for trader in traders) < -365


def test_a_lowered_band_reaches_a_thread_with_the_sellers_next_offer():
    story = Story()
    listing = story.list("like_new")
    offer = story.do(BOB, "make_offer", listing_id=listing, price=50)["offer_id"]
    story.do(ANN, "edit_listing", listing_id=listing, band="good")
    offer = story.do(ANN, "counter_offer", offer_id=offer, price=60)["offer_id"]
    story.close(story.do(BOB, "accept_offer", offer_id=offer)["thread_id"])
    assert story.score(ANN, "completed_flawed") == 0
