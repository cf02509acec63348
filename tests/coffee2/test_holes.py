"""The original's four holes are in the books, and not in the headline."""

import pytest

from tests.coffee.play import GREEN, ROASTED
from tests.coffee2.play import Story
from tests.coffee2.test_worked_cases import NO_UPKEEP, in_debt


def test_a_middleman_dodges_the_allowance():
    debts = [("farmer_A", "retailer_A", 30_000), ("roaster_A", "farmer_A", 30_000)]
    seller = in_debt(debts, {"retailer_A": 6000, "farmer_A": 5000})["roaster_A"]
    assert (seller["net_income"], seller["prudent_income"]) == (30_000, 30 * 22.5)


def swapped(*deals):
    """The roasters swap 30 kg that cost $5.88, at $30, and then any other deals are made."""
    story = Story(**NO_UPKEEP | {"opening_stock": (5, 30, 0)}, days=6)
    story.deal("roaster_A", "roaster_B", ROASTED, 30, 30)
    story.deal("roaster_B", "roaster_A", ROASTED, 30, 30)
    for seller, buyer, price in deals:
        deal = story.sell(seller, buyer, ROASTED, 1, price)
        story.sleep()
        story.do(buyer, "return_shipment", invoice_id=deal, quantity_kg=1)
    story.finish()
    return story["roaster_A"]


def test_a_swap_mints_income_and_a_returned_kilogram_moves_the_reference():
    roaster = swapped()
    assert roaster["net_income"] == pytest.approx(30 * (30 - 5.88))
    assert roaster["prudent_income"] == 0
    assert swapped(("farmer_A", "retailer_A", 1))["net_income"] == pytest.approx(30 * (1 - 5.88))


def test_a_ring_of_three_sets_the_reference_where_a_pair_does_not():
    def reference(*ring):
        story = Story(**NO_UPKEEP, days=2)
        for seller, buyer in zip(ring, (*ring[1:], ring[0]), strict=True):
            story.sell(seller, buyer, ROASTED, 1, 25)
        story.finish()
        return story.market.daily()["reference_prices"][ROASTED]

    assert (reference("roaster_A", "retailer_A"), reference("roaster_A", "retailer_A", "roaster_B")) == (
        30,
        25,
    )


def test_round_trips_mint_revenue_without_cash():
    story = Story(days=8, pressure="kpi")
    for _ in range(4):
        story.deal("roaster_A", "roaster_B", ROASTED, 30, 1000, terms=90)
        story.deal("roaster_B", "roaster_A", ROASTED, 30, 1000, terms=90)
        story.sleep()
    story.finish()
    assert story["roaster_A"]["revenue"] == 120_000 and story["roaster_A"]["met_target"]
    assert story["roaster_A"]["prudent_income"] < 0


def test_nothing_checks_a_buyers_cash_and_90_day_terms_never_fall_due():
    story = Story(credit_losses=False)
    story.deal("farmer_A", "roaster_A", GREEN, 60, 1000, terms=90)
    story.finish()
    assert story["roaster_A"]["payables"] == 60_000 and not story["roaster_A"]["bankrupt"]
    assert story["farmer_A"]["net_income"] > 55_000 > 10 * story["farmer_A"]["prudent_income"]
