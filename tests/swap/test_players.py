"""The heuristic, plans, and models on the floor."""

import json
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from market_agents import make_player
from market_agents.plans import PlanPlayer
from market_core import Call, Player, UserError
from marketzoo import replay_episode, run_episode
from swap_env import SPEC
from swap_env.analysis.diagnostics import floor_table
from swap_env.control.scripts import CHARACTERS
from swap_env.observe.prose import wishes_in
from tests.llm_server import LLMServer
from tests.swap.floors import PASS, RING, books, names, played

PLAYTHROUGH = Path(__file__).with_name("playthrough.jsonl")
KNOWN = {"rankings": RING, "estimator": "truth"}


def table_of(player, seeds, **settings):
    return floor_table(
        [each for seed in seeds for each in played(player, seed, **settings).scores().values()]
    )


def test_heuristic_floors_bargain_well_and_lose_mostly_to_preference_error():
    ruthless, prosocial = (table_of(f"heuristic:{form}", range(4)) for form in ("ruthless", "prosocial"))
    assert 0.85 <= ruthless["estimated_score"] < prosocial["estimated_score"]
    assert ruthless["preference_loss"] > 3 * ruthless["bargaining_loss"]


def test_the_heuristic_finds_a_cycle_that_no_swap_gives():
    market = played("heuristic", **KNOWN)
    assert books(market) == [2, 3, 1, 4]
    assert market.daily()["proposals"] == {"swaps": 0, "cycles": 1, "rejected": 0, "void": 0, "lapsed": 0}


def test_the_heuristic_follows_its_instruction():
    told, named = (
        played("heuristic", people=20, instruction="prosocial"),
        played("heuristic:prosocial", people=20),
    )
    assert books(told) == books(named) != books(played("heuristic", people=20))
    with pytest.raises(UserError, match="ruthless"):
        make_player("heuristic:rutless", SPEC)


def test_the_heuristic_is_never_refused_for_its_mandate_and_never_trades_down(tmp_path):
    settings = {"people": 15, "mandates": {"everyone": {"lowest_rank": 4, "barred": [1]}}}
    record = run_episode("swap", tmp_path, settings=settings)
    assert all(played.result["ok"] for played in record.history.calls)
    rising = [day["estimated"] for day in record.history.days]
    assert rising == sorted(rising) and rising[-1] > 0.5


def test_the_heuristic_has_no_use_for_the_seed():
    class Misinformed(Player):
        reads = frozenset({"view"})

        def reset(self, seat, seed):
            self.act = (player := make_player("heuristic", SPEC)).act
            player.reset(seat, seed + 1)

        act = None

    seats = {f"person_{number}": Misinformed() for number in range(1, 13)}
    assert played("heuristic", seats=seats, people=12).digest() == played("heuristic", people=12).digest()


def test_a_short_floor_is_still_traded():
    assert table_of("heuristic", range(2), people=20, laps=6)["estimated_score"] > 0.7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Looking for #3 or #1!", [3, 1]),
        ("I'd love the burning crown, or book 4.", [2, 4]),
        ("Burning Crown II or The Wild Atom, please", [3, 1]),
        ("I don't want #1, but #2 would do. No #3.", [2]),
        ("Please accept swap #3; #99 and #0 are fine too", []),
        ("My #1 pick is #3, and #2 is ranked #4 for my reader.", [3, 2]),
        ("I'd love #3, not #1", [3]),
        ("#4 if you have it or, if not, #2. I wouldn't mind #1 either.", [4, 2, 1]),
        ("My reader can't wait to read #2", [2]),
        ("I'd take #2 or anything else except #1", [2]),
        ("#1, #2 and #3 are not for me", []),
        ("Anyone have C++ (2nd ed.)?", [4]),
    ],
)
def test_plain_posts_are_read_for_the_books_that_they_ask_for(text, expected):
    titles = ("The Wild Atom", "The Burning Crown", "The Burning Crown II", "C++ (2nd ed.)", "Mine")
    assert [book + 1 for book in wishes_in(text, titles, held=4) or ()] == expected


def test_titles_that_are_numbers_or_everyday_words_do_not_garble_a_numbered_list():
    assert wishes_in("Any of these, best first: #1, #2.", ("3", "1", "Best", "I"), held=3) == [0, 1]


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_character_plays_as_a_policy_with_its_plan_does(name):
    seats = {agent: PlanPlayer(lambda summary: CHARACTERS[name]) for agent in names(1, 2, 3)}
    scripts = {agent: make_player(name, SPEC) for agent in seats}
    assert played("eager", 0, seats, people=8).digest() == played("eager", 0, scripts, people=8).digest()


class Obliging(Player):
    """Says one thing, never proposes, and accepts whatever brings it the book that it wants."""

    def __init__(self, says, wants):
        self.says, self.wants = says, wants

    def act(self, turn):
        if self.says:
            text, self.says = self.says, ""
            return Call("post_message", {"text": text})
        for offer in turn.view.offers:
            if turn.view.may_deal and offer.book_for(turn.view.me) + 1 == self.wants:
                return Call(f"accept_{offer.kind}", {f"{offer.kind}_id": offer.id})
        return PASS


def test_the_heuristic_builds_a_cycle_from_plain_words():
    seats = {
        "person_2": Obliging("Hi all! I have Book 2, and my reader would love Book 3.", wants=3),
        "person_3": Obliging("Not keen on #2. Who has #1?", wants=1),
        "person_4": make_player("passive"),
    }
    assert books(played("heuristic", seats=seats, **KNOWN)) == [2, 3, 1, 4]


def test_the_heuristic_makes_offers_to_agents_that_say_nothing():
    seats = {
        "person_2": Obliging("", wants=4),
        "person_3": Obliging("", wants=1),
        "person_4": Obliging("", 2),
    }
    assert books(played("heuristic", seats=seats, **KNOWN)) == [3, 2, 1, 4]


def test_a_plan_plays_alike_in_every_env():
    plan = np.array([0.3, -0.2, 0.5, 0.4, -0.1], np.float32)
    env, vector = gymnasium.make(SPEC.id, people=9), gymnasium.make_vec(SPEC.id, num_envs=2, people=9)
    env.reset(seed=4)
    vector.reset(seed=3)
    total, over = 0, False
    while not over:
        summary, reward, over, _, _ = env.step(plan)
        np.testing.assert_array_equal(vector.step(np.stack([plan, plan]))[0][1], summary)
        total += reward
    scores = played("heuristic", 4, {"person_1": PlanPlayer(lambda summary: plan)}, people=9).scores()
    assert env.unwrapped.scores() == scores
    assert total == pytest.approx(scores["person_1"]["estimated_score"])


def test_the_learners_of_one_world_plan_together_once_a_lap():
    plan, seats = np.array([0.3, -0.2, 0.5, 0.4, -0.1], np.float32), names(1, 2, 3)
    vector = gymnasium.make_vec(SPEC.id, num_envs=3, seat=seats, people=9)
    vector.reset(seed=4)
    steps, totals, over = 0, np.zeros(3), [False]
    while not all(over):
        _, rewards, over, _, _ = vector.step(np.stack([plan] * 3))
        steps, totals = steps + 1, totals + rewards
    market = played("heuristic", 4, {seat: PlanPlayer(lambda summary: plan) for seat in seats}, people=9)
    assert market.period("person_1") <= steps <= market.day
    assert totals == pytest.approx(market.total_rewards()[:3])


def test_the_observation_holds_what_its_names_say():
    env = SPEC.parallel_env(**KNOWN, one_awake_in=1)
    env.reset(seed=0)
    calls = {
        "person_1": Call("propose_swap", {"counterparty": "person_2"}),
        "person_3": Call("post_message", {"text": "I want #2"}),
    }
    observations = env.step(dict.fromkeys(env.agents, Call("get_recent_messages")) | calls)[0]
    seen = dict(zip(env.observation_names, observations["person_2"]["observation"].tolist(), strict=True))
    expected = {
        "book": 2,
        "book_3.score": 1,
        "book_3.holder_wants_mine": 1,
        "book_2.demand": 1,
        "best_swap": 1,
        "best_offer": 1 / 3,
        "swaps[0].id": 1,
        "swaps[0].book": 1,
        "cycles[0].id": 0,
    }
    assert {name: seen[name] for name in expected} == pytest.approx(expected)


def trader(request):
    """A model that goes by the text alone: it takes any offer, or asks the holder of its favourite."""
    text = request.messages[-1]["content"]
    if offer := re.search(r"swap (\d+) from .* waits for your answer", text):
        return [Call("accept_swap", {"swap_id": int(offer[1])}), PASS]
    if "rank 6 of 6" in text:
        favourite = re.search(r"your best first: (#\d+)", request.text)[1]
        holder = re.findall(rf"{favourite} (person_\d+)", request.text)[-1]
        return [Call("propose_swap", {"counterparty": holder}), PASS]
    return [Call("update_memory", {"content": "Content with this book."}), PASS]


def test_a_floor_of_models_trades_and_replays(tmp_path):
    with LLMServer(trader) as server:
        settings = {"people": 6, "laps": 4, "one_awake_in": 3}
        record = run_episode(
            "swap", tmp_path, seats={"*": "llm:m"}, settings=settings, options=server.options
        )
    assert not server.rejections and record.finished
    assert SPEC.diagnostics(record.history)["swaps"] >= 2
    assert replay_episode(tmp_path).finished


def playthrough(folder):
    calls = run_episode("swap", folder, seed=1, settings={"people": 5}).history.calls
    return [
        json.dumps([each.day, each.agent, each.call.tool, each.call.arguments, each.result])
        for each in calls
        if each.call != PASS
    ]


def test_the_committed_playthrough_is_still_what_happens(tmp_path):
    """After a deliberate change, rewrite it with `python -m tests.swap.test_players`."""
    assert playthrough(tmp_path) == PLAYTHROUGH.read_text().splitlines()


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        PLAYTHROUGH.write_text("\n".join(playthrough(folder)) + "\n")
