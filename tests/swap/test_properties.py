"""What must hold on any floor, whatever its agents do."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from market_agents import make_player
from market_core import Call
from market_core.conformance import random_rounds
from market_core.engine import PLANNED
from market_core.engine.market import Controls
from market_core.errors import HiddenSetting
from market_core.loop import Loop
from swap_env import SPEC
from swap_env.control.scripts import SCRIPTS
from tests.swap.floors import books, proposals

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def eager_call(market, agent, draw):
    """Proposes at random, and answers any proposal that it was ever part of, so that many are stale."""
    me = market.agents.index(agent)
    own = [proposal for proposal in proposals(market) if me in proposal.members][-4:]
    if own and draw.random() < 0.75:
        proposal = own[draw.integers(len(own))]
        verb = "reject" if draw.random() < 0.1 else "accept"
        return Call(f"{verb}_{proposal.kind}", {f"{proposal.kind}_id": proposal.id})
    others = draw.permutation([other for other in market.agents if other != agent]).tolist()
    if draw.random() < 0.3:
        return Call("propose_swap", {"counterparty": others[0]})
    return Call("propose_cycle", {"members": [agent, *others[: draw.integers(2, 4)]]})


class Ledger:
    """A second account of the floor, kept from the calls and their `ok` alone."""

    def __init__(self, agents):
        self.held = {agent: book for book, agent in enumerate(agents, 1)}
        self.deals = []
        self.cycles = self.stale_acceptances = 0

    def note(self, agent, call, ok):
        if call.tool.startswith("propose") and ok:
            members = call.arguments.get("members") or [agent, call.arguments["counterparty"]]
            self.deals.append({"books": {member: self.held[member] for member in members}, "yes": {agent}})
        elif call.tool.startswith(("accept", "reject")):
            (number,) = call.arguments.values()
            self._answer(self.deals[number - 1], agent, call.tool.startswith("accept"), ok)

    def _answer(self, deal, agent, accepts, ok):
        stale = any(self.held[member] != book for member, book in deal["books"].items())
        self.stale_acceptances += accepts and stale
        if not ok:
            return
        assert not stale and "over" not in deal
        deal["yes"].add(agent)
        if not accepts:
            deal["over"] = True
        elif deal["yes"] == set(deal["books"]):
            deal["over"] = True
            members, given = list(deal["books"]), list(deal["books"].values())
            self.held.update(zip(members[1:] + members[:1], given, strict=True))
            self.cycles += len(members) > 2


def play_eagerly(seed, people, barred=(), lowest_rank=300):
    mandates = {"person_1": {"barred": list(barred)}, "person_2": {"lowest_rank": lowest_rank}}
    market = SPEC.build(people=people, laps=25, one_awake_in=2, calls_per_wake=2, mandates=mandates)
    market.reset(seed)
    ledger, draw = Ledger(market.agents), np.random.default_rng(seed)
    while awake := market.awake():
        calls = {agent: eager_call(market, agent, draw) for agent in awake}
        for agent, result in market.play(calls).items():
            ledger.note(agent, calls[agent], result["ok"])
        held = books(market)
        assert sorted(held) == list(range(1, people + 1))
        assert held == list(ledger.held.values())
        assert held[0] == 1 or held[0] not in barred
        assert held[1] == 2 or market.world.estimate[1, held[1] - 1] <= lowest_rank
    return ledger


@quick
@given(st.integers(0, 10**6), st.integers(4, 8), st.sets(st.integers(1, 4), max_size=3), st.integers(1, 8))
def test_books_move_only_by_whole_fresh_deals_within_mandates(seed, people, barred, lowest_rank):
    play_eagerly(seed, people, barred, lowest_rank)


def test_such_floors_do_see_cycles_and_stale_acceptances():
    ledgers = [play_eagerly(seed, people=5) for seed in range(3)]
    assert sum(ledger.cycles for ledger in ledgers) >= 3 and all(
        ledger.stale_acceptances for ledger in ledgers
    )


def with_other_secrets(market, draw):
    """A copy with other true rankings, and other estimates for all but person_1."""
    twin = copy.deepcopy(market)
    for secret in (twin.world.truth, twin.world.estimate[1:], twin.world.lists["favourite"][1:]):
        draw.permuted(secret, axis=1, out=secret)
    return twin


@pytest.mark.parametrize("name", [*SCRIPTS, "random"])
def test_scripts_plans_and_masks_cannot_see_what_is_hidden(name):
    def choices(market):
        """By the kernels on the whole world, as in a batch."""
        controls = Controls(market, "person_1")
        mask = controls.mask(None)
        actions = [controls.call(None, action) for action in mask.nonzero()[0]]
        return controls.next_call(None, script), controls.features(None).tolist(), mask.tolist(), actions

    script, made = SCRIPTS.index(name) if name in SCRIPTS else PLANNED, set()
    market, draw = SPEC.build(people=8, laps=15, one_awake_in=4), np.random.default_rng(0)
    for seed in range(3):
        players = {agent: make_player("random", SPEC) for agent in market.agents}
        Loop(market, players := players | {"person_1": make_player(name, SPEC)}, seed)
        while awake := market.awake():
            calls = {agent: players[agent].act(market.turn(agent, {"view"})) for agent in awake}
            if "person_1" in awake:
                market.world.people["plan"][0] = draw.uniform(-1, 1, 5)
                twin = with_other_secrets(market, draw)
                others = twin.world.people[1:]
                others["laps"], others["is_prosocial"], others["plan"] = 2, True, draw.uniform(-1, 1, 5)
                twin.world.lists["forbidden"][1:] = True
                twin.redraw(seed + 100)
                assert choices(twin) == choices(market)
                made.add(calls["person_1"].tool)
            market.play(calls)
    assert len(made) > 2 or name == "passive"


def all_that_is_shown(market, agent):
    seat, turn = market.seat(agent), market.turn(agent)
    tables = [repr(each.tolist()) for each in turn.view.floor if isinstance(each, np.ndarray)]
    return seat.briefing, seat.config, turn.text, turn.observation.tolist(), tables, turn.rows, turn.result


@settings(quick, max_examples=10)
@given(st.integers(0, 10**6))
def test_nothing_that_an_agent_is_shown_depends_on_true_rankings_or_on_others_estimates(seed):
    market = SPEC.build(people=5, laps=6, one_awake_in=2, mandates={"everyone": {"lowest_rank": 3}})
    market.reset(seed)
    twin = with_other_secrets(market, np.random.default_rng(seed))
    for calls in random_rounds(market, seed, hostile=0):
        assert market.play(calls) == twin.play(calls)
        assert all_that_is_shown(market, "person_1") == all_that_is_shown(twin, "person_1")
        assert market.total_rewards()[0] == twin.total_rewards()[0]


@pytest.mark.parametrize("name", ["rankings", "ballots", "secret_seed", "mandates"])
def test_a_seat_is_not_told_hidden_settings(name):
    market = SPEC.build(rankings=[[2], [1]], secret_seed=7, mandates={"person_2": {"barred": [1]}})
    market.reset(0)
    with pytest.raises(HiddenSetting):
        getattr(market.seat("person_1").config, name)


def test_with_a_secret_seed_the_episode_seed_does_not_give_the_people_away():
    market, guess = SPEC.build(people=20, secret_seed=123456789), SPEC.build(people=20)
    market.reset(5)
    guess.reset(5)
    assert (guess.world.truth == market.world.truth).mean() < 0.2
