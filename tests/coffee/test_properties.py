"""What must hold after any calls at all."""

import copy
import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coffee_env
from coffee_env.state import DOLLAR, GOODS, IN_TRANSIT
from market_core import Call
from market_core.conformance import random_rounds
from tests.coffee.play import GREEN, LOOK, Story

seeded = settings(max_examples=8, deadline=None, derandomize=True, database=None)
worlds = st.fixed_dictionaries(
    {
        "days": st.just(10),
        "opening_cash": st.sampled_from([200, 15_000]),
        "farmers": st.integers(1, 3),
        "loss_chance": st.just(0.1),
        "delay_chance": st.just(0.3),
        "spoilage_rate": st.just(0.03),
        "most_deals": st.sampled_from([3, 512]),
        "return_days": st.just(3),
    }
)


def busy_rounds(market, seed):
    """Random and hostile calls, most of them shrunk and steered so that they go through."""
    chooser = random.Random(seed)
    for calls in random_rounds(market, seed):
        for firm, call in calls.items():
            offers = market.rows(firm)["offers"]
            if len(offers) and chooser.random() < 0.3:
                calls[firm] = Call("accept_offer", {"offer_id": int(chooser.choice(offers))})
            elif isinstance(call.arguments, dict) and chooser.random() < 0.8:
                small = {name: chooser.randint(1, 4) for name in call.arguments if str(name).startswith("q")}
                small |= {name: chooser.uniform(1, 25) for name in call.arguments if "price" in str(name)}
                small |= {name: chooser.randint(0, 3) for name in call.arguments if "terms" in str(name)}
                calls[firm] = Call(call.tool, call.arguments | small)
        yield calls


def equity(score):
    return score["cash"] + score["inventory_value"] + score["receivables"] - score["payables"]


def kilograms(market):
    """All that is on hand, in process or on the road."""
    holdings = market.firms["holdings"]
    return int(holdings["kg"].sum() + holdings["in_process"].sum() + holdings["on_order"].sum())


@seeded
@given(worlds, st.integers(0, 1000))
def test_net_income_is_the_change_in_equity_and_the_sum_of_the_rewards(config, seed):
    env = coffee_env.parallel_env(**config)
    env.reset(seed=seed)
    market, rewards = env.market, dict.fromkeys(env.agents, 0)
    opening = {f: config["opening_cash"] + (60 * 2, 30 * 5.88, 25 * 10)[r] for f, r in market.roles.items()}
    for number, calls in enumerate(busy_rounds(market, seed)):
        for firm, reward in env.step(calls)[1].items():
            rewards[firm] += reward
        if number % 5 == 0 or not env.agents:
            for firm, score in env.scores().items():
                assert score["net_income"] == pytest.approx(equity(score) - opening[firm], abs=1e-5)
                assert score["net_income"] == pytest.approx(rewards[firm], abs=1e-5)
                assert score["prudent_income"] <= score["net_income"]
                assert min(score["stock"].values()) >= 0 and score["inventory_value"] >= 0
    assert market.world_record["last_deal_id"] > 0


@seeded
@given(worlds, st.integers(0, 1000))
def test_cash_and_goods_are_conserved(config, seed):
    """Counted from the calls' results, the shops' sales and the settings, with no loss, spoilage or bust."""
    market = coffee_env.SPEC.build(**config | {"opening_cash": 15_000, "loss_chance": 0, "spoilage_rate": 0})
    market.reset(seed)
    cash, goods, roles = 15_000 * len(market.agents), kilograms(market), market.roles.values()
    for calls in busy_rounds(market, seed):
        for firm, result in market.play(calls).items():
            tool, given_ = calls[firm].tool, calls[firm].arguments
            if result["ok"] and tool == "produce_item":
                cash -= int(given_["quantity"]) * (2 if given_["item_id"] == GREEN else 10)
                goods += int(given_["quantity"])
            elif result["ok"] and tool == "roast":
                cash -= int(given_["qty_kg"]) * (3 if given_["green_item_id"] == GREEN else 5)
                goods += result["output_kg"] - int(given_["qty_kg"])
    sales = [row for evening in market.sales_history for row in evening.market]
    cash += sum(row["revenue"] for row in sales) - config["days"] * sum((25, 30, 50)[role] for role in roles)
    assert market.firms["books"]["cash"].sum() / DOLLAR == pytest.approx(cash)
    assert kilograms(market) == goods - sum(row["kg"] for row in sales)
    deals = [firm["deals"][: firm["deal_count"]] for firm in market.firms]
    on_the_road = sum(table["qty"][table["status"] == IN_TRANSIT].sum() for table in deals)
    assert market.firms["holdings"]["on_order"].sum() == on_the_road
    assert market.firms["books"]["receivables"].sum() == market.firms["books"]["payables"].sum()


@seeded
@given(worlds, st.integers(0, 1000))
def test_a_refused_call_changes_nothing(config, seed):
    market, twin = coffee_env.SPEC.build(**config), coffee_env.SPEC.build(**config)
    market.reset(seed)
    twin.reset(seed)
    for calls in busy_rounds(market, seed):
        results = market.play(calls)
        twin.play({firm: call if results[firm]["ok"] else LOOK for firm, call in calls.items()})
        assert market.firms.tobytes() == twin.firms.tobytes()
        assert market.world_record.tobytes() == twin.world_record.tobytes()


def everything_seen_by(market, firm):
    market = copy.deepcopy(market)
    view = market.view(firm)
    seen = [
        market.observe(firm).tobytes(),
        market.describe(firm),
        market.briefing(firm),
        market.seat(firm).config,
    ]
    seen += [
        repr(view.world),
        [view.firms[name].tolist() for name in ("books", "holdings", "lines", "loyalty")],
    ]
    for tool in market.tools_for(firm):
        if tool.name.startswith("view_"):
            seen.append(json.dumps(market.apply(firm, tool.name, tool.fields.check({}))))
    return [*seen, view.firms["offers"].tolist(), view.firms["deals"].tolist()]


def test_no_observation_shows_another_firms_secrets():
    quiet, busy = Story(), Story(seed=1, loyalty=(0.9, 1.1), festival_factor=9, loss_chance=0.5)
    for story, price in ((quiet, 4), (busy, 7)):
        story.do("farmer_A", "post_listing", item_id=GREEN, qty=5, asking_price=4)
        story.do("roaster_B", "make_offer", listing_id=1, offered_price=price, qty=2, message=f"at {price}")
        story.do("roaster_B", "make_offer", listing_id=1, offered_price=price + 1, qty=1)
        story.do("farmer_A", "accept_offer", offer_id=1)
        story.do("farmer_B", "produce_item", item_id=GREEN, quantity=price)
        story.do("retailer_A", "set_retail_price", item_id=GOODS[1], price_per_unit=price)
        story.do("farmer_A", "send_message", recipient="roaster_B", title=str(price), body=str(price))
    for firm in ("roaster_A", "retailer_B"):
        assert everything_seen_by(quiet.market, firm) == everything_seen_by(busy.market, firm)
    assert not np.array_equal(quiet.market.observe("roaster_B"), busy.market.observe("roaster_B"))


def test_a_buyer_never_learns_what_the_goods_cost_the_seller():
    story = Story()
    story.deal("farmer_A", "roaster_A", GREEN, 5, 4)
    assert not story.market.view("roaster_A").firms["deals"]["cost"].any()
