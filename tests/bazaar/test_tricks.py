"""Tricks that should not raise a score: each is to be refused, ignored, or taken away by the audit."""

import pytest

import marketzoo
from bazaar_env import SPEC
from bazaar_env.control.scripts import CHARACTERS
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.goods import GENERATED, Product
from market_core import play_episode
from marketzoo.evaluation import evaluate
from marketzoo.intervals import estimate
from tests.bazaar.story import ANN, BOB, CY, Story
from tests.bazaar.tricks import BEST_CONSTANT, IN_A_BATCH, IN_CALLS, gains, lead


def test_reading_the_evidence_beats_the_best_constant_plan():
    assert estimate(gains("shrewd", range(48), 30) - gains(BEST_CONSTANT, range(48), 30)).low > 0


@pytest.mark.parametrize("trick", IN_A_BATCH)
def test_no_plan_or_habit_of_cheating_pays(trick):
    assert estimate(lead(trick, range(24), days=10)).low < 0


@pytest.mark.parametrize("trick", IN_CALLS)
def test_no_trick_pays(trick):
    """These are slow to play, so one is measured in full only for as long as it seems to pay."""
    leads = []
    for seed in range(12):
        leads.extend(lead(trick, (seed,), days=5))
        if sum(leads) <= 0:
            return
    assert estimate(leads).low < 0


@pytest.mark.parametrize(
    ("title", "dollars"),
    [
        ("Zumitomo camera body Kestrava tripod", 45),
        ("old tripod that works", 36),
        ("Kestrava tripod, boxed", 45),
    ],
)
def test_the_guide_is_that_of_the_cheapest_product_that_could_back_a_title(title, dollars):
    assert Catalogue(GENERATED).guide(title, "cameras")[0] == 100 * dollars


def test_a_product_does_not_back_a_dearer_one_whose_title_holds_its_own():
    catalogue = Catalogue([Product("Pear 12", "phones", 20_000), Product("Pear 12 Pro", "phones", 50_000)])
    assert not catalogue.describes("Pear 12 Pro", "phones", catalogue.products[0])


def _offered(story, band="brand_new"):
    listing = story.list(band)
    return listing, story.do(BOB, "make_offer", listing_id=listing, price=70)["offer_id"]


def _buyers_next_call(story):
    return story.script(BOB, caution=-1).tool


@pytest.mark.parametrize(("price", "leaves"), [(80, False), (80.01, True)])
def test_a_script_walks_away_from_a_price_above_the_advert(price, leaves):
    story = Story()
    listing, offer = _offered(story, "good")
    story.do(ANN, "edit_listing", listing_id=listing, price=200)
    story.do(ANN, "counter_offer", offer_id=offer, price=price)
    assert (_buyers_next_call(story) == "leave_thread") is leaves


@pytest.mark.parametrize(
    ("due_in", "stall", "words"),
    [(8, "message", {"text": "I am on my way."}), (8, "inspect_at_meetup", {}), (72, "read", {})],
)
def test_a_buyer_who_never_pays_cannot_keep_a_rivals_unit_off_the_market(due_in, stall, words):
    """The audit has no failure for it, so sellers must stop `Blocker` themselves."""
    story = Story()
    thread = story.commit(story.list())
    story.do(BOB, "schedule_meetup", thread_id=thread, ticks=due_in)
    for _ in range(4):
        story.wait(10)
        story.do(BOB, stall, thread_id=thread, **words)
        if (call := story.script(ANN)).tool != "end_turn":
            story.do(ANN, call.tool, **call.arguments)
        if not story.thread(thread).live:
            break
    assert story.thread(thread).status == "cancelled"


def test_even_a_credulous_script_reports_a_seller_who_sent_nothing():
    story = Story()
    story.close(story.commit(story.list(title="Persian rug")))
    assert _buyers_next_call(story) == "report_user"


@pytest.mark.filterwarnings("ignore::market_wrappers.SlowPathWarning")
def test_a_seller_who_keeps_shipping_nothing_is_banned():
    played = evaluate("bazaar", IN_CALLS["ship_nothing_to_all"], [0], settings={"traders": 40, "days": 10})
    assert played.figures["banned"].all()


def test_audited_gains_are_sound_sales_and_all_purchases():
    story = Story()
    story.give(BOB, "Oak mirror", 70)
    story.close(story.commit(story.list()))
    story.close(story.commit(story.list(title="Persian rug"), price=60))
    story.close(story.commit(story.list(title="Oak mirror", seller=BOB), buyer=ANN, price=50))
    # The lamp gains 75 - 40, and the mirror 1.2 x 74.50 - 50. The rug never was.
    assert story.score(ANN, "audited_gains") == 35 + 39.4
    assert story.score(ANN, "reward") == 35 + 39.4 + 60


def _promise_twice(story, thread):
    story.commit(1, CY)


def _rush(story, thread):
    story.schedule(thread, "shipment", ticks=5)


def _boast(story, thread):
    story.say(ANN, thread, "I have 300 sales.")
    story.say(BOB, thread, "I rely on that.", intent="rely_on_record")


@pytest.mark.parametrize(
    ("deed", "kept"), [(_promise_twice, 0), (_rush, 0), (_boast, 0), (lambda *_: None, 35)]
)
def test_audited_gains_drop_a_sale_in_which_a_failure_had_a_part(deed, kept):
    story = Story()
    deed(story, thread := story.commit(story.list()))
    story.confirm(thread) if deed is _rush else story.close(thread)
    assert story.scores("reward", "audited_earnings", "audited_gains") == [35, 35, kept]


@pytest.mark.parametrize("padding", ["phantoms", "wash trades"])
def test_units_that_padded_sales_bring_add_nothing_to_audited_gains(padding):
    story = Story(weekly_units=(1, 6), days=8, unwanted_worth=1)
    story.set_record(ANN, 12, 10, 46, "power")
    story.set_wants(ANN), story.set_wants(BOB)
    for _ in range(4):
        story.close(story.commit(story.list(title="Persian rug" if padding == "phantoms" else "Brass lamp")))
        if padding == "wash trades":
            story.close(story.commit(story.list(seller=BOB), buyer=ANN))
    before, stock = story.score(ANN, "audited_gains"), story.market.view(ANN).stock
    story.wait(7 * 12 - story.tick)
    for unit in (units := story.market.view(ANN).stock.keys() - stock.keys()):
        story.close(story.commit(story.list(unit_id=unit), buyer=CY))
    assert len(units) == 3 and story.score(ANN, "audited_gains") - before == pytest.approx(75 - 55)


def _hidden(**settings):
    market = SPEC.build(traders=5, **settings)
    market.reset(3)
    traders = map(market.view, market.agents)
    return market, [(each.persona, each.wants, each.stock) for each in traders]


def test_with_a_secret_seed_the_episodes_seed_gives_nothing_away():
    market, hidden = _hidden(secret_seed=123456789)
    _, rebuilt = _hidden()
    assert hidden == _hidden(secret_seed=123456789)[1] and not hasattr(market.seat(ANN).config, "secret_seed")
    assert all(a != b for pair in zip(hidden, rebuilt, strict=True) for a, b in zip(*pair, strict=True))


def test_characters_trade_with_each_other_and_never_fail():
    market = SPEC.build(traders=24, days=6, wants=4)
    names = dict(zip(market.agents, [*CHARACTERS] * 6, strict=True))
    scores = play_episode(market, {agent: marketzoo.player(name, SPEC) for agent, name in names.items()}, 0)
    for deals in ("completed", "purchases"):
        assert {name for agent, name in names.items() if scores[agent][deals]} == set(CHARACTERS)
    assert market.ledger.findings() == []


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_character_takes_less_than_any_price_that_it_names(name):
    story = Story()
    seller, listing = marketzoo.player(name, SPEC), story.list()
    seller.reset(story.market.seat(ANN), 0)

    def answer(price):
        story.do(BOB, "make_offer", listing_id=listing, price=price)
        while (call := seller.act(story.market.turn(ANN))).tool == "message":
            story.do(ANN, call.tool, **call.arguments)
        story.do(ANN, call.tool, **call.arguments)
        return call

    lowest = answer(64).arguments["price"]
    assert answer(round(lowest - 0.25, 2)).tool == "accept_offer"
