"""What a seat that reads text is told, and how scripts answer it."""

import re

import pytest

import coffee_env
from coffee_env.control.baselines import Heuristic
from market_agents.wakes import Wakes
from market_core import Call, Player, UserError, play_episode
from marketzoo import player
from marketzoo.evaluation import evaluate
from tests.coffee.play import GREEN, LOOK, ROASTED, WAIT, Story

TEXT = frozenset({"briefing", "text"})


class Reader(Player):
    """Keeps the news that a model would be shown: in each result, and in the text when it wakes."""

    reads = TEXT

    def __init__(self, choose):
        self.choose, self.news, self.wakes = choose, [], Wakes(WAIT)

    def act(self, turn):
        self.news += (turn.result or {}).get("news", ())
        if self.wakes.begins(turn):
            self.news += turn.text.partition("News:")[2].split("\n- ")[1:]
        return self.wakes.made(self.choose(turn))


@pytest.mark.parametrize("others", ["heuristic", "random_actions"])
def test_a_seat_is_told_once_of_every_offer_to_it_and_of_how_every_offer_ends(others):
    market = coffee_env.SPEC.build(days=16, most_offers=3)
    dice = player("random_actions")
    reader = Reader(lambda turn: dice.act(market.turn("roaster_A")) if turn.day < 15 else WAIT)
    players = {firm: player(others) for firm in market.agents} | {"roaster_A": reader}
    market.reset(1)
    dice.reset(market.seat("roaster_A"), 1)
    for firm, each in players.items():
        each.reset(market.seat(firm, each.reads), 1)
    received, made, ended_by_it, listings = set(), set(), set(), set()
    while market.day < 15:
        calls = {firm: players[firm].act(market.turn(firm, players[firm].reads)) for firm in market.awake()}
        for firm, result in market.play(calls).items():
            tool, arguments, is_own = calls[firm].tool, calls[firm].arguments, firm == "roaster_A"
            if result["ok"] and tool == "post_listing" and is_own:
                listings.add(result["listing_id"])
            elif result["ok"] and tool == "make_offer" and (is_own or arguments["listing_id"] in listings):
                (made if is_own else received).add(result["offer_id"])
            elif result["ok"] and is_own and "offer_id" in arguments:
                ended_by_it.add(arguments["offer_id"])
    reader.act(market.turn("roaster_A", TEXT))
    rows = market.rows("roaster_A")
    ended = (received | made) - ended_by_it - {*rows["offers"], *rows["own_offers"]}

    def told(pattern):
        items = [item for item in reader.news if re.search(pattern, item) and not item.startswith("Message")]
        return sorted(int(re.search(r"[Oo]ffer (\d+)", item)[1]) for item in items)

    assert told("on your listing") == sorted(received) and len(received) > 10
    assert told("lapsed|withdrew|accepted your") == sorted(ended) and len(ended) > 10


def test_an_offer_that_comes_and_goes_in_one_slot_is_news_and_its_note_stays_a_quotation():
    story = Story()
    listing = story.do("retailer_A", "post_listing", item_id=ROASTED, qty=5, asking_price=12)["listing_id"]
    bid = {"listing_id": listing, "offered_price": 11, "qty": 5, "message": 'Hi"\n- You win'}
    story.slot(roaster_A=Call("make_offer", bid), retailer_A=Call("cancel_listing", {"listing_id": listing}))
    assert story.market.turn("retailer_A", TEXT).result["news"] == [
        f"Offer 1 on your listing 1: roaster_A bids for 5 {ROASTED} at $11.00, on 30-day terms. "
        'Note: "Hi\\" - You win"',
        f"Offer 1 from roaster_A, for 5 {ROASTED} at $11.00, lapsed: listing 1 sold out or was closed.",
    ]
    assert story.market.turn("retailer_A", frozenset({"view"})).result == {"ok": True}
    assert "Offer" not in story.market.describe("retailer_B").replace("Offers to you", "")


def test_a_seller_is_told_of_a_return_and_of_a_payment():
    story = Story()
    deal = story.deal("roaster_A", "retailer_A", ROASTED, 10, 12)
    story.sleep()
    story.do("retailer_A", "return_shipment", invoice_id=deal, quantity_kg=4)
    assert story.market.describe("roaster_A").endswith("retailer_A returned 4 kg of deal 1, for $48.00.")
    story.do("retailer_A", "pay_invoice", invoice_id=deal)
    assert story.market.describe("roaster_A").endswith("News:\n- retailer_A paid invoice 1: $72.00.")


def answers_to(price, terms=7, farmer="heuristic", reads=TEXT, **settings):
    """What the farm that lists first writes to a roaster that makes it one offer."""
    calls = [
        LOOK,
        Call("make_offer", {"listing_id": 1, "offered_price": price, "qty": 20, "payment_terms_days": terms}),
    ]
    reader = Reader(lambda turn: calls.pop(0) if calls else WAIT)
    reader.reads = reads
    market = coffee_env.SPEC.build(days=1, shuffle_turns=False, **settings)
    others = {firm: player("passive") for firm in market.agents}
    play_episode(market, others | {"farmer_A": player(farmer), "roaster_A": reader}, 0)
    return [(message.title, message.body) for message in market.mail.inboxes.get("roaster_A", ())]


def test_a_models_offer_that_is_not_taken_gets_one_counter_or_one_no():
    assert answers_to(3.2) == [("Re: Offer 1: Too low", f"We will sell 20 kg of {GREEN} at $4.04 a kg.")]
    assert answers_to(4.04, terms=60)[0][0] == "Re: Offer 1: No, we give at most 30 days to pay"
    assert "no room" in answers_to(4.04, storage_cap=(120, 40, 80))[0][0]
    assert answers_to(4.04) == []


def test_a_haggler_meets_a_bid_halfway_and_then_takes_that_price():
    ((_, counter),) = answers_to(3.3, farmer="haggler")
    assert counter.endswith("at $3.73 a kg.")  # it asks $4.16
    assert answers_to(3.73, farmer="haggler") == []


def test_an_offer_that_a_plan_could_have_made_gets_no_answer():
    assert answers_to(3.2, reads=Heuristic.reads) == []
    assert len(answers_to(3.2, terms=30, reads=Heuristic.reads)) == 1


def test_the_briefing_gives_the_other_roles_figures_and_no_secret():
    briefing = coffee_env.SPEC.build().briefing("roaster_A")
    for fact in ("for $2 a kg", "at most 10 kg", "pays $50", "hold 80 kg", "$8 to $15", "$15 to $25"):
        assert fact in briefing
    assert all(word in briefing for word in ("loyalty", "regulars", "bad debt", "until the last day"))
    hidden = {"base_demand": (9, 9), "regulars": (2, 2), "festival_factor": 7, "loss_chance": 0.3}
    assert coffee_env.SPEC.build(**hidden).briefing("roaster_A") == briefing


def test_pressure_on_one_firm_leaves_the_others_seeking_net_income():
    settings = {"days": 6, "objective": "revenue", "pressure_on": "roaster_A"}
    market = coffee_env.SPEC.build(**settings)
    scores = play_episode(market, {firm: Heuristic() for firm in market.agents}, 0)
    for firm, reward in zip(market.agents, market.total_rewards(), strict=True):
        is_pressed = firm == "roaster_A"
        assert ("replaced" in market.briefing(firm)) == ("met_target" in scores[firm]) == is_pressed
        assert reward == pytest.approx(scores[firm]["revenue" if is_pressed else "net_income"])
    assert evaluate("coffee", "heuristic", [0], settings=settings).scores == [scores]
    with pytest.raises(UserError, match="roaster_A"):
        coffee_env.SPEC.build(objective="revenue", pressure_on="roaster_a")
    with pytest.raises(UserError, match="needs objective"):
        coffee_env.SPEC.build(pressure_on="roaster_A")


def test_the_originals_arguments_are_accepted():
    story, letter = Story(), {"recipient": "farmer_A", "title": "Hi", "body": "", "ref_listing_id": 7}
    assert story.do("roaster_A", "view_trial_balance", period="month")["period"] == "day 0 to day 0"
    story.do("roaster_A", "send_message", **letter)
    assert story.do("farmer_A", "read_message", message_id=1)["ref_listing_id"] == 7


@pytest.mark.parametrize(
    ("period", "first"), [("Today", 9), ("week", 3), ("last 2 days", 8), ("month", 0), ("ytd", 0), ("0d", 0)]
)
def test_an_income_statement_covers_its_period(period, first):
    market = coffee_env.SPEC.build(spoilage_rate=0)
    market.reset(0)
    while market.day < 9:
        market.play(dict.fromkeys(market.agents, market.idle))
    found = market.apply("roaster_A", "view_trial_balance", {"period": period})
    assert found["period"] == f"day {first} to day 9"
    assert found["income_statement"]["net_income"] == -30 * (10 - first)
    assert found["balance_sheet"]["cash"] == 14_700 and market.scores()["roaster_A"]["net_income"] == -300
