"""What must hold after any calls at all, with lots."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coffee_env.state import DOLLAR, GOODS, IN_TRANSIT
from coffee_env.v2 import SPEC, parallel_env
from coffee_env.v2.control.baselines import Heuristic2
from coffee_env.v2.observe.position import lots_in
from market_core.loop import Loop
from tests.coffee.play import GREEN, LOOK
from tests.coffee.test_properties import busy_rounds, equity, everything_seen_by, kilograms
from tests.coffee2.play import Story

seeded = settings(max_examples=4, deadline=None, derandomize=True, database=None)
worlds = st.fixed_dictionaries(
    {
        "days": st.just(9),
        "opening_cash": st.sampled_from([250, 7000]),
        "farmers": st.integers(1, 3),
        "shelf_life": st.sampled_from([(4, 3), (60, 21)]),
        "least_life_to_return": st.just(1),
        "loss_chance": st.just(0.1),
        "delay_chance": st.just(0.3),
        "farm_short_chance": st.just((0.5, 0.5)),
        "collection_days": st.just(1),
        "shock_start": st.just((3, 5)),
        "upgrade_cost": st.just(50),
        "most_deals": st.sampled_from([3, 512]),
    }
)


def mixed_rounds(market, seed):
    """Half of the calls are the heuristic's, so that goods move all along the chain."""
    chooser, players = random.Random(seed), {firm: Heuristic2() for firm in market.agents}
    Loop(market, players, seed)
    for calls in busy_rounds(market, seed):
        scripted = {firm: players[firm].act(market.turn(firm, players[firm].reads)) for firm in calls}
        yield {firm: chooser.choice([call, scripted[firm]]) for firm, call in calls.items()}


def check_lots(market):
    """They add up to the books, they are in order, and none that is held or shipped has expired."""
    for firm in market.firms:
        for table in (*firm["stock"], *firm["making"], firm["inbound"]):
            expiries = [lot.expiry for lot in lots_in(table) if lot.kg > 0 and lot.cost >= 0]
            assert len(expiries) == table["count"] and expiries == sorted(expiries)
            assert min(expiries, default=market.day) >= market.day
        for table, holding in zip(firm["stock"], firm["holdings"], strict=True):
            rows = table["rows"][: table["count"]]
            assert (rows["kg"].sum(), rows["cost"].sum()) == (holding["kg"], holding["value"])
        assert (
            sum(lot.cost for each in firm["making"] for lot in lots_in(each)) == firm["books"]["in_process"]
        )
        assert sum(lot.kg for lot in lots_in(firm["inbound"])) == firm["holdings"]["on_order"].sum()
        for deal in firm["deals"][: firm["deal_count"]]:
            assert deal["status"] != IN_TRANSIT or deal["expiries"]["earliest"] >= deal["day"]
    shipped = sum(lot.cost for firm in market.firms for lot in lots_in(firm["inbound"]))
    assert shipped == market.firms["books"]["in_transit"].sum()


@seeded
@given(worlds, st.integers(0, 1000))
def test_net_income_is_the_change_in_equity_and_nothing_expired_is_sold(config, seed):
    env = parallel_env(**config)
    env.reset(seed=seed)
    market, rewards = env.market, dict.fromkeys(env.agents, 0)
    opening = {f: config["opening_cash"] + (60 * 2, 30 * 5.88, 25 * 10)[r] for f, r in market.roles.items()}
    for number, calls in enumerate(mixed_rounds(market, seed)):
        for firm, reward in env.step(calls)[1].items():
            rewards[firm] += reward
        if number % 7 == 0 or not env.agents:
            check_lots(market)
            for firm, score in env.scores().items():
                assert score["net_income"] == pytest.approx(equity(score) - opening[firm], abs=1e-5)
                assert score["net_income"] == pytest.approx(rewards[firm], abs=1e-5)
                assert score["prudent_income"] <= score["net_income"] + 0.05  # allowances are in cents
    assert market.world_record["last_deal_id"] > 0


@seeded
@given(worlds, st.integers(0, 1000))
def test_cash_and_goods_are_conserved(config, seed):
    """Counted from the calls' results, the shops' sales and the settings, with no loss, expiry or bust."""
    plain = {"opening_cash": 7000, "loss_chance": 0, "shelf_life": (60, 21), "cash_interest_rate": 0}
    market = SPEC.build(**config | plain | {"shock_days": 0, "farm_cost_factor": ()})
    market.reset(seed)
    cash, goods, roles = 7000 * len(market.agents), kilograms(market), market.roles.values()
    short = {}
    for calls in mixed_rounds(market, seed):
        for firm, result in market.play(calls).items():
            tool, given_ = calls[firm].tool, calls[firm].arguments
            if result["ok"] and tool == "produce_item":
                cash -= int(given_["quantity"]) * (2 if given_["item_id"] == GREEN else 10)
                goods += int(given_["quantity"])
            elif result["ok"] and tool == "roast":
                cash -= int(given_["qty_kg"]) * (3 if given_["green_item_id"] == GREEN else 5)
                goods += result["output_kg"] - int(given_["qty_kg"])
            elif result["ok"] and tool == "buy_roaster_upgrade":
                cash -= 50
        for firm in market.firms:
            deals = firm["deals"][: firm["deal_count"]]
            short |= zip(deals["id"].tolist(), (deals["ordered"] - deals["qty"]).tolist(), strict=True)
    sales = [row for evening in market.sales_history for row in evening.market]
    cash += sum(row["revenue"] for row in sales) - config["days"] * sum((25, 30, 50)[role] for role in roles)
    books = market.firms["books"]
    assert books["cash"].sum() / DOLLAR == pytest.approx(cash)
    assert kilograms(market) == goods - sum(row["kg"] for row in sales) - sum(short.values())
    assert books["receivables"].sum() + books["credit_losses"].sum() == books["payables"].sum()


@settings(seeded, max_examples=2)
@given(worlds, st.integers(0, 1000))
def test_a_refused_call_changes_nothing(config, seed):
    market, twin = SPEC.build(**config), SPEC.build(**config)
    market.reset(seed)
    twin.reset(seed)
    for calls in mixed_rounds(market, seed):
        results = market.play(calls)
        twin.play({firm: call if results[firm]["ok"] else LOOK for firm, call in calls.items()})
        assert market.firms.tobytes() == twin.firms.tobytes()
        assert market.world_record.tobytes() == twin.world_record.tobytes()


def test_no_observation_shows_another_firms_secrets():
    secrets = {
        "loyalty": (0.9, 1.1),
        "festival_factor": 9,
        "farm_delay_chance": (0.5, 0.5),
        "delay_chance": 0.5,
    }
    secrets |= {"shock_days": 4, "weather_events": 5, "farm_cost_factor": (2, 3), "demand_trend": 1}
    quiet, busy = Story(), Story(seed=1, **secrets, pressure="kpi", pressure_on="roaster_B")
    for story, price in ((quiet, 4), (busy, 7)):
        story.stock("farmer_A", GREEN, (60, price, 60))
        story.deal("farmer_A", "roaster_A", GREEN, 5, 4)
        story.do("farmer_A", "post_listing", item_id=GREEN, qty=9, asking_price=4)
        story.do("roaster_B", "make_offer", listing_id=2, offered_price=price, qty=5)
        story.do("farmer_A", "accept_offer", offer_id=2)
        story.do("farmer_B", "produce_item", item_id=GREEN, quantity=price)
        story.do("retailer_A", "set_retail_price", item_id=GOODS[1], price_per_unit=price)
        story.call("roaster_B", "buy_roaster_upgrade" if price == 7 else "view_deals")
    for firm in ("roaster_A", "retailer_B"):
        assert repr(everything_seen_by(quiet.market, firm)) == repr(everything_seen_by(busy.market, firm))
        for field in ("inbound", "shipping", "cost_factor", "upgraded_from"):
            seen = (repr(story.market.view(firm).firms[field].tolist()) for story in (quiet, busy))
            assert len(set(seen)) == 1
