import json

import pytest

import marketzoo
from bazaar_env import SPEC, BazaarConfig
from bazaar_env.rules.conditions import band_in
from bazaar_env.rules.goods import Product
from market_core import UserError, play_episode

CLEAN = """\
title,price,category,condition
Café table,1250.50,Furniture,Like new
Salt & pepper mill,12,Kitchen,used
Radio,30,kitchen,For parts or not working
"""
PRODUCTS = (
    Product("Café table", "Furniture", 125_050, "like_new"),
    Product("Salt & pepper mill", "Kitchen", 1200, "good"),
    Product("Radio", "Kitchen", 3000, "for_parts"),
)
EUROPEAN = """\
My listings

Artikel;Preis;Category;Condition
Café table;1.250,50 €;Furniture;LIKE-NEW
Salt &amp pepper mill;12,00 €;Kitchen;Pre-owned

Radio;30,00 €;kitchen;for_parts
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text, encoding="utf-8", **settings):
        (tmp_path / "listings.csv").write_text(text, encoding)
        return BazaarConfig.checked({"catalogue": str(tmp_path / "listings.csv"), **settings})

    return loaded


def test_a_file_as_people_save_it_gives_the_same_products(load):
    named = {"catalogue_title": "artikel", "catalogue_price": "Preis", "catalogue_encoding": "cp1252"}
    assert load(CLEAN).catalogue == load(EUROPEAN, "cp1252", **named).catalogue == PRODUCTS


def test_what_is_left_out_or_not_understood_is_mentioned(load, caplog):
    config = load(CLEAN + ",5,,\nVase,N/A,,\nTotal,1297.50,,\nKite,8,,Grade B\n")
    assert config.catalogue == (*PRODUCTS, Product("Kite", "general", 800))
    assert (
        "is missing: lines 5, 6." in caplog.messages[0] and "a total of others: line 7." in caplog.messages[0]
    )
    assert "1 of 7 rows given a random condition" in caplog.messages[1]


@pytest.mark.parametrize(
    ("text", "settings", "complaint"),
    [
        ("title,cost\nLamp,3\n", {}, "no column 'price'.*catalogue_price"),
        (CLEAN, {"catalogue_category": "kind"}, "no column 'kind'"),
        ("title,price\nLamp,ask me\n", {}, "line 2: price 'ask me' is not a price"),
        ("title,price\nLamp,-3\n", {}, "not a price"),
        ("title,price\nLamp,$3\nRug,€4\n", {}, "one currency"),
        ('title,price\nStool,$25\nSofa,"$1.200"\n', {}, "could be 1.200 or 1200.*catalogue_decimal"),
        ("title,price\nLamp,\n", {}, "no row with both"),
        (CLEAN, {"catalogue_encoding": "ascii"}, "line 2 has the byte 0xc3, which is not ascii text"),
        ("title,price\nRug,KWD 1.250\n", {}, "could be 1.250 or 1250"),
        ("title,price_cents\nRug,1250\n", {}, "no column 'price'"),
        ("Lamp,3\nRug,4\n", {"catalogue_title": "Lamp", "catalogue_price": "3"}, "line 1 looks like data"),
        (CLEAN, {"catalogue_decimal": [1]}, "decimal mark"),
    ],
)
def test_mistakes_are_named(load, text, settings, complaint):
    with pytest.raises(UserError, match=complaint):
        load(text, **settings)


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ('title,price\nCamera,"¥48,800"\nLens,"¥12,000"\nStrap,¥900\n', [48_800, 12_000, 900]),
        ('title,Price JPY\nCamera,"48,800"\n', [48_800]),
        ("title,price,currency\nKite,15.000,IDR\n", [15_000]),
        ('title,price\nSofa,"$1,200"\n', [1200]),
        ("title,amount,price_eur\nTea,40,1.50\n", [1.5]),
    ],
)
def test_the_currency_shows_how_to_read_a_price(load, text, prices):
    assert [product.reference / 100 for product in load(text).catalogue] == prices


def test_a_column_without_a_heading_is_named_by_its_number(load):
    assert load(",price\nLamp,3\n", catalogue_title=1).catalogue == (Product("Lamp", "general", 300),)


@pytest.mark.parametrize(
    "row",
    [
        *("Maps,$9999999", "Fan,Ask seller", "Fan,$10.00 to $14.00", "Fan,-3", "Fan,€4"),
        *("Fan, red,$4", '"Fan,$4', "Grand total:,$37"),
    ],
)
def test_a_bad_row_is_left_out_with_one_warning(load, caplog, row):
    config = load(f"title,price\nStool,$25\nTotal War,US $12\n{row}\nWhistle,$8\n")
    assert [product.reference for product in config.catalogue] == [2500, 1200, 800]
    (warning,) = caplog.messages
    assert warning.endswith(": line 4.")


def test_it_says_what_it_read_and_warns_of_prices_that_nobody_can_pay(load, caplog):
    caplog.set_level("INFO")
    load("name,price\nA,1800\nB,2500\nC,4200\n")
    assert "Read 3 products from listings.csv, at a median of $2,500.00" in caplog.messages[0]
    assert "3 prices are above the traders' wallets of $1,500" in caplog.messages[1]
    load("name,price\nA,1800\n", wallet=2000)
    assert len(caplog.messages) == 3


@pytest.mark.parametrize(
    ("band", "conditions"),
    {
        "brand_new": ["Never used", "New with tags", "never worn", "Unopened", "New, not damaged"],
        "like_new": ["Used - Like New", "As good as new", "Excellent, no damage", "Open box"],
        "good": ["Used, not broken", "Used - not damaged", "Very Good", "Good - minor wear", "Used once"],
        "fair": ["Used - Acceptable", "Not broken but worn"],
        "damaged": ["Poor", "Used, cracked", "Cracked screen"],
        "for_parts": ["For parts or not working", "Doesn’t work", "Spares or repair", "Used - defective"],
        None: [
            *("Not new", "Not in good condition", "Used, new battery", "New with defects", "Not broken"),
            *(
                "Used - does not turn on",
                "Used, needs repair",
                "Far from new",
                "Less than good",
                "Dead stock",
            ),
            *("New, scratches", "Not really broken", "Used, no power"),
        ],
    }.items(),
)
def test_a_condition_gets_its_band_or_none(band, conditions):
    assert {words: band_in(words) for words in conditions} == dict.fromkeys(conditions, band)


def test_a_catalogue_travels_without_its_file_and_is_traded(load):
    stored = json.loads(
        load("title,price\nKite,20\nKite,30\nBall,10\n", traders=10, days=3).model_dump_json()
    )
    market = SPEC.build(**stored)
    scores = play_episode(market, {agent: marketzoo.player("heuristic", SPEC) for agent in market.agents}, 0)
    assert sum(each["completed"] for each in scores.values()) > 5 and not list(market.ledger.findings())
    assert {
        (each.title, each.guide)
        for each in map(market.scene.listing, range(1, market.scene.clock("listings")))
    } == {
        ("Kite", 2500),
        ("Ball", 1000),
    }
