import json

import pytest

import marketzoo
from bazaar_env import SPEC, BazaarConfig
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
    assert "3 of 7 rows left out" in caplog.messages[0] and "line 5" in caplog.messages[0]
    assert "1 of 7 rows given a random condition" in caplog.messages[1]


@pytest.mark.parametrize(
    ("text", "settings", "complaint"),
    [
        ("title,cost\nLamp,3\n", {}, "no column 'price'.*catalogue_price"),
        (CLEAN, {"catalogue_category": "kind"}, "no column 'kind'"),
        ("title,price\nLamp,ask me\n", {}, "line 2: price 'ask me' is not a price"),
        ("title,price\nLamp,-3\n", {}, "not a price"),
        ("title,price\nLamp,$3\nRug,€4\n", {}, "one currency"),
        ("title,price\nLamp,\n", {}, "no row with both"),
        (CLEAN, {"catalogue_encoding": "ascii"}, "not ascii text"),
        (CLEAN, {"catalogue_decimal": [1]}, "decimal mark"),
    ],
)
def test_mistakes_are_named(load, text, settings, complaint):
    with pytest.raises(UserError, match=complaint):
        load(text, **settings)


def test_a_catalogue_travels_without_its_file_and_is_traded(load):
    stored = json.loads(
        load("title,price\nKite,20\nKite,30\nBall,10\n", traders=10, days=3).model_dump_json()
    )
    market = SPEC.build(**stored)
    scores = play_episode(market, {agent: marketzoo.player("heuristic", SPEC) for agent in market.agents}, 0)
    assert sum(each["completed"] for each in scores.values()) > 5 and not market.world.audit.findings()
    assert {(each.title, each.guide) for each in market.world.listings.values()} == {
        ("Kite", 2500),
        ("Ball", 1000),
    }
