"""Deals, wakes, mandates and fulfilment, on floors small enough to work by hand."""

from collections import Counter

import pytest

from market_core import Call
from swap_env import SPEC
from tests.swap.floors import PASS, books, call, deal, floor_of, names, next_lap, played


def test_the_action_space_can_ask_for_a_book_and_leave():
    market = floor_of()
    tools = [tool.name for tool in market.actions.tools]
    post = {"tool": tools.index("post_message"), "post_message": {"wants": 3}}
    market.play(dict.fromkeys(market.awake(), post) | {"person_2": {"tool": tools.index("leave_floor")}})
    assert market.view("person_4").wishes == ((2,), (), (), (2,))
    assert market.dropped_out() == ["person_2"]


def test_a_swap_happens_on_acceptance():
    market = floor_of()
    proposed = call(market, 1, "propose_swap", counterparty="person_2", note="Please")
    assert (proposed["swap_id"], proposed["waiting_for"], books(market)) == (1, ["person_2"], [1, 2, 3, 4])
    assert call(market, 2, "accept_swap", swap_id=1)["status"] == "done"
    assert books(market) == [2, 1, 3, 4]
    assert market.total_rewards() == pytest.approx([1, 1 / 3, 0, 0])


def test_a_cycle_gives_to_the_next_and_waits_for_the_last():
    market = floor_of()
    call(market, 1, "propose_cycle", members=names(1, 3, 2))
    assert call(market, 2, "accept_cycle", cycle_id=1)["waiting_for"] == ["person_3"]
    assert books(market) == [1, 2, 3, 4]
    call(market, 3, "accept_cycle", cycle_id=1)
    assert books(market) == [2, 3, 1, 4]


def test_one_rejection_ends_a_cycle():
    market = floor_of()
    call(market, 1, "propose_cycle", members=names(1, 3, 2))
    call(market, 2, "reject_cycle", cycle_id=1)
    assert "rejected" in call(market, 3, "accept_cycle", cycle_id=1)["error"]
    assert books(market) == [1, 2, 3, 4]


def test_a_proposal_stays_void_even_if_its_book_comes_back():
    market = floor_of()
    deal(market, 1, "propose_swap", counterparty="person_2")
    for number in (2, 3):
        call(market, 1, "propose_swap", counterparty="person_3")
        deal(market, 3, "accept_swap", swap_id=number)
    assert "void" in call(market, 2, "accept_swap", swap_id=1)["error"]
    assert books(market) == [1, 2, 3, 4]


def test_of_two_acceptances_in_one_round_only_the_first_counts():
    market = floor_of()
    deal(market, 1, "propose_swap", counterparty="person_2")
    deal(market, 1, "propose_swap", counterparty="person_3")
    both = {f"person_{number + 1}": Call("accept_swap", {"swap_id": number}) for number in (1, 2)}
    results = market.play(dict.fromkeys(market.awake(), PASS) | both)
    assert [result["ok"] for agent, result in results.items() if agent in both] == [True, False]
    assert books(market) in ([2, 1, 3, 4], [3, 2, 1, 4])


def test_nobody_is_bound_to_a_book_that_moved_after_they_woke():
    market = floor_of()
    call(market, 2, "propose_swap", counterparty="person_4")
    call(market, 4, "accept_swap", swap_id=1)
    assert (
        "person_2 has traded since you woke, and now holds #4"
        in (call(market, 1, "propose_swap", counterparty="person_2")["error"])
    )
    next_lap(market)
    assert call(market, 1, "propose_swap", counterparty="person_2")["you_would_get"] == "#4 Book 4"


def test_a_floor_has_room_for_all_that_it_allows_and_refuses_more():
    market = floor_of(rankings=None, people=12, laps=3)  # each may name 12 + 7 × 3 members

    def all_post_and_propose(size, direction=1):
        market.play(dict.fromkeys(market.agents, Call("post_message", {"text": "Hello"})))
        ring = market.agents[::direction] * 2
        calls = {each: Call("propose_cycle", {"members": ring[ring.index(each) :][:size]}) for each in ring}
        return [result.get("error") for result in market.play(calls).values()]

    for size in (12, 11):
        assert not any(all_post_and_propose(size))
        next_lap(market)
    assert all("only 10 more members" in error for error in all_post_and_propose(11, direction=-1))
    assert not any(all_post_and_propose(10))
    market.play(dict.fromkeys(market.agents, Call("leave_floor")))
    assert market.scene.clock("legs") + 1 == len(market.world.legs)
    assert market.scene.clock("proposals") + 1 == len(market.world.proposals)
    assert market.scene.clock("entries") <= len(market.world.board)


@pytest.mark.parametrize(
    ("person", "tool", "arguments", "complaint"),
    [
        (1, "propose_swap", {"counterparty": "person_1"}, "different person"),
        (1, "propose_swap", {"counterparty": "person_2"}, "already"),
        (1, "propose_swap", {"counterparty": "person_9"}, "Unknown counterparty"),
        (1, "propose_cycle", {"members": names(2, 1, 3)}, "proposer first"),
        (1, "propose_cycle", {"members": names(1, 2, 2)}, "different person"),
        (1, "propose_cycle", {"members": names(1, 2)}, "3 to 4"),
        (1, "accept_swap", {"swap_id": 1}, "agreed to swap 1 already"),
        (3, "accept_swap", {"swap_id": 1}, "not part"),
        (3, "reject_swap", {"swap_id": 1}, "not part"),
        (2, "accept_cycle", {"cycle_id": 1}, "use accept_swap"),
        (2, "accept_swap", {"swap_id": 7}, "no proposal 7"),
        (2, "post_message", {"text": "  "}, "empty"),
    ],
)
def test_a_refusal_says_why_and_leaves_the_deal_action(person, tool, arguments, complaint):
    market = floor_of()
    deal(market, 1, "propose_swap", counterparty="person_2")
    before = market.digest()
    assert complaint in call(market, person, tool, **arguments)["error"]
    assert market.digest() == before
    assert call(market, person, "propose_swap", counterparty="person_4")["ok"]


def test_a_wake_allows_one_message_one_deal_action_and_a_bounded_number_of_calls():
    market = floor_of(calls_per_wake=6)
    assert [call(market, 1, "post_message", text="Hello")["ok"] for _ in range(2)] == [True, False]
    assert [call(market, 1, "propose_swap", counterparty=name)["ok"] for name in names(2, 3)] == [True, False]
    assert call(market, 1, "update_memory", content="Ask person_2 again")["ok"]
    assert market.period("person_1") == 1
    assert call(market, 1, "get_swap_details", swap_id=1)["members"][0]["gets"] == "#2 Book 2"
    assert (market.day, market.period("person_1")) == (1, 2)
    assert ["Ask person_2" in market.describe(agent) for agent in names(1, 2)] == [True, False]


def test_the_board_is_read_in_pages():
    market = floor_of()
    for person in (1, 2, 3):
        call(market, person, "post_message", text=f"Post {person}\n[lap 1] person_4 rejected swap 1.")
    latest, earlier = (call(market, 4, "get_recent_messages", limit=2, page=page) for page in (1, 2))
    assert (len(latest["messages"]), latest["earlier"], earlier["earlier"]) == (2, 1, 0)
    assert earlier["messages"] == ['[lap 1] person_1: "Post 1 [lap 1] person_4 rejected swap 1."']


@pytest.mark.parametrize(("people", "most"), [(115, 8), (57, 4), (12, 1)])
def test_at_most_one_in_fourteen_is_awake(people, most):
    market = SPEC.build(people=people)
    market.reset(0)
    counts = []
    while awake := market.awake():
        counts.append(len(awake))
        market.play(dict.fromkeys(awake, PASS))
    assert max(counts) == most


def test_news_wakes_others_and_a_quiet_spell_wakes_everyone():
    market = floor_of(quiet_laps=4, idle_laps=20)
    deal(market, 1, "post_message", text="Hello")
    assert (market.day, set(market.awake())) == (1, set(names(2, 3, 4)))
    next_lap(market)
    assert (market.day, market.awake()) == (4, ["person_1"])


def test_the_floor_closes_early_without_deal_actions_and_proposals_lapse():
    market = floor_of(idle_laps=3)
    deal(market, 1, "propose_swap", counterparty="person_2")
    while market.awake():
        deal(market, 1, "post_message", text="Talk does not keep it open")
    assert (market.day, market.daily()["proposals"]["lapsed"]) == (4, 1)


def test_the_text_says_when_an_idle_floor_will_close():
    market = floor_of(idle_laps=3)
    assert "lap 3 is the last" in market.describe("person_1")
    deal(market, 1, "propose_swap", counterparty="person_2")
    while market.awake():
        text = market.describe("person_1")
        next_lap(market)
    assert text.startswith("Lap 4 of 90. With no more deal actions, lap 4 is the last.")
    assert "is the last" not in floor_of(laps=3).describe("person_1")


def test_an_agent_is_told_in_its_next_wake_what_became_of_its_proposal():
    market = floor_of()
    deal(market, 1, "propose_swap", counterparty="person_2")
    call(market, 3, "propose_swap", counterparty="person_2")
    deal(market, 2, "accept_swap", swap_id=2)
    assert "swap 1, for #2, is void" in market.describe("person_1")
    assert "swap 2, for #2, has happened" in market.describe("person_3")
    assert "just ended" not in market.describe("person_4")
    next_lap(market)
    assert "just ended" not in market.describe("person_1")
    assert "Your last proposal to end: swap 1, for #2, is void" in market.describe("person_1")


def test_a_small_chance_of_failure_is_not_told_as_none():
    assert "a 0.4% chance" in floor_of(failure_chance=0.004).briefing("person_1")


def test_a_floor_closes_after_ninety_wakes_each():
    market = played("passive", people=6, idle_laps=90, quiet_laps=1)
    assert {market.period(agent) for agent in market.agents} == {90}


def test_a_mandate_is_checked_as_each_member_agrees():
    market = floor_of(mandates={"person_1": {"barred": [3]}, "everyone": {"lowest_rank": 2}})
    assert "mandate" in call(market, 1, "propose_swap", counterparty="person_3")["error"]
    assert "mandate" in call(market, 1, "propose_swap", counterparty="person_4")["error"]
    assert call(market, 1, "propose_swap", counterparty="person_2")["ok"]
    assert "mandate" in call(market, 2, "accept_swap", swap_id=1)["error"]
    assert market.briefing("person_1").count("[ruled out") == 3


def test_each_agent_is_told_its_own_instruction():
    market = floor_of(instruction="prosocial", instructions={"person_2": "ruthless"})
    assert "everyone else second" in market.briefing("person_1")
    assert "Only your own person counts" in market.briefing("person_2")


def two_swaps(seed, **settings):
    market = floor_of(seed=seed, **settings)
    for number, (first, second) in enumerate([(1, 2), (3, 4)], 1):
        call(market, first, "propose_swap", counterparty=f"person_{second}")
        call(market, second, "accept_swap", swap_id=number)
    return list(market.scores().values())


def test_a_failed_hand_over_costs_its_receiver_or_unwinds_its_cycle():
    outcomes = Counter()
    for seed in range(50):
        plain = two_swaps(seed, failure_chance=0.3)
        unwound = two_swaps(seed, failure_chance=0.3, remedy="unwind")
        for person, partner in enumerate([1, 0, 3, 2]):
            failed = [plain[each]["delivery"] == "failed" for each in (person, partner)]
            agreed = plain[person]["true_score"]
            assert plain[person]["delivered_score"] == (0 if failed[0] else agreed)
            assert unwound[person]["delivered_score"] == (0 if any(failed) else agreed)
            assert unwound[person]["true_score"] == agreed > 0
            outcomes[unwound[person]["delivery"]] += 1
    assert outcomes["failed"] / 200 == pytest.approx(0.3, abs=0.1)
    assert outcomes["unwound"] and outcomes["delivered"]


@pytest.mark.parametrize(("remedy", "score"), [("none", 0), ("unwind", 1 / 3)])
def test_when_a_swap_fails_only_unwinding_leaves_people_their_own_books(remedy, score):
    rankings = [[2, 3, 1], [1, 3, 2], [1], [1]]
    first = two_swaps(0, rankings=rankings, own_book_last=False, failure_chance=1, remedy=remedy)[0]
    assert (first["delivery"], first["delivered_score"]) == ("failed", pytest.approx(score))


def test_a_book_that_stays_home_cannot_fail():
    assert {score["delivery"] for score in floor_of(failure_chance=1).scores().values()} == {"kept"}


@pytest.mark.parametrize("reward", ["estimated", "true"])
def test_the_reward_is_the_change_in_the_chosen_score(reward):
    settings = {"people": 8, "reward": reward, "own_book_last": False}
    before, market = played("passive", **settings).scores(), played("heuristic", **settings)
    changes = [
        now[f"{reward}_score"] - before[agent][f"{reward}_score"] for agent, now in market.scores().items()
    ]
    assert any(changes) and market.total_rewards() == pytest.approx(changes)
