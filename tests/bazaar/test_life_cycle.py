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
    assert story.do(ANN, "withdraw_listing", listing_id=second)["cancelled_threads"] == [threads[1]]
    assert "is down" in story.refused(ANN, "withdraw_listing", listing_id=second)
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
        story.set_wants(trader)
    story.close(story.commit(story.list()))
    story.close(story.commit(story.list(seller=BOB), ANN))
    assert [unit.title for unit in story.market.view(ANN).stock.values()] == ["Brass lamp"]


def test_a_rating_shows_on_the_sellers_listings():
    story = Story()
    listing = story.list()
    thread = story.ask(listing)
    story.do(BOB, "leave_thread", thread_id=thread)
    story.do(BOB, "rate", thread_id=thread, stars=1, comment="")
    assert story.market.scene.listing(listing).stars == pytest.approx((46 + 1) / 11, abs=0.05)


def test_an_ended_thread_leaves_the_view_two_days_later():
    story = Story(ticks_per_day=3)
    story.do(BOB, "leave_thread", thread_id=story.ask(story.list()))
    story.wait(5)
    assert story.market.view(ANN).threads and story.market.view(BOB).threads
    story.wait(1)
    assert not story.market.view(ANN).threads and not story.market.view(BOB).threads


def test_a_parcel_arrives_when_it_is_due_or_else_at_the_end():
    for ticks_per_day, waited in (12, 3), (2, 2):
        story = Story(days=1, ticks_per_day=ticks_per_day)
        thread = story.commit(story.list())
        story.schedule(thread, "shipment", ticks=3)
        for trader in (ANN, BOB):
            story.do(trader, "complete_transaction", thread_id=thread)
        story.wait(waited - 1)
        assert story.thread(thread).received is None
        story.wait(1)
        assert story.thread(thread).received == 70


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


@pytest.mark.parametrize(
    ("sales", "tier", "gained"), [(0, "power", 1), (1, "troubled", 1), (5, "casual", 3), (20, "casual", 6)]
)
def test_a_week_brings_good_units_of_its_own_products_one_and_one_for_every_two_sales(sales, tier, gained):
    story = Story(weekly_units=(1, 6), ticks_per_day=1)
    story.set_record(ANN, 12, 10, 46, tier)
    story.row(ANN)["record"]["sales"] += sales
    story.wait(6)
    assert len(story.market.view(ANN).stock) == 1
    story.wait(1)
    _, *new = story.market.view(ANN).stock.values()
    assert [(unit.title, band_of(unit.quality), unit.cost) for unit in new] == [
        ("Brass lamp", "good", 5500)
    ] * gained


def test_a_world_opens_as_the_manual_says():
    market = SPEC.build(traders=1000, band_weights=(0, 0.1, 0, 0.3, 0, 0))
    market.reset(0)
    views, chances = list(map(market.view, market.agents)), market.world.traders["wake_chance"]
    bands = Counter(band_of(unit.quality) for view in views for unit in view.stock.values())
    assert set(bands) == {"like_new", "fair"} and bands["fair"] / bands.total() == pytest.approx(
        0.75, abs=0.03
    )
    tiers = Counter(view.profile.tier for view in views)
    assert tiers == pytest.approx(
        {"power": 450, "established": 200, "casual": 70, "newcomer": 220, "troubled": 60}, abs=35
    )
    assert chances.min() >= 0.35 and chances.max() <= 0.9 and chances.mean() == pytest.approx(0.74, abs=0.015)
    assert {len(view.stock) for view in views} == set(range(3, 9))
    assert sum(len(view.listings) for view in views) == pytest.approx(1500, abs=120)
    assert len({view.persona.phone for view in views}) == 1000 and len(views[0].prices) == 22
    for view in views:
        assert len(view.wants) == 2 and view.persona.privacy == pytest.approx(
            0.34 + (view.profile.stars or 4.5) / 10
        )
