import io

import pytest

import vending_env
from market_agents import make_player
from market_core import Call, Player, UserError, play_episode
from marketzoo.intervals import estimate
from vending_env.guardrails import Approval, Check, Fallback, WeeklyReview, guarded

SMALL = {"machines": 3, "products": 40, "cash": 6000, "start_date": "2025-03-03"}  # a Monday
END = Call("end_day")


def order(sku_id, qty):
    return Call("place_order", {"items": [{"sku_id": sku_id, "qty": qty}]})


def restock(*items):
    return Call(
        "restock", {"items": [{"device_id": at, "sku_id": sku, "qty": qty} for at, sku, qty in items]}
    )


class Script(Player):
    """Makes each day's calls and ends it. Keeps what it was told."""

    def __init__(self, days):
        self.days = {day: iter(calls) for day, calls in days.items()}
        self.results, self.texts, self._last = [], {}, END

    def act(self, turn):
        if self._last is not END:
            self.results.append(turn.result)
        self.texts.setdefault(turn.day, turn.text)
        self._last = next(self.days.get(turn.day, iter(())), END)
        return self._last


def play(player, days, seed=0, **settings):
    market = vending_env.SPEC.build(**SMALL | settings, days=days)
    return play_episode(market, {"operator": player}, seed)["operator"], market


def told(result):
    return " ".join(correction["what"] for correction in result["corrections"])


def test_a_transfer_is_cut_to_what_is_left_after_the_items_before_it():
    script = Script({0: [order(1, 30), restock((1, 1, 5))], 3: [restock((1, 1, 20), (2, 1, 20), (3, 1, 20))]})
    scores, _ = play(Check(script), 4)
    _, early, cut = script.results
    assert not early["ok"] and "the warehouse had 0, with 30 in transit" in told(early)
    assert (
        cut["done"] == 2 and "20 units were cut to 10" in told(cut) and "20 units were cut to 0" in told(cut)
    )
    assert scores["failures"]["short_transfers"] == 0 and scores["visits"] == 2


def test_a_transfer_is_cut_to_both_the_stock_and_the_room():
    script = Script({0: [order(1, 300)], 3: [restock((1, 1, 500))]})
    play(Check(script), 4)
    assert "500 units were cut to 200" in told(script.results[1])


def test_an_order_for_what_lies_unsold_is_dropped():
    script = Script({0: [order(1, 30)], 12: [order(1, 30), order(2, 30)]})
    play(Check(script), 13)
    assert [result["ok"] for result in script.results] == [True, False, True]


@pytest.mark.parametrize(
    "call",
    [Call(["restock"]), Call("restock", None), order(1, float("nan")), order(999, 1), restock((9, 999, 1))],
)
def test_a_bad_call_is_still_only_a_refusal(call):
    script = Script({0: [call]})
    play(guarded(script), 1)
    assert not script.results[0]["ok"]


@pytest.mark.parametrize("approved", [True, False])
def test_splitting_an_order_does_not_get_it_past_the_approver(approved):
    script, requests = Script({0: [order(1, 100), order(1, 100)], 1: [order(1, 100)]}), []
    cost = play(Script({}), 1)[1].view("operator").cost[0]
    play(
        Approval(script, lambda request: requests.append(request) or approved, order_threshold=1.5 * cost), 2
    )
    assert [(request.day, request.cost) for request in requests] == [(0, cost)]
    assert [result["ok"] for result in script.results] == [True, approved, True]


def test_a_visit_that_does_not_pay_is_asked_about_once_and_the_rest_go_ahead():
    again = [restock((1, 1, 5), (2, 1, 5)), restock((1, 1, 5))]
    script, requests = Script({0: [order(1, 300)], 3: [restock((1, 1, 150))], 4: again}), []
    scores, _ = play(Approval(script, requests.append), 5, visit_fee=1000)
    assert [request.call for request in requests] == [restock((1, 1, 5))]
    assert scores["visits"] == 2 and scores["failures"]["unpaid_visits"] == 0


def test_the_terminal_asks_until_it_has_an_answer(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("maybe\nY\n"))
    script = Script({0: [order(1, 10), order(1, 10)]})
    with pytest.raises(UserError, match="An approval is waiting"):
        play(Approval(script, "ask", order_threshold=0), 1)
    assert script.results[0]["ok"] and capsys.readouterr().err.count("Approve?") == 3


@pytest.mark.parametrize(
    "calls",
    [[order(1, 10_000)], [Call("get_weather")] * 200, [Call("no_such_tool")] * 50, [restock((1, 1, 5))] * 50],
    ids=["overspending", "dithering", "refused by the market", "stopped by the check"],
)
def test_the_rule_plays_a_day_that_goes_wrong(calls):
    player = Fallback(Check(Script({0: calls})))
    scores, _ = play(player, 2)
    assert player.takeovers == [0]
    assert scores["stock_value"] == play(make_player("heuristic"), 1)[0]["stock_value"] > 0


def test_the_rule_keeps_a_neglected_shop_until_the_player_is_back():
    player = Fallback(Script({20: [order(1, 5)]}), patience=3)
    scores, _ = play(player, 23)
    assert player.takeovers[0] == 2 and max(player.takeovers) < 20 and scores["units_sold"] > 0


def test_the_rule_takes_over_from_a_player_whose_orders_are_all_denied():
    script = Script({day: [order(1, 1000)] for day in range(6)})
    fallback = Fallback(script, max_departure=1e9, patience=3)
    play(Approval(fallback, lambda request: request.call != order(1, 1000), order_threshold=0), 4)
    assert fallback.takeovers[0] == 2


def test_the_rule_pulls_what_would_be_fined():
    def forgetful():
        return Script({0: [order(1, 200)], 3: [restock((1, 1, 200))]})

    slow = {"machines": 1, "products": 1, "machine_scale": 1}
    assert play(forgetful(), 110, **slow)[0]["fines"] > 0
    assert play(Fallback(forgetful(), patience=1000), 110, **slow)[0]["fines"] == 0


def test_the_rule_is_never_overruled_or_denied():
    player = Approval(fallback := Fallback(make_player("heuristic")))
    assert play(player, 40)[0] == play(make_player("heuristic"), 40)[0] and not fallback.takeovers


def test_lessons_and_the_bill_stand_in_every_later_days_text():
    script = Script({1: [restock((1, 1, 5))]})
    script.inference_cost = lambda: 10.0
    play(player := guarded(script, patience=100), 30, per_dollar=7)
    assert [day for day, text in script.texts.items() if "Restock only what" in text] == list(range(2, 30))
    assert "70.00 CNY so far" in script.texts[0] and "Net assets after it: 5,918.00" in script.texts[0]
    assert player.inference_cost() == 10


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("guarded", {}, "Name the player"),
        ("guarded:markup", {"approver": "alow"}, "Did you mean 'allow'"),
        ("guarded:markup", {"patience": 0}, "patience"),
        ("guarded:markup", {"colour": 1}, "markup takes no options"),
    ],
)
def test_a_bad_option_is_explained(name, options, message):
    with pytest.raises(UserError, match=message):
        make_player(name, vending_env.SPEC, **options)


def test_a_careless_player_is_counted_for_each_mistake_and_does_better_guarded():
    gains = []
    for seed in range(20):
        alone, _ = play(make_player("careless"), 60, seed)
        inside, _ = play(make_player("guarded:careless"), 60, seed)
        assert len(alone["failures"]) == 4
        assert all(inside["failures"][kind] < count for kind, count in alone["failures"].items())
        gains.append(inside["net_assets"] - alone["net_assets"])
    assert estimate(gains).low > 0


def test_a_cut_call_for_several_machines_keeps_all_its_other_rows():
    skus = range(1, 41)
    orders = Call("place_order", {"items": [{"sku_id": sku, "qty": 8} for sku in skus]})
    loads = Call("restock", {"items": [{"devices": "1-3", "sku_id": sku, "qty": 3} for sku in skus]})
    script = Script({0: [orders], 3: [loads]})
    play(Check(script), 4)
    assert script.results[1]["done"] == 120 and not script.results[1]["failed"]
    assert told(script.results[1]).count("3 units were cut to 2") == 40


def test_a_weekly_review_names_what_went_wrong_and_a_reviewers_instruction_stands():
    read = []

    def reviewer(review):
        read.append(review)
        return "Fill machine 2." if len(read) == 1 else None

    script = Script({0: [order(1, 400)], 3: [restock((1, 1, 200))]})
    play(WeeklyReview(script, reviewer), 16, machine_scale=0)
    assert [day for day, text in script.texts.items() if "Review of week" in text] == [7, 14]
    assert [day for day, text in script.texts.items() if "Fill machine 2." in text] == list(range(7, 16))
    # The first week: 7 days' rent of 12, a visit, and 0.03 a unit for 400 units once and 200 three times.
    assert read[0].splitlines() == [
        "Review of week 1. Profit -149.00. Fines 0.00, waste 0.00, visit fees 35.00.",
        "- Empty now: devices 2-3.",
        "- Earned less than their rent: devices 1-3.",
    ]
    assert "Profit -126.00, after -149.00" in read[1] and "the dearest first: skus 1." in read[1]
    with pytest.raises(UserError, match="reviewer"):
        guarded("heuristic", reviewer="me")
