"""A quote is a sentence to a model and numbers to a policy, and scripts answer it."""

import gymnasium
import numpy as np
import pytest

import coffee_env
from coffee_env.observe.features import FEATURE_NAMES
from market_core import Call, play_episode
from marketzoo import player
from marketzoo.evaluation import evaluate
from tests.coffee.play import GREEN, LOOK, ROASTED, WAIT, Story


def quoting(recipient, body, first=LOOK):
    """The market after a day on which roaster_A makes one call, and sends one message in slot 9."""

    class Quoter:
        def reset(self, seat, seed):
            self.calls = [
                first,
                *[LOOK] * 8,
                Call("send_message", {"recipient": recipient, "title": "Hi", "body": body}),
            ]

        def act(self, turn):
            return self.calls.pop(0) if self.calls else WAIT

    market = coffee_env.SPEC.build(days=30, opening_stock=(100, 30, 0))
    players = {agent: player("heuristic" if agent == recipient else "passive") for agent in market.agents}
    players["roaster_A"] = Quoter()
    market.reset(0)
    for agent, each in players.items():
        each.reset(market.seat(agent), 0)
    while market.day == 0:
        market.play({agent: players[agent].act(market.turn(agent)) for agent in market.awake()})
    return market


def test_two_bids_get_two_answers_and_neither_is_the_sellers_limit():
    markets = [quoting("farmer_A", f"We will buy 20 kg of {GREEN} at ${bid}.") for bid in ("3.90", "2")]
    assert [[message.body for message in market.mail.inboxes["roaster_A"]] for market in markets] == [
        [f"We will sell 20 kg of {GREEN} at $3.90 a kg."],  # glutted, it takes 4.5% under its $4.04
        [f"We will sell 20 kg of {GREEN} at $4.04 a kg."],
    ]


def test_a_shop_offers_on_a_fair_quote_and_counters_a_dear_one():
    listing = Call("post_listing", {"item_id": ROASTED, "qty": 30, "asking_price": 25})

    fair, dear = (
        quoting("retailer_A", f"I will sell 10kg of {ROASTED} at ${ask}", listing) for ask in (12, 24)
    )
    assert (
        "roaster_A" not in fair.mail.inboxes
        and fair.world_record["last_offer_id"] > dear.world_record["last_offer_id"]
    )
    (counter,) = dear.mail.inboxes["roaster_A"]
    assert (counter.title, counter.body) == ("Re: Quote", f"We will buy 10 kg of {ROASTED} at $12.52 a kg.")


def test_a_policy_sees_a_quote_as_numbers_for_two_days():
    story = Story()
    story.do(
        "retailer_A",
        "send_message",
        recipient="roaster_A",
        title="",
        body=f"We will buy 30 kg of {ROASTED} at $25.04",
    )

    def seen():
        features = story.market.decoder("roaster_A").features(story.market.view("roaster_A"))
        return [features[FEATURE_NAMES.index(f"commodity.buyers_quote.{part}")] for part in ("price", "kg")]

    assert seen() == pytest.approx([1, 30 / 120], abs=1e-3)  # twice the usual price, for a quarter of a store
    story.sleep(2)
    assert seen() == [0, 0]


def test_scripts_answer_quotes_alike_in_the_kernel_and_in_python():
    market = coffee_env.SPEC.build(days=25)
    players = {
        agent: player("random_actions" if agent.endswith("A") else "heuristic") for agent in market.agents
    }
    scores = play_episode(market, players, 4)
    assert sum(message.title == "Re: Quote" for message in market.mail.messages) > 10
    assert evaluate("coffee", "random_actions", [4], "*_A", settings={"days": 25}).scores == [scores]


def test_a_population_of_scripts_and_policies_stays_compiled():
    keywords = {
        "others": {"roaster_B": ["heuristic", "passive", "random"]},
        "vary": {"festival_factor": [2, 4]},
    }
    settings = {"days": 8, "festival_days": (2, 5)}
    envs = gymnasium.make_vec("marketzoo/Coffee-v0", 12, autoreset_mode="Disabled", **keywords, **settings)
    envs.reset(seed=0)
    for _ in range(8):
        *_, info = envs.step(np.zeros((12, 8)))
    with pytest.warns(UserWarning, match="ordinary step loop"):
        played = evaluate("coffee", lambda summary: np.zeros(8), range(12), settings=settings, **keywords)
    assert [envs.unwrapped.scores(world) for world in range(12)] == played.scores
    assert info["net_income"] == pytest.approx(played.figures["net_income"])
    assert {envs.unwrapped.worlds.batch.market(world).config.festival_factor for world in range(12)} == {2, 4}
