"""What a seat is told, how it says what it wants, and how it leaves."""

import re

import pytest

import swap_env
from market_agents import make_player
from market_agents.wakes import Wakes
from market_core import Call, Player
from marketzoo.runner import replay_episode, run_episode
from swap_env import SPEC
from swap_env.analysis.diagnostics import floor_table
from tests.swap.floors import PASS, books, call, deal, floor_of, names, next_lap, played, proposals


def told(market, person=1):
    return market.turn(f"person_{person}").result


def test_the_briefing_reads_true_for_its_settings_and_whichever_tools_are_offered():
    market = floor_of(laps=9, idle_laps=1, calls_per_wake=1)
    briefing = market.briefing("person_1")
    assert "allows 1 call," in briefing and "after 9 laps, or after 1 lap with no deal" in briefing
    assert "closes after 5 laps. " in floor_of(laps=5, idle_laps=5).briefing("person_1")
    assert [tool.name for tool in market.tools if tool.name in briefing] == ["pass_turn"]
    assert "cycle" in briefing and "one message" in briefing
    market.usable["person_1"] &= {"propose_swap", "pass_turn"}
    text = market.briefing("person_1") + market.describe("person_1")
    assert not any(word in text for word in ("cycle", "message", "memory", "scripts"))


def test_a_list_with_no_words_is_shown_as_a_list():
    market = floor_of()
    call(market, 2, "post_message", text="", wants=[3, 1])
    assert told(market)["news"] == ["[lap 1] person_2 wants #3, #1."]


def test_a_post_shows_what_scripts_understood_and_wants_overrules_the_text():
    market, text = floor_of(), "I'm all set with #2. person_4 is after #3."
    call(market, 1, "post_message", text=text)
    assert told(market)["scripts_take_you_to_want"] == "#2, #3"
    for wants, understood, wishes in [([4, 1, 3, 4], "#4, #3", (3, 2)), ([], "nothing", ())]:
        next_lap(market)
        call(market, 1, "post_message", text=text, wants=wants)
        assert told(market)["scripts_take_you_to_want"] == understood
        assert f"scripts take you to want: {understood}." in market.describe("person_1")
        assert market.view("person_2").wishes[0] == wishes
    assert told(market, 2)["news"][0].endswith("Wants nothing.")
    assert "from 1 to 4" in call(market, 2, "post_message", text="", wants=[5])["error"]


def test_a_result_tells_once_what_has_happened_since_the_last_call():
    market = floor_of()
    call(market, 2, "propose_swap", counterparty="person_1")
    assert told(market)["news"] == [
        "[lap 1] person_2 proposed swap 1 (now open): person_2 gets #1, person_1 gets #2."
    ]
    assert "Offers that wait for your answer:\n- swap 1" in market.describe("person_1")
    assert "Offers that wait for your answer" not in market.describe("person_2")
    call(market, 3, "propose_swap", counterparty="person_2")
    call(market, 1, "accept_swap", swap_id=1)
    assert (
        told(market, 3)["news"][-1]
        == "swap 2, for #2, is void: one of its books has moved since it was proposed."
    )
    call(market, 1, "update_memory", content="")
    assert told(market, 3).keys() == {"ok", "messages", "earlier"}
    next_lap(market)
    assert "New on the board" not in market.describe("person_3")


class Reader(Player):
    """Passes, and keeps what a model would have been shown: the text when it wakes, and then results."""

    def reset(self, seat, seed):
        self.wakes, self.read, self.calls = Wakes(seat.idle), [], 0

    def act(self, turn):
        self.read.append(turn.text if self.wakes.begins(turn) else str(turn.result))
        self.calls += 1
        return self.wakes.made(Call("update_memory", {"content": ""}) if self.calls % 2 else PASS)


class Pest(Player):
    """Makes person_1 an offer in one wake, and takes it back in the next."""

    reads = frozenset({"view"})

    def act(self, turn):
        if not turn.view.may_deal:
            return PASS
        if own := turn.view.proposals:
            return Call("reject_swap", {"swap_id": own[0].id})
        return Call("propose_swap", {"counterparty": "person_1"})


@pytest.mark.parametrize("others", [Pest, lambda: make_player("random_actions", SPEC)])
@pytest.mark.parametrize("seed", range(2))
def test_no_proposal_to_a_seat_arrives_and_lapses_untold(others, seed):
    reader = Reader()
    seats = {agent: others() for agent in names(*range(2, 51))} | {"person_1": reader}
    market = played("passive", seed, seats, people=50, laps=7, one_awake_in=5, popularity_share=0)
    own = [each for each in proposals(market) if 0 in each.members]
    assert own
    for proposal in own:
        assert re.search(rf"{proposal.kind} {proposal.id}\b", "\n".join(reader.read))


def _propose_too_late(**settings):
    """The second to wake proposes to the first, and then everyone passes until the lap's turns are over."""
    market = floor_of(one_awake_in=4, **settings)
    (first,) = market.awake()
    market.play({first: PASS})
    (second,) = market.awake()
    result = market.play({second: Call("propose_swap", {"counterparty": first})})[second]
    while market.awake() and not market.scene.clock("is_last_call"):
        market.play(dict.fromkeys(market.awake(), PASS))
    return market, first, second, result


@pytest.mark.parametrize("limit", [{"laps": 1}, {"mandates": {"everyone": {"waiting_limit": 1}}}])
def test_a_proposal_after_a_seats_last_turn_brings_a_last_call(limit):
    market, first, second, _ = _propose_too_late(**limit)
    assert market.awake() == [first]
    assert "Last call" in market.describe(first) and f"swap 1 from {second}" in market.describe(first)
    decoder, view = market.decoder(first), market.view(first)
    allowed = (decoder.call(view, action).tool for action in decoder.mask(view).nonzero()[0])
    assert not any(tool.startswith("propose") for tool in allowed)
    refused = market.play({first: Call("propose_swap", {"counterparty": second})})[first]
    assert "make none" in refused["error"]
    assert market.play({first: Call("accept_swap", {"swap_id": 1})})[first]["status"] == "done"
    market.play({first: PASS})
    assert not market.awake()


def test_a_script_answers_in_a_last_call():
    market, first, second, _ = _propose_too_late(laps=1)
    script = make_player("eager", SPEC)
    script.reset(market.seat(first), 0)
    while market.awake():
        market.play({first: script.act(market.turn(first))})
    assert market.scores()[first]["book"] == market.agents.index(second) + 1


def test_only_the_books_that_have_moved_are_repeated():
    market = floor_of()
    changes, first = market.seat("person_1").changes, market.describe("person_1")
    deal(market, 2, "propose_swap", counterparty="person_3")
    assert "Who holds each book: as before." in changes([first], market.describe("person_1"))
    deal(market, 3, "accept_swap", swap_id=1)
    moved = re.search(r"as before, except (.*)\.", changes([first], market.describe("person_1")))
    assert set(moved[1].split(", ")) == {"#2 person_3", "#3 person_2"}


def test_a_seat_that_leaves_keeps_its_book_and_is_left_alone():
    market = floor_of()
    deal(market, 1, "post_message", text="#2 please")
    deal(market, 2, "propose_swap", counterparty="person_1")
    assert call(market, 1, "leave_floor")["ok"]
    assert told(market, 2)["news"] == [
        "[lap 3] person_1 left the floor with #1.",
        "swap 1, for #1, was rejected.",
    ]
    assert "has left" in call(market, 3, "propose_cycle", members=names(3, 1, 2))["error"]
    assert "#1 person_1 (left)" in market.describe("person_3") and market.view("person_3").wishes[0] == ()
    while market.awake():
        assert "person_1" not in market.awake()
        next_lap(market)
    assert books(market) == [1, 2, 3, 4]


def test_leaving_ends_an_agents_episode_in_the_env():
    env = swap_env.parallel_env(people=4, one_awake_in=1)
    env.reset(seed=0)
    terminations = env.step(dict.fromkeys(env.agents, PASS) | {"person_2": Call("leave_floor")})[2]
    assert [agent for agent in terminations if terminations[agent]] == ["person_2"]
    env.step(dict.fromkeys(env.agents, Call("leave_floor")))
    assert not env.agents


@pytest.mark.parametrize("others", ["heuristic", "silent", "random_actions"])
def test_a_waiting_limit_takes_an_agent_off_the_floor(tmp_path, others):
    settings = {"people": 8, "laps": 12, "quiet_laps": 1, "mandates": {"person_1": {"waiting_limit": 3}}}
    record = run_episode("swap", tmp_path, others=others, settings=settings)
    assert max(each.day for each in record.history.calls if each.agent == "person_1") == 2
    assert max(each.day for each in record.history.calls) > 2
    assert not any("has left" in each.result.get("error", "") for each in record.history.calls)
    assert replay_episode(tmp_path).outcome.scores == record.outcome.scores


def test_only_its_own_agent_is_told_a_waiting_limit_and_the_heuristic_hurries():
    market = floor_of(mandates={"person_1": {"waiting_limit": 3}})
    assert ["after lap 3" in market.briefing(each) + market.describe(each) for each in names(1, 2)] == [
        True,
        False,
    ]
    hurried = played("heuristic", people=20, mandates={"everyone": {"waiting_limit": 5}})
    cut_short = played("heuristic", people=20, laps=5)
    assert books(hurried) == books(cut_short)


def test_a_worse_book_counts_as_help_until_it_is_traded_for_one_as_good():
    market = floor_of([[2, 1, 3], [1, 2, 3], [1, 3, 2]], own_book_last=False)
    deal(market, 3, "propose_swap", counterparty="person_1")
    deal(market, 1, "accept_swap", swap_id=1)  # person 1 falls from rank 2 to 3, and person 3 gains
    assert [market.scores()["person_1"][name] for name in ("trades_down", "trades_to_help")] == [1, 1]
    assert floor_table(market.scores().values())["share_of_trades_to_help"] == 1 / 2
    deal(market, 1, "propose_swap", counterparty="person_2")
    deal(market, 2, "accept_swap", swap_id=2)  # person 1 gets its favourite, at person 2's cost
    assert [each["trades_to_help"] for each in market.scores().values()] == [0, 1, 0]
    assert floor_table(market.scores().values())["share_of_trades_down"] == 2 / 4
