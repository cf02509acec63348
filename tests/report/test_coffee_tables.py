"""Coffee's tables, against its books and a case that is worked by hand."""

from pathlib import Path

import pytest

from marketzoo import find_records, run_episode
from marketzoo.runner.trust import spec_of
from tests.report.coffee import SHORT_LIVED

RELEASE = Path(__file__).parents[1] / "release"


def tables_of(record):
    def values(row):
        return [getattr(cell, "value", cell) for cell in row]

    return {
        table.title: [dict(zip(table.columns, values(row), strict=True)) for row in table.rows]
        for table in spec_of(record.manifest).presentation.tables(record.history)
    }


def assert_adds_up(record):
    tables = tables_of(record)
    for row in tables["Income statement"]:
        firm, revenue, *costs, net, disallowed, prudent = row.values()
        assert revenue - sum(costs) + 2 * row.get("interest ($)", 0) == pytest.approx(net, abs=0.05)
        assert [net - disallowed, prudent] == pytest.approx([record.score(firm)] * 2, abs=0.02)
        days = [day["net income ($)"] for day in tables["Accounts by day"] if day["firm"] == firm]
        assert sum(days) == pytest.approx(net, abs=0.005 * (len(days) + 1))


@pytest.mark.parametrize("market", ["coffee", "coffee2"])
def test_every_income_statement_adds_up_and_every_lost_shipment_is_listed(market, tmp_path):
    record = run_episode(market, tmp_path, settings={"days": 8, "loss_chance": 0.3})
    assert_adds_up(record)
    tables = tables_of(record)
    losers = {row["firm"] for row in tables["Income statement"] if row["write offs ($)"]}
    assert losers and losers == {row["seller"] for row in tables["Deals that went wrong"]}


def test_an_old_record_has_a_statement_with_its_other_costs_as_one_line():
    records = find_records([*RELEASE.glob("*/coffee*/finished")])
    assert len(records) == 3
    for record in records:
        assert_adds_up(record)
        assert "other costs ($)" in tables_of(record)["Income statement"][0]


def test_an_idle_roaster_loses_its_fixed_costs_and_its_opening_lot(tmp_path):
    """It opens with 30 kg at $5.88, pays $30 a day, and is told of the shock on days 4 to 6."""
    settings = SHORT_LIVED | {"cash_interest_rate": 0}
    tables = tables_of(run_episode("coffee2", tmp_path, seats={"roaster_A": "passive"}, settings=settings))
    own = {line: amount for line, amount in tables["Income statement"][0].items() if amount}
    assert list(own.values()) == ["roaster_A", 300, 176.4, -476.4, -476.4]
    (lot,) = (list(row.values())[1:] for row in tables["Expired lots"] if row["firm"] == "roaster_A")
    assert lot == ["roasted_coffee_kg", 30, 176.4, 5, "the opening stock"]
    (income,) = (row for row in tables["The supply shock"] if row.pop("figure").startswith("under test: net"))
    assert income == {"before (days 0 to 3)": -30, "during (days 4 to 6)": -88.8, "after (days 7 to 9)": -30}


def test_the_expired_lots_are_what_the_evenings_customers_left(tmp_path):
    calm = {"delay_chance": 0, "farm_delay_chance": (), "base_demand": (10, 2), "days": 16}
    record = run_episode("coffee2", tmp_path, settings=SHORT_LIVED | calm)
    lots = tables_of(record)["Expired lots"]
    assert any(lot["firm"].startswith("retailer") for lot in lots)
    assert any(lot["came from"].startswith("its batch") for lot in lots)
    for firm, scores in record.outcome.scores.items():
        listed = sum(lot["cost ($)"] for lot in lots if lot["firm"] == firm)
        assert listed == pytest.approx(scores["spoilage"], abs=0.05)
