"""What must hold on any floor, whatever its agents do."""

import copy
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from market_core import Call
from market_core.conformance import random_rounds
from market_core.errors import HiddenSetting
from swap_env import SPEC
from swap_env.analysis.allocations import optimum, top_trading_cycles
from swap_env.rules.pool.ranks import ranks_of
from tests.swap.floors import books

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def eager_call(market, agent, draw):
    """Proposes at random, and answers any proposal that it was ever part of, so that many are stale."""
    me = market.agents.index(agent)
    own = [proposal for proposal in market.floor.proposals if me in proposal.members][-4:]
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
        assert held[1] == 2 or market.floor.estimate[1, held[1] - 1] <= lowest_rank
    return ledger


@quick
@given(st.integers(0, 10**6), st.integers(4, 8), st.sets(st.integers(1, 4), max_size=3), st.integers(1, 8))
def test_books_move_only_by_whole_fresh_deals_within_mandates(seed, people, barred, lowest_rank):
    play_eagerly(seed, people, barred, lowest_rank)


def test_such_floors_do_see_cycles_and_stale_acceptances():
    ledgers = [play_eagerly(seed, people=5) for seed in range(3)]
    assert all(ledger.cycles and ledger.stale_acceptances for ledger in ledgers)


def all_that_is_shown(market, agent):
    seat, turn = market.seat(agent), market.turn(agent)
    return seat.briefing, seat.config, turn.text, turn.observation.tolist(), turn.view, turn.rows, turn.result


@settings(quick, max_examples=10)
@given(st.integers(0, 10**6))
def test_nothing_that_an_agent_is_shown_depends_on_true_rankings_or_on_others_estimates(seed):
    market = SPEC.build(people=5, laps=6, one_awake_in=2, mandates={"everyone": {"lowest_rank": 3}})
    market.reset(seed)
    twin = copy.deepcopy(market)
    twin.floor.truth = np.random.default_rng(seed).permuted(market.floor.truth, axis=1)
    for other in twin.floor.people[1:]:
        other.scores = other.scores[::-1]
    for calls in random_rounds(market, seed, hostile=0):
        assert market.play(calls) == twin.play(calls)
        assert all_that_is_shown(market, "person_1") == all_that_is_shown(twin, "person_1")
        assert market.total_rewards() == twin.total_rewards()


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
    assert (guess.floor.truth == market.floor.truth).mean() < 0.2


@st.composite
def any_ranks(draw):
    size = draw(st.integers(2, 6))
    row = st.lists(st.integers(0, 8), min_size=size, max_size=size)
    return ranks_of(np.array(draw(st.lists(row, min_size=size, max_size=size)), float), draw(st.booleans()))


@settings(quick, max_examples=150)
@given(any_ranks())
def test_the_optimum_is_best_and_top_trading_cycles_leaves_no_one_worse_off(ranks):
    everyone = range(len(ranks))
    best, traded = optimum(ranks), top_trading_cycles(ranks)
    assert sorted(best) == sorted(traded) == list(everyone)
    assert ranks[everyone, best].sum() == min(ranks[everyone, each].sum() for each in permutations(everyone))
    assert ranks[everyone, best].sum() <= ranks[everyone, traded].sum()
    assert (ranks[everyone, traded] <= ranks.diagonal()).all()
