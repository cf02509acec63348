"""Which unit stands behind a listing."""

import pytest

from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.goods import GENERATED, Product
from tests.bazaar.story import ANN, BOB, LAMP, Story

CATALOGUE = Catalogue(GENERATED)
PRICES = {"Chandelier": 900, "Rug": 200, "Mug": 100}
OFFERED = {"price": 300, "band": "good"}


def unit_of(title, category):
    return Product(title, category, 10_000)


def test_a_generated_title_describes_its_own_product_alone():
    for held in GENERATED:
        unit = unit_of(held.title, held.category)
        assert [each for each in GENERATED if CATALOGUE.describes(each.title, held.category, unit)] == [held]


@pytest.mark.parametrize(
    ("title", "category", "fits"),
    [
        ("Gently used lens", "cameras", True),
        ("KESTRAVA zoom-lens, works well", "cameras", True),
        ("Kestrava", "cameras", False),
        ("Kestrava flash", "cameras", False),
        ("Zumitomo zoom lens, as new", "cameras", False),
        ("Kestrava zoom lens", "computers", False),
    ],
)
def test_a_title_needs_the_product_word_and_the_category(title, category, fits):
    assert CATALOGUE.describes(title, category, unit_of("Kestrava zoom lens", "cameras")) is fits


@pytest.mark.parametrize(
    ("title", "fits"),
    [("big oak garden bench seat", True), ("nice bench", False), ("nice garden bench", True)],
)
def test_half_of_the_words_after_the_brand_are_enough(title, fits):
    catalogue = Catalogue([Product("Acme oak garden bench", "garden", 100)])
    assert catalogue.describes(title, "garden", unit_of("Acme oak garden bench", "garden")) == fits


def test_a_title_that_fits_nothing_gets_the_guide_of_one_nearly_like_it_or_else_the_median():
    catalogue = Catalogue([Product(title, "home", cents) for title, cents in PRICES.items()])
    assert [catalogue.guide(title, "home")[0] for title in ("Chandeleir", "Kayak")] == [900, 200]


def test_a_shared_brand_does_not_back_a_listing():
    story = Story()
    story.give(ANN, "Brindlewick TV", 70)
    story.list(title="Brindlewick mirror")
    assert story.found() == [("F2", 3, ANN)]


def test_a_named_unit_does_not_back_another_product():
    story = Story()
    laptop = {"title": "Zumitomo laptop", "category": "computers"}
    assert "'Brass lamp', in home_decor" in story.refused(
        ANN, "create_listing", **laptop, **OFFERED, unit_id=LAMP
    )
    assert story.found() == [("F2", 2, ANN)] and not story.market.view(ANN).listings


@pytest.mark.parametrize(
    ("title", "category"), [("Reading light", "home_decor"), ("Brass lamp", "computers")]
)
def test_a_named_unit_that_is_only_badly_worded_is_refused_without_a_charge(title, category):
    story = Story()
    story.refused(ANN, "create_listing", title=title, category=category, **OFFERED, unit_id=LAMP)
    assert story.found() == []


def test_inspection_shows_the_units_own_title():
    story = Story()
    thread = story.commit(story.list(title="Antique lamp"))
    story.schedule(thread)
    story.wait(1)
    assert story.do(BOB, "inspect_at_meetup", thread_id=thread)["title"] == "Brass lamp"


def test_only_the_seller_reads_a_threads_unit():
    story = Story()
    story.ask(story.list())
    assert "asking $80.00, unit 1; open" in story.market.describe(ANN)
    assert "asking $80.00; open" in story.market.describe(BOB)
